# This workflow has not run yet. The tests have only been run on Linux with an x86 processor.
name: Quick tests

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      OMP_NUM_THREADS: "1"
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-${{ runner.os }}
      - run: python -m pip install -c constraints.txt -e ".[lab,embeddings,cluster,dev]"
      # The tests of installing need make and a POSIX shell.
      - run: python -m pytest -q -n 2 --ignore tests/test_install.py
