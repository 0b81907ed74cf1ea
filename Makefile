PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint

demo: .venv/.installed
	@$(BIN)/arena demo --port $(PORT)

# Many tests wait on other processes, so four workers pay even on two cores.
test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 4 --dist loadfile --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	for platform in linux win32 darwin; do \
	  $(BIN)/mypy --python-version 3.10 --platform $$platform --cache-dir .mypy_cache/$$platform clients/arena_client || exit; \
	done
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Arena needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# reconchess comes without pygame, which only its board window needs and which has no wheel for Python 3.14.
.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Arena into .venv"
	@$(INSTALL) --no-warn-conflicts --editable .
	@$(INSTALL) --no-deps reconchess
	@touch $@

.venv/.installed-dev: .venv/.installed
	@echo "Installing the test tools"
	@$(INSTALL) --no-warn-conflicts --editable '.[dev]'
	@if command -v npm >/dev/null; then npm install --silent --no-save --prefix .venv axe-core@4.14.1; fi
	@touch $@
