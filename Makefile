PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check hosts

demo: .venv/.installed
	$(BIN)/touchjudge audit examples/sessions

test: .venv/.installed hosts
	$(BIN)/pytest -n 2 -q

check: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

hosts:
	sh tests/live/install-hosts.sh

.venv/.installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@
