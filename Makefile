# Every target sets up what it needs in .venv. Python 3.11 or later and Rust must be installed.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
HALF := tests/robustness tests/parity tests/storage tests/search tests/predict tests/matching
PER_PLATFORM := $(addprefix python/rapidtfidf/_storage/,atomic.py native_acl.py permissions.py)

export VIRTUAL_ENV := $(CURDIR)/$(VENV)
# The build takes its Unicode tables from this interpreter.
export PYO3_PYTHON := $(VIRTUAL_ENV)/bin/python

.PHONY: demo test lint bench build wheels test-on
.NOTPARALLEL:

# make demo FILE=path vectorizes a UTF-8 file that holds one document a line.
demo: build
	@$(BIN)/python examples/demo.py $${FILE:+-- "$$FILE"}

test: build $(VENV)/installed-test
	cargo test --lib
	@# The suite seldom uses more than one core, so its halves run side by side.
	$(BIN)/python -m pytest $(HALF) >target/half.log 2>&1 & \
	$(BIN)/python -m pytest $(addprefix --ignore=,$(HALF)); status=$$?; \
	wait $$! || status=$$?; cat target/half.log; exit $$status

lint: $(VENV)/installed-lint
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --all-targets --features python -- -D warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir $${CARGO_TARGET_DIR:-target} --no-default-features -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --follow-imports skip --cache-dir /dev/null $(PER_PLATFORM)
	$(BIN)/mypy --platform darwin --follow-imports skip --cache-dir /dev/null $(PER_PLATFORM)
	PYTHONPATH=python $(BIN)/lint-imports --no-cache

# make bench ARGS=--help lists the options and the cases.
bench: build $(VENV)/installed-bench
	@# With its dependencies, it would replace the tests' pandas by an older one.
	$(BIN)/python -m pip install --quiet --no-deps string-grouper
	$(BIN)/python -m benches $(ARGS)

# These two need no .venv, but Linux x86-64 and micromamba: see CONTRIBUTING.md.
wheels:
	platforms/wheels

test-on:
	platforms/test-on $(PLATFORM) $(ARGS)

build: $(VENV)/installed-build
	$(BIN)/maturin develop --release

$(VENV)/installed-%: pyproject.toml $(VENV)/ready
	$(BIN)/python -m pip install --quiet --no-compile --group $*
	@touch $@

# Dependency groups need pip 25.1.
$(VENV)/ready:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: set PYTHON to one" or 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	@touch $@
