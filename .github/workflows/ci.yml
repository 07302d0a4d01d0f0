name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      PIP_NO_CACHE_DIR: "1" # a cache would keep a second copy of torch's CUDA libraries
    steps:
      # A runner may have only 14 GB free. The install needs about 10 GB while it unpacks.
      - name: Free disk space
        run: |
          sudo rm -rf /usr/share/dotnet /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
          df -h .
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Use the runner's browser for the report's tests
        run: command -v chromium || sudo ln -s "$(command -v google-chrome)" /usr/local/bin/chromium
      - name: Install from the lock file
        run: ./run python -m pip check
      - name: Run the smoke DAG
        run: ./run snakemake --cores all --config scale=smoke
      - name: Run the linters and the tests
        run: .ci/run
