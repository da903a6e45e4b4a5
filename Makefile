OLDEST := 3.13
# The Python that has a wheel of every library for this computer.
WANTED := $(if $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m)),$(shell cat .python-version),$(OLDEST))
PYTHON ?= $(firstword $(shell command -v python$(WANTED)) python3)
BIN := .venv/bin
QUICK_TESTS := tests/dataset tests/neighbours tests/recommending tests/charts \
	tests/reading/test_expected.py tests/reading/test_values.py tests/reading/formats \
	tests/methods/test_contract.py tests/methods/test_model_file.py \
	tests/evaluation/test_splits.py tests/commands/test_commands.py \
	tests/commands/test_evaluate.py tests/dashboard/test_methods.py

.PHONY: run test test-package test-lowest lint benchmark pins

run: .venv/run-time
	$(BIN)/python -m recengine app $(ARGS)

test: .venv/dev
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# Builds the wheel, installs it in a new environment, and uses it from another folder.
test-package: .venv/dev
	$(BIN)/python -m pytest tests/package/installed.py $(ARGS)

# The quick tests, on the lowest versions of Python and of each library that pyproject.toml allows.
# uv fetches that Python if it is missing. An old Starlette's test client needs httpx.
test-lowest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(OLDEST) .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct \
		--only-binary :all: -r pyproject.toml --extra test
	$(BIN)/uv pip install --quiet --python .venv-lowest pytest-xdist httpx httpx2 openpyxl
	NUMBA_CACHE_DIR=.venv-lowest/kernels .venv-lowest/bin/python -m pytest -n 2 --dist loadfile \
		$(QUICK_TESTS) $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

benchmark: .venv/dev .venv-peers/installed
	$(BIN)/python -m benchmarks $(ARGS)

# The latest release of each library that pyproject.toml allows.
pins: .venv/dev
	$(BIN)/uv pip compile pyproject.toml --extra test --universal --python-version $(OLDEST) \
		--upgrade --no-annotate --custom-compile-command "make pins" --quiet -o requirements.txt

.venv/run-time: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 13) <= sys.version_info < (3, 15) or sys.exit("recengine needs Python $(WANTED) here. Install it, or name it: make PYTHON=...")'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/dev: .venv/run-time
	$(BIN)/python -m pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv --clear .venv-peers
	.venv-peers/bin/python -m pip install --quiet -r benchmarks/peers.txt
	touch $@
