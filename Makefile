# Each command sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# Other Pythons and sets of versions, for test-windows, test-lowest and test-newest.
ENVS ?= .envs
UV := $(ENVS)/uv/bin/uv
# The newest for which every extra has wheels.
NEWEST := 3.14
# To choose tests: make test-windows TESTS="tests/system -x"
PYTEST = -m pytest -q -n 2 --dist worksteal $(TESTS)

.PHONY: demo test test-browser test-cluster test-cuda test-windows test-lowest test-newest
.PHONY: docs wheel-test

demo: .venv/has-demo
	$(BIN)/python examples/demo.py

test: .venv/has-test
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports
	$(BIN)/python $(PYTEST)

# Needs chromium on PATH.
test-browser: .venv/has-test
	$(BIN)/python -m pytest -q tests/browser

test-cluster: .venv/has-test .venv/has-ray
	$(BIN)/python -m pytest -q tests/distributed

# On a GPU if there is one, and otherwise in Triton's interpreter.
test-cuda: .venv/has-test .venv/has-cuda
	$(BIN)/python -m pytest -q tests/cuda

# The next three run on Linux. This one needs micromamba, and installs Wine with apt-get.
test-windows: $(UV)
	bash .ci/windows.sh $(ENVS)/windows $(UV) python $(PYTEST) -rfEs
	bash .ci/windows.sh $(ENVS)/windows $(UV) readme

# What users install is held to its floor; the test tools are not.
test-lowest: $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) $(ENVS)/lowest
	$(UV) pip compile --quiet --python $(ENVS)/lowest --resolution lowest-direct --no-deps \
		pyproject.toml --extra ann --extra plot --extra tune > $(ENVS)/lowest/floors.txt
	$(UV) pip install --quiet --python $(ENVS)/lowest --constraints $(ENVS)/lowest/floors.txt \
		--editable ".[test]"
	$(ENVS)/lowest/bin/python $(PYTEST)

test-newest: $(UV) $(ENVS)/python-$(NEWEST)/ready
	$(UV) pip install --quiet --python $(ENVS)/python-$(NEWEST) --editable ".[test]"
	$(ENVS)/python-$(NEWEST)/bin/python $(PYTEST)

docs: .venv/has-docs
	$(BIN)/python -m mkdocs build --strict

wheel-test: .venv/has-test
	$(BIN)/python .ci/try_wheel.py

.venv/has-%: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	$(BIN)/python -c "open('$@', 'w')"

$(UV):
	$(PYTHON) -m venv $(ENVS)/uv
	$(ENVS)/uv/bin/pip install --quiet --disable-pip-version-check uv

# PyPI has no gensim, the tests' reference, for this Python.
$(ENVS)/python-%/ready:
	$(if $(shell command -v micromamba),,$(error Install micromamba, which fetches Python $*))
	micromamba create -qy -p $(abspath $(@D)) -c conda-forge python=$*
	micromamba install -qy -p $(abspath $(@D)) -c conda-forge --no-deps gensim "python_abi=$*"
	touch $@
