name: Site

on:
  workflow_dispatch:
  release:
    types: [published]

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        run: |
          pip install --constraint constraints.txt uv
          uv venv
          uv pip install --constraints constraints.txt --build-constraints constraints.txt --editable . --group dev
      - name: Record and build
        run: >-
          uv run --no-sync scripts/build_site.py dist/site
          --install-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/HEAD/docs/install.md"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
