PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# `make run RUNTIME=gpu`, in a fresh clone, serves on CUDA.
RUNTIME ?= cpu

.PHONY: run test check soak bench

run: .venv/serving  ## Serve on http://127.0.0.1:8000. ARGS go to `slgpn serve`.
	$(BIN)/slgpn serve $(ARGS)

test: .venv/testing
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 $(ARGS)

check: .venv/testing
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/testing  ## The long fault, load and fuzz runs.
	$(BIN)/pytest -m soak $(ARGS)

bench: .venv/testing .venv-peers/ready  ## Needs wrk and two idle cores.
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit("slgpn needs Python 3.11+." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/serving: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$(RUNTIME)]'
	touch $@

.venv/testing: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$(RUNTIME),train,postgres,dev]'
	touch $@ .venv/serving

.venv-peers/ready: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --constraint constraints.txt --requirement $<
	touch $@
