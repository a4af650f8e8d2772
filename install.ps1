<#
.SYNOPSIS
Installs or upgrades tailtower for this user, in Windows PowerShell 5.1 or PowerShell 7.
.PARAMETER Version
This release, not the newest. Or set TAILTOWER_INSTALL_VERSION.
.PARAMETER Extras
Of hud, fleet and push; or none. Or set TAILTOWER_INSTALL_EXTRAS.
.PARAMETER Releases
A mirror of the releases' address. Or set TAILTOWER_INSTALL_RELEASES.
.PARAMETER From
The address or folder of one release's files. Or set TAILTOWER_INSTALL_FROM.
.PARAMETER Offline
Take every package from the -From folder.
.PARAMETER NoInit
Do not offer `tailtower init`.
#>
[CmdletBinding()]
param(
    [string]$Version = $env:TAILTOWER_INSTALL_VERSION,
    [string[]]$Extras = $env:TAILTOWER_INSTALL_EXTRAS,
    [string]$Releases = $env:TAILTOWER_INSTALL_RELEASES,
    [string]$From = $env:TAILTOWER_INSTALL_FROM,
    [switch]$Offline,
    [switch]$NoInit
)

# One block: a download cut short does not parse, and under `iex` the settings stay out of the user's session.
& {
    $stamped_releases = ''
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'
    $windows = $env:OS -eq 'Windows_NT'
    $exe = if ($windows) { '.exe' } else { '' }

    function Select-Given { $args | Where-Object { $_ } | Select-Object -First 1 }

    function Set-ConsoleEncoding($Encoding) {
        try { [Console]::OutputEncoding = $Encoding } catch { Write-Verbose 'There is no console.' }
    }

    function Get-File($Place, $Name) {
        $path = Join-Path $work $Name
        try {
            if ($Place -match '://') { Invoke-WebRequest -UseBasicParsing "$($Place.TrimEnd('/'))/$Name" -OutFile $path }
            else { Copy-Item -LiteralPath (Join-Path $Place $Name) $path }
        } catch { throw "Could not get ${Name}: $($_.Exception.Message)" }
        $path
    }

    function Get-CheckedFile($Place, $Name, $Sums) {
        $path = Get-File $Place $Name
        $line = "^$((Get-FileHash -Algorithm SHA256 -LiteralPath $path).Hash) +\*?$([regex]::Escape($Name))\s*$"
        if (-not (@(Get-Content -LiteralPath $Sums) -match $line)) {
            throw "$Name does not match its checksum, and nothing was installed."
        }
        $path
    }

    function Get-PipSetting($Key) {
        if ($env:PIP_CONFIG_FILE -in 'nul', '/dev/null') { return }
        $files = if ($windows) { "$env:ProgramData/pip/pip.ini", "$HOME/pip/pip.ini", "$config/pip/pip.ini" }
        else { '/etc/xdg/pip/pip.conf', '/etc/pip.conf', "$HOME/.pip/pip.conf", "$config/pip/pip.conf" }
        $values = @{}
        foreach ($file in $files + $env:PIP_CONFIG_FILE | Where-Object { $_ -and (Test-Path -LiteralPath $_) }) {
            $section = $name = ''
            switch -Regex (Get-Content -LiteralPath $file) {
                '^\s*([#;]|$)' { continue }
                '^\s*\[(.*)\]' { $section = $Matches[1]; continue }
                '^\s*([\w-]+)\s*(?:=|:(?!//))(.*)' {
                    $name = $Matches[1].Replace('_', '-')
                    $values["$section.$name"] = $Matches[2].Trim()
                    continue
                }
                default { $values["$section.$name"] = ($values["$section.$name"] + ' ' + $_.Trim()).Trim() }
            }
        }
        Select-Given $values["install.$Key"] $values["global.$Key"]
    }

    # uv does the installing, and does not read pip's settings. Its own come first.
    function Set-Mirror {
        $config = if ($windows) { $env:APPDATA } else { Select-Given $env:XDG_CONFIG_HOME "$HOME/.config" }
        $files = (Select-Given $env:UV_CONFIG_FILE "$config/uv/uv.toml"), "$env:ProgramData/uv/uv.toml"
        $own = $files | Where-Object { Test-Path -LiteralPath $_ } |
            Where-Object { Select-String -Quiet -LiteralPath $_ -Pattern '^ *(\[\[index\]\]|index(-url)? *=)' }
        $wanted = @{ SSL_CERT_FILE = Select-Given $env:SSL_CERT_FILE $env:PIP_CERT (Get-PipSetting cert) }
        $wanted.PIP_INDEX_URL = Select-Given $env:UV_DEFAULT_INDEX $env:UV_INDEX_URL
        if (-not $wanted.PIP_INDEX_URL -and -not $own) {
            $wanted.UV_DEFAULT_INDEX = Select-Given $env:PIP_INDEX_URL (Get-PipSetting index-url)
            $wanted.UV_EXTRA_INDEX_URL =
                Select-Given $env:UV_EXTRA_INDEX_URL $env:PIP_EXTRA_INDEX_URL (Get-PipSetting extra-index-url)
        }
        foreach ($name in $wanted.Keys | Where-Object { $wanted[$_] }) {
            $before[$name] = [Environment]::GetEnvironmentVariable($name)
            Set-Item "env:$name" $wanted[$name]
        }
    }

    # One that is fetched goes with the scratch folder.
    function Get-Uv {
        if (Get-Command uv -ErrorAction Ignore) { return 'uv' }
        $pinned = (Select-String -LiteralPath $constraints -Pattern '^uv==([\d.]+)').Matches[0].Groups[1].Value
        Write-Host "Fetching uv $pinned, for this run only."
        $target = Join-Path $work uv
        foreach ($python in 'py', 'python3', 'python' | Where-Object { Get-Command $_ -ErrorAction Ignore }) {
            # 5.1 takes a redirected line of stderr for an error.
            $ErrorActionPreference = 'Continue'
            & $python -m pip install --quiet --only-binary ':all:' --target $target @packages "uv==$pinned" 2>&1 | Out-Null
            $ErrorActionPreference = 'Stop'
            if ($LASTEXITCODE -eq 0) { break }
        }
        if (-not (Test-Path -LiteralPath $target)) {
            if ($Offline -or -not $windows) { throw 'pip could not fetch uv: install uv first.' }
            $name = "uv-$(if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'aarch64' } else { 'x86_64' })-pc-windows-msvc.zip"
            $place = "$(Select-Given $env:UV_INSTALLER_GITHUB_BASE_URL 'https://github.com')/astral-sh/uv/releases/download/$pinned"
            Expand-Archive -LiteralPath (Get-CheckedFile $place $name (Get-File $place "$name.sha256")) $target
        }
        @(Get-ChildItem -LiteralPath $target -Recurse -File -Filter "uv$exe")[0].FullName
    }

    $Version = $Version -replace '^v'
    $chosen = @("$Extras".ToLower() -split '[ ,]+' | Where-Object { $_ }) -join ','
    if ($chosen -notmatch '^(none|((hud|fleet|push)(,|$))*)$') { throw "The extras are hud, fleet and push, not $chosen." }
    if (-not $From) {
        $Releases = Select-Given $Releases $stamped_releases
        if (-not $Releases) { throw 'This copy is not from a release: name one with -Releases or -From.' }
        $From = $Releases.TrimEnd('/') + $(if ($Version) { "/download/v$Version" } else { '/latest/download' })
    }
    if ($From -notmatch '://') { $From = Convert-Path -LiteralPath $From }
    elseif ($Offline) { throw '-Offline needs a folder as -From.' }
    $packages = @(if ($Offline) { '--no-index', '--find-links', $From })
    if ($PSVersionTable.PSVersion.Major -lt 6 -and [Net.ServicePointManager]::SecurityProtocol -ne 0) {
        [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
    }

    $before = @{}
    $work = (New-Item -ItemType Directory (Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName()))).FullName
    Push-Location -LiteralPath $work
    $encoding = [Console]::OutputEncoding
    try {
        # uv prints folders in UTF-8, whatever the console's code page.
        Set-ConsoleEncoding (New-Object Text.UTF8Encoding $false)
        $sums = Get-File $From SHA256SUMS
        $wheel = [regex]::Match((Get-Content -Raw -LiteralPath $sums), 'tailtower-\d[\da-z.]*-py3-none-any\.whl').Value
        if (-not $wheel) { throw 'SHA256SUMS names no wheel of tailtower.' }
        if ($Version -and $wheel -ne "tailtower-$Version-py3-none-any.whl") { throw "The release holds $wheel, not $Version." }
        $null = Get-CheckedFile $From $wheel $sums
        $constraints = Get-CheckedFile $From constraints.txt $sums
        Set-Mirror
        $uv = Get-Uv
        $receipt = Join-Path (& $uv tool dir) 'tailtower/uv-receipt.toml'
        if (-not $chosen -and (Test-Path -LiteralPath $receipt)) {
            $kept = [regex]::Match((Get-Content -Raw -LiteralPath $receipt), 'name = "tailtower", extras = \[(.*?)\]')
            $chosen = $kept.Groups[1].Value -replace '[" ]'
        }
        $suffix = if ($chosen -and $chosen -ne 'none') { "[$chosen]" } else { '' }
        if ($Offline) { $packages += '--offline' }
        Write-Host "Installing $wheel$suffix."
        & $uv tool install --quiet --python (Select-Given $env:UV_PYTHON '>=3.11') --constraints constraints.txt `
            --reinstall-package tailtower @packages "./$wheel$suffix"
        if ($LASTEXITCODE) { throw 'uv could not install it. If tailtower is running, stop it first.' }
        $folder = [IO.Path]::GetFullPath((& $uv tool dir --bin))
    } finally {
        Set-ConsoleEncoding $encoding
        Pop-Location
        Remove-Item -Recurse -Force -LiteralPath $work -ErrorAction Continue
        foreach ($name in $before.Keys) {
            if ($before[$name]) { Set-Item "env:$name" $before[$name] } else { Remove-Item "env:$name" }
        }
    }

    $program = Join-Path $folder "tailtower$exe"
    $installed = & $program --version
    if ($LASTEXITCODE) { throw "$program does not start." }
    Write-Host "tailtower $installed is in $folder."
    if ($env:PATH.Split([IO.Path]::PathSeparator).TrimEnd('\', '/') -notcontains $folder) {
        $quoted = $folder.Replace("'", "''")
        Write-Host 'That folder is not on your PATH. To add it, run this and open a new terminal:'
        Write-Host "  [Environment]::SetEnvironmentVariable('Path', '$quoted;' + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')"
    }
    Write-Host 'After an upgrade, restart it: `tailtower service restart`. `tailtower init` sets it up.'
    $unattended = [Console]::IsInputRedirected -or [Console]::IsOutputRedirected -or
        ([Environment]::GetCommandLineArgs() -like '-noni*')
    if (-not $NoInit -and -not $unattended -and (Read-Host 'Run it now? [Y/n]') -match '^(y|$)') { & $program init }
}
