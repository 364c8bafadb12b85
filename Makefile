# Both commands set up their own environment in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test wheel-test

demo: .venv/has-demo
	$(BIN)/python examples/demo.py

test: .venv/has-test
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/python -m pytest -q

wheel-test: .venv/has-test
	$(BIN)/python .ci/try_wheel.py

.venv/has-%: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	$(BIN)/python -c "open('$@', 'w')"
