PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test test-quick lint reference benchmarks

demo: $(VENV)/.installed
	$(BIN)/medgraph demo

test: $(VENV)/.with-dev
	$(BIN)/pytest $(ARGS)

test-quick: $(VENV)/.with-dev
	$(BIN)/pytest -n auto -m "not server and not slow" $(ARGS)

reference: $(VENV)/.with-dev
	$(BIN)/python scripts/write_reference.py

# mypy and import-linter see medgraph.loader and medgraph.cypher only in an installed copy.
lint: $(VENV)/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy" build' EXIT && rm -rf build \
	  && $(BIN)/pip install --quiet --no-deps --target "$$copy" . \
	  && cd "$$copy" && $(BIN)/lint-imports --no-cache --no-logo "$(CURDIR)/pyproject.toml" \
	  && $(BIN)/mypy --config-file "$(CURDIR)/pyproject.toml" --cache-dir "$(CURDIR)/.mypy_cache" -p medgraph

benchmarks: $(VENV)/.with-benchmarks
	$(BIN)/python -m benchmarks "$(DATA)" $(ONLY)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.with-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
