# Each command sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-browser test-cluster test-cuda docs wheel-test

demo: .venv/has-demo
	$(BIN)/python examples/demo.py

test: .venv/has-test
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports
	$(BIN)/python -m pytest -q -n 2 --dist worksteal

# Needs chromium on PATH.
test-browser: .venv/has-test
	$(BIN)/python -m pytest -q tests/browser

test-cluster: .venv/has-test .venv/has-ray
	$(BIN)/python -m pytest -q tests/distributed

# On a GPU if there is one, and otherwise in Triton's interpreter.
test-cuda: .venv/has-test .venv/has-cuda
	$(BIN)/python -m pytest -q tests/cuda

docs: .venv/has-docs
	$(BIN)/python -m mkdocs build --strict

wheel-test: .venv/has-test
	$(BIN)/python .ci/try_wheel.py

.venv/has-%: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	$(BIN)/python -c "open('$@', 'w')"
