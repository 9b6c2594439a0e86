PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist loadgroup
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

# uv compiles nothing ahead, so each module has to be cached when it is first imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint bench

demo: .venv/.installed
	$(BIN)/ksvm demo

test: .venv/.installed
	$(PYTEST) -m "not slow"

test-slow: .venv/.installed
	$(PYTEST) -m slow

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed
	for benchmark in benchmarks/*.py; do $(BIN)/python $$benchmark || failed=1; done; exit $$failed

# uv installs several times faster than pip, but does not read pip's settings for a mirror.
.venv/.installed: pyproject.toml
	@$(BIN)/python $(NEW_ENOUGH) 2>/dev/null || { \
	  $(PYTHON) $(NEW_ENOUGH) || { \
	    echo "This needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) -V 2>&1)."; \
	    echo "Install one and name it, as in: make $(MAKECMDGOALS) PYTHON=python3.13"; exit 1; }; \
	  echo "Creating .venv"; \
	  $(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }; }
	@echo "Installing the project and its test tools"
	@test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	@$(BIN)/uv pip install --python $(BIN)/python --editable ".[test,lint]" || \
	  $(BIN)/python -m pip install --editable ".[test,lint]"
	@touch $@
