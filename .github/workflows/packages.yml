# Builds the installer for each platform. This workflow has not been run, nor have the Windows and macOS recipes.
name: Packages

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A package needs a system at least as new as the one that built it.
          - { os: ubuntu-22.04, installer: deb }
          - { os: windows-2022, installer: exe }
          - { os: macos-15, installer: dmg }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt links to
        if: runner.os == 'Linux'
        run: sudo apt-get update && xargs sudo apt-get install -y < packaging/linux/build-packages.txt
      - run: python -m pip install -c constraints.txt ".[bundle]"
      - run: python packaging/build.py
      - uses: actions/upload-artifact@v5
        with:
          name: lacre-${{ runner.os }}
          path: dist/*.${{ matrix.installer }}
          if-no-files-found: error
