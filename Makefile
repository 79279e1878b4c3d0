PYTHON ?= python3
SYSTEM_PYTHON ?= /usr/bin/python3
BIN := .venv/bin

.PHONY: demo test test-system lint

demo: .venv/installed
	$(BIN)/lfgdop demo

test: .venv/installed-for-tests
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

# Regular expressions differ between patch releases, and a system's Python is often an early one.
# It borrows .venv's packages, so it must be of the same minor version.
test-system: .venv/installed-for-tests
	@packages=$(CURDIR)/.venv/lib/$$($(SYSTEM_PYTHON) -c \
	  'import sys; print("python%d.%d" % sys.version_info[:2])')/site-packages; \
	if [ -d "$$packages" ]; then \
	  PYTHONPATH="$(CURDIR):$$packages" $(SYSTEM_PYTHON) -m pytest -n auto --maxprocesses 4 \
	    $(wildcard tests/formats tests/text); \
	else echo "$(SYSTEM_PYTHON) is not of .venv's minor version, so it is not tested"; fi

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-for-tests: .venv/installed
	$(BIN)/pip install --quiet --no-compile torch==2.13.0
	$(BIN)/pip install --quiet --no-compile --editable ".[neural,cluster,dev]"
	touch $@
