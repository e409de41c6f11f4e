PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

# The tests start Python thousands of times, which is slow without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo serve test lint

demo: .venv/product
	$(BIN)/autograder demo

serve: .venv/product
	$(BIN)/autograder demo --serve

test: .venv/tools
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/tools: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,dask,lti,nbgrader,otter]"
	touch $@
