PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test check docs

demo: $(READY)
	@scripts/clean-home $(BIN)/touchjudge audit examples/sessions

test: $(READY)
	sh tests/live/install-hosts.sh
	$(BIN)/pytest -n 2 -q

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports
	scripts/clean-home $(BIN)/python scripts/reference.py --check
	scripts/clean-home $(BIN)/touchjudge lint --fail-on warn README.md CONTRIBUTING.md CHANGELOG.md docs

docs: $(READY)
	scripts/clean-home $(BIN)/python scripts/reference.py

$(READY): pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements-dev.txt --editable .
	touch $@
