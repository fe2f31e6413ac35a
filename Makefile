PYTHON ?= python3
# A folder of corpora (see corpora/README.md), and options for the target's own program.
CORPORA ?= corpora/downloads
ARGS ?=

BIN := .venv/bin
BENCH_BIN := build/bench-venv/bin
FETCH := $(if $(filter corpora/downloads,$(CORPORA)),corpora)

.PHONY: demo test soak lint corpora accuracy methods bench bench-venv clean

demo: .venv/installed
	rm -rf build/demo-model
	mkdir -p build
	$(BIN)/spamnb train --model build/demo-model corpora/sample
	$(BIN)/spamnb classify --model build/demo-model corpora/sample-unseen

test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

soak: .venv/installed-dev
	$(BIN)/pytest -m soak $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy benchmarks corpora/fetch.py

corpora:
	$(PYTHON) corpora/fetch.py

accuracy: .venv/installed $(FETCH)
	$(BIN)/python -m benchmarks.accuracy --corpora "$(CORPORA)" $(ARGS)

methods: .venv/installed $(FETCH)
	$(BIN)/python -m benchmarks.methods --corpora "$(CORPORA)" $(ARGS)

bench: bench-venv $(FETCH)
	$(BENCH_BIN)/python -m benchmarks.speed --corpora "$(CORPORA)" $(ARGS)

# Measure what users install: a wheel with compiled bytecode. An editable install slows every
# start of Python, the baseline included. So do the start-up hook of setuptools and the scripts
# that old versions of pip write. pytest is for the tests' Dovecot, which the IMAP group starts.
bench-venv: | $(BENCH_BIN)/python
	$(BENCH_BIN)/python -m pip install --quiet --upgrade pip
	$(BENCH_BIN)/python -m pip uninstall --quiet --quiet --yes setuptools spamnb
	$(BENCH_BIN)/python -m pip install --quiet --compile . pytest

clean:
	rm -rf build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache
	find benchmarks corpora spamnb tests -name __pycache__ -prune -exec rm -r {} +

$(BIN)/python $(BENCH_BIN)/python:
	$(PYTHON) -m venv $(@:/bin/python=)

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch .venv/installed $@
