name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

defaults:
  run:
    shell: bash

env:
  RELEASES: ${{ github.server_url }}/${{ github.repository }}/releases

jobs:
  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install --constraint constraints.txt uv
      - run: uv build --wheel --build-constraints constraints.txt
      - name: Check the tag, and add the install scripts
        run: python scripts/assemble_release.py dist --tag "$GITHUB_REF_NAME" --releases "$RELEASES"
      - name: Install it as a user does, and try it
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq tmux
          sh dist/install.sh --from dist --extras fleet,push
          uv venv
          uv pip install --constraints constraints.txt dist/*.whl --group dev
          SMOKE_PROGRAM="$(uv tool dir --bin)/tailtower" .venv/bin/pytest tests/release/smoke.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
          if-no-files-found: error

  windows:
    needs: wheel
    runs-on: windows-latest
    timeout-minutes: 40
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v5
        with:
          name: wheel
          path: dist
      - name: Build the program from the wheel
        run: |
          python -m pip install --constraint constraints.txt uv
          uv venv
          uv pip install --constraints constraints.txt "$(echo dist/*.whl)[fleet,hud,push]" --group standalone
          .venv/Scripts/python scripts/build_standalone.py
      - name: Try the program
        env:
          SMOKE_PROGRAM: build/tailtower/tailtower.exe
        run: |
          uv pip install --constraints constraints.txt --group dev
          .venv/Scripts/pytest tests/release/smoke.py
      - run: python scripts/assemble_release.py dist --tag "$GITHUB_REF_NAME" --releases "$RELEASES"
      - name: Install in Windows PowerShell 5.1
        shell: powershell
        run: ./dist/install.ps1 -From dist -NoInit
      - name: Upgrade in PowerShell 7
        shell: pwsh
        run: ./dist/install.ps1 -From dist -NoInit
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
          if-no-files-found: error

  # The only job that may write runs none of the project's code.
  publish:
    needs: windows
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - run: sha256sum --check SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          flags=()
          [[ $GITHUB_REF_NAME =~ ^v[0-9.]+$ ]] || flags=(--prerelease)
          gh release create "$GITHUB_REF_NAME" ./* --verify-tag "${flags[@]}" --title "tailtower ${GITHUB_REF_NAME#v}" \
            --notes "See [the changelog]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md)."
