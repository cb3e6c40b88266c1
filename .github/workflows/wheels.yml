name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Each wheel is built and tested on its own platform, and those for Windows with Microsoft's SDK.
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
        python: ["3.11", "3.12", "3.13", "3.14", "3.14t", "3.15"]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          # Linux builds in a container, which has interpreters of its own.
          args: >-
            --release --locked --out dist
            --interpreter python${{ runner.os == 'Linux' && matrix.python || '' }}
          manylinux: "2014"
      - name: Run the README's example
        run: |
          python -m pip install dist/*.whl
          python .ci/readme_example.py
      - name: Compare with scikit-learn and with this Python's Unicode, and save and load files
        run: |
          python -m pip install hypothesis psutil pytest scikit-learn
          python -m pytest tests/parity/test_{properties,unicode}.py tests/storage/test_{paths,stored_models}.py \
            tests/cli/test_command_platforms.py tests/robustness/test_processes.py
      - name: Make many calls at once
        if: endsWith(matrix.python, 't')
        run: python -m pytest tests/robustness/test_free_threading.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}-${{ matrix.python }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Run the README's example
        run: |
          python -m pip install dist/*.tar.gz
          python .ci/readme_example.py
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist
