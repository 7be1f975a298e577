# This workflow passes actionlint, but has never been run.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  install-and-test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
        include:
          - { system: ubuntu-latest, launcher: ./run }
          - { system: windows-latest, launcher: ./run.cmd }
          - { system: macos-latest, launcher: ./run.command }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    env:
      LAUNCHER: ${{ matrix.launcher }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install Debian's packages for the tests
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends fonts-noto-cjk libreoffice-impress poppler-utils \
            tesseract-ocr tesseract-ocr-vie
      - name: Install as a user would
        run: $LAUNCHER install --cpu
      - name: Score a chat and add it to the inbox
        run: |
          $LAUNCHER score tests/readers/samples/line_zh_tw.txt
          $LAUNCHER add tests/readers/samples/line_zh_tw.txt
          $LAUNCHER inbox --json | grep priority
      - name: Start the dashboard
        env:
          UPSTANDER_TOKEN: a-token-for-this-check-only
        run: |
          $LAUNCHER serve --no-browser --port 8501 > "$RUNNER_TEMP/server.log" 2>&1 &
          trap 'cat "$RUNNER_TEMP/server.log"' EXIT
          curl --fail --location --cookie "" --retry 60 --retry-delay 2 --retry-connrefused \
            "http://127.0.0.1:8501/?token=$UPSTANDER_TOKEN"
      - name: Install the tests' browser
        run: |
          python=$($LAUNCHER install dev)
          "$python" -m playwright install chromium
      - name: Run the linters and the tests
        # Some tests rely on Linux, and the rest have not been tried elsewhere.
        continue-on-error: ${{ runner.os != 'Linux' }}
        run: $LAUNCHER test
