#!/bin/sh
# Installs or upgrades tailtower for this user. Nothing runs before the last line, so a download cut short does nothing.

usage() {
  cat <<'END'
Usage: install.sh [OPTION...]
  --version X.Y.Z   This release, not the newest            TAILTOWER_INSTALL_VERSION
  --extras A,B      Of hud, fleet and push; or none         TAILTOWER_INSTALL_EXTRAS
  --releases URL    A mirror of the releases' address       TAILTOWER_INSTALL_RELEASES
  --from URL|DIR    The files of one release                TAILTOWER_INSTALL_FROM
  --offline         Take every package from the --from folder
  --no-init         Do not offer `tailtower init`
END
}

fail() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

read_options() {
  version=${TAILTOWER_INSTALL_VERSION:-} extras=${TAILTOWER_INSTALL_EXTRAS:-} from=${TAILTOWER_INSTALL_FROM:-}
  releases=${TAILTOWER_INSTALL_RELEASES:-$stamped_releases} offline='' offer=yes
  while [ $# -gt 0 ]; do
    option=$1 && shift
    case $option in --*=*) set -- "${option#*=}" "$@" && option=${option%%=*} ;; esac
    case $option in
      --offline) offline=yes && continue ;;
      --no-init) offer='' && continue ;;
      -h | --help) usage && exit ;;
      --version) version=${1:-} ;;
      --extras) extras=${1:-} ;;
      --releases) releases=${1:-} ;;
      --from) from=${1:-} ;;
      *) fail "$option is no option: see --help" ;;
    esac
    [ -n "${1:-}" ] || fail "$option needs a value"
    shift
  done
  version=${version#v}
  extras=$(printf %s "$extras" | tr '[:upper:]' '[:lower:]' | tr -s ' ,' ,)
  printf '%s\n' "$extras" | grep -Eqx 'none|((hud|fleet|push)(,|$))*' || fail "the extras are hud, fleet and push, not $extras"
  if [ -z "$from" ]; then
    [ -n "$releases" ] || fail "this copy is not from a release: name one with --releases or --from"
    from=${releases%/}/latest/download
    [ -z "$version" ] || from=${releases%/}/download/v$version
  fi
  case $from in
    *://*) [ -z "$offline" ] || fail "--offline needs a folder as --from" ;;
    *) [ -d "$from" ] || fail "$from is no folder" && from=$(CDPATH='' cd -- "$from" && pwd) ;;
  esac
}

# fetch PLACE NAME. The message leaves the place out, which may hold a password.
fetch() {
  case $1 in
    *://*)
      if has curl; then
        curl -fsSL --retry 2 --connect-timeout 30 -o "$2" "${1%/}/$2"
      else
        wget -q -T 30 -t 3 -O "$2" "${1%/}/$2"
      fi
      ;;
    *) cp "$1/$2" "$2" ;;
  esac || fail "could not get $2: check the version, the address, and that curl or wget is there"
}

# fetch_checked PLACE NAME SUMS
fetch_checked() {
  fetch "$1" "$2"
  wanted=$(tr -d '\r*' <"$3" | awk -v name="$2" '$2 == name { print tolower($1) }')
  found=$(if has sha256sum; then sha256sum "$2"; else shasum -a 256 "$2"; fi)
  [ "${found%% *}" = "${wanted:-none}" ] || fail "$2 does not match its checksum, and nothing was installed"
}

# pip_setting KEY: its value in the last of pip's files that has it.
pip_setting() {
  [ "${PIP_CONFIG_FILE:-}" != /dev/null ] || return 0
  for file in /etc/xdg/pip/pip.conf /etc/pip.conf "/Library/Application Support/pip/pip.conf" "$HOME/.pip/pip.conf" \
    "$config/pip/pip.conf" "$HOME/Library/Application Support/pip/pip.conf" "${PIP_CONFIG_FILE:-}"; do
    if [ -r "$file" ]; then tr -d '\r' <"$file" && echo; fi
  done | awk -v key="$1" '
    /^[ \t]*([#;]|$)/ { next }
    /^[^ \t=:]*\[.*\][ \t]*$/ { section = $0; sub(/.*\[/, "", section); sub(/\].*/, "", section); open = 0; next }
    open && /^[ \t]/ && !/^[ \t]*[A-Za-z_-]+[ \t]*=/ { value[section] = value[section] " " $1; next }
    { name = tolower($0); sub(/[=:].*/, "", name); gsub(/[ \t]/, "", name); gsub(/_/, "-", name); open = name == key }
    open { sub(/^[^=:]*[=:]/, ""); value[section] = $0 }
    END { $0 = ("install" in value) ? value["install"] : value["global"]; $1 = $1; print }'
}

# uv does the installing, and does not read pip's settings. Its own come first.
share_mirrors() {
  config=${XDG_CONFIG_HOME:-$HOME/.config}
  cert=${SSL_CERT_FILE:-${PIP_CERT:-$(pip_setting cert)}}
  [ -z "$cert" ] || export SSL_CERT_FILE="$cert"
  index=${UV_DEFAULT_INDEX:-${UV_INDEX_URL:-}}
  if [ -n "$index" ]; then
    export PIP_INDEX_URL="$index"
  elif ! grep -Eqs '^ *(\[\[index\]\]|index(-url)? *=)' "${UV_CONFIG_FILE:-$config/uv/uv.toml}" /etc/uv/uv.toml; then
    index=${PIP_INDEX_URL:-$(pip_setting index-url)}
    more=${UV_EXTRA_INDEX_URL:-${PIP_EXTRA_INDEX_URL:-$(pip_setting extra-index-url)}}
    [ -z "$index" ] || export UV_DEFAULT_INDEX="$index"
    [ -z "$more" ] || export UV_EXTRA_INDEX_URL="$more"
  fi
  [ -z "$offline" ] || export PIP_NO_INDEX=1 PIP_FIND_LINKS=offline
}

# One that is fetched goes with the scratch folder.
find_uv() {
  uv=uv
  has uv && return
  pinned=$(tr -d '\r' <constraints.txt | sed -n 's/^uv==\([0-9.]*\).*/\1/p')
  echo "Fetching uv $pinned, for this run only."
  uv=$work/uv/bin/uv
  python3 -m pip install --quiet --only-binary :all: --target uv "uv==$pinned" 2>pip.log && return
  [ -z "$offline" ] || fail "--offline needs uv, or pip and uv's wheel in the folder: $(tail -n 1 pip.log)"
  case $(uname -s) in
    Linux) system=unknown-linux-gnu ;;
    Darwin) system=apple-darwin ;;
    *) fail "install uv first, or on Windows use install.ps1" ;;
  esac
  name=uv-$(uname -m | sed s/arm64/aarch64/)-$system
  place=${UV_INSTALLER_GITHUB_BASE_URL:-https://github.com}/astral-sh/uv/releases/download/$pinned
  fetch "$place" "$name.tar.gz.sha256"
  fetch_checked "$place" "$name.tar.gz" "$name.tar.gz.sha256"
  tar -xzf "$name.tar.gz"
  uv=$work/$name/uv
}

install_wheel() {
  receipt=$("$uv" tool dir)/tailtower/uv-receipt.toml
  if [ -z "$extras" ] && [ -f "$receipt" ]; then
    extras=$(sed -n 's/.*name = "tailtower", extras = \[\([^]]*\)\].*/\1/p' "$receipt" | tr -d '" ')
  fi
  [ "$extras" != none ] || extras=''
  pythons='>=3.11'
  # For newer Pythons, RE2 has no wheel that runs before macOS 15.
  [ "$(uname -s)" != Darwin ] || pythons='>=3.11,<3.15'
  set -- --python "${UV_PYTHON:-$pythons}" --constraints constraints.txt --reinstall-package tailtower
  [ -z "$offline" ] || set -- "$@" --offline --no-index --find-links offline
  echo "Installing $wheel${extras:+ with $extras}."
  "$uv" tool install --quiet "$@" "./$wheel${extras:+[${extras%,}]}" || fail "uv could not install it"
}

say_what_is_next() {
  folder=$("$uv" tool dir --bin) && folder=$(cd "$folder" && pwd)
  installed=$("$folder/tailtower" --version)
  echo "tailtower $installed is in $folder."
  case :$PATH: in
    *":$folder:"* | *":$folder/:"*)
      first=$(command -v tailtower)
      cmp -s "$first" "$folder/tailtower" || echo "Another tailtower comes first on your PATH: $first"
      ;;
    *)
      echo "That folder is not on your PATH. To add it:"
      case ${SHELL:-} in
        */fish) echo "  fish_add_path \"$folder\"" ;;
        */zsh) echo "  put this in ~/.zshrc:  export PATH=\"$folder:\$PATH\"" ;;
        */bash) echo "  put this in ~/.bashrc:  export PATH=\"$folder:\$PATH\"" ;;
        *) echo "  put this in ~/.profile:  export PATH=\"$folder:\$PATH\"" ;;
      esac
      ;;
  esac
  echo "After an upgrade, restart it: \`tailtower service restart\`. \`tailtower init\` sets it up."
}

set_up() (
  set -e
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' HUP INT TERM
  cd "$work"
  # By a link, because pip and uv split a list of folders at spaces.
  [ -z "$offline" ] || ln -s "$from" offline
  fetch "$from" SHA256SUMS
  wheel=$(grep -Eo 'tailtower-[0-9][0-9a-z.]*-py3-none-any\.whl' SHA256SUMS) || fail "SHA256SUMS names no wheel of tailtower"
  [ -z "$version" ] || [ "$wheel" = "tailtower-$version-py3-none-any.whl" ] || fail "the release holds $wheel, not $version"
  fetch_checked "$from" "$wheel" SHA256SUMS
  fetch_checked "$from" constraints.txt SHA256SUMS
  share_mirrors
  find_uv
  install_wheel
  say_what_is_next
  printf %s "$folder/tailtower" >&3
)

main() {
  set -eu
  stamped_releases=''
  read_options "$@"
  # In a subshell, so that `init` gets the user's folder and variables. When piped, stdin is this script.
  { program=$(set_up 3>&1 1>&4 </dev/null); } 4>&1
  if [ -n "$offer" ] && [ -t 1 ] && (: </dev/tty) 2>/dev/null; then
    printf 'Run it now? [Y/n] '
    read -r answer </dev/tty || answer=n
    case $answer in '' | [Yy]*) "$program" init </dev/tty ;; esac
  fi
}

{ main "$@"; }
