name: Checks
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/gnnrepro
          key: stacks-${{ hashFiles('locks/linux-64/default.json', 'locks/linux-64/dgl0.4.1.json') }}
      - run: .ci/run

  lowest:
    name: lowest declared versions
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - run: pip install tox==4.32.0
      - run: tox -e lowest

  # Its C library refuses the executable stack that the default stack's torch asks for.
  debian:
    name: the first command on Debian 13
    runs-on: ubuntu-latest
    container: debian:13
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: python3 -m venv .venv && .venv/bin/pip install -q -e . && .venv/bin/gnnrepro run

  # These platforms have no locks, so the default stack is solved afresh, or gives way to its fallback.
  installed:
    name: installed on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install ".[dev]"
      - run: gnnrepro run
        working-directory: ${{ runner.temp }}
      # The files whose stand-ins need nothing of POSIX.
      - if: ${{ !cancelled() }}
        shell: bash
        run: >-
          python -m pytest -q -n auto
          tests/test_{choosing_packages,generated_inputs,installed,offline,stack_files,stored_formats,writing}.py
