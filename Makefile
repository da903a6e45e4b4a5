PYTHON ?= python3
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

# Builds the wheel, installs it for the newest Python, and uses it from another folder.
test-package: .venv/dev
	$(BIN)/python -m pytest tests/package/installed.py $(ARGS)

# The quick tests, on the lowest version of each library that pyproject.toml allows.
test-lowest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct \
		--only-binary :all: -r pyproject.toml --extra test
	$(BIN)/uv pip install --quiet --python .venv-lowest pytest-xdist httpx openpyxl
	NUMBA_CACHE_DIR=.venv-lowest/kernels .venv-lowest/bin/python -m pytest -n 2 --dist loadfile \
		$(QUICK_TESTS) $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

benchmark: .venv/dev .venv-peers/installed
	$(BIN)/python -m benchmarks $(ARGS)

# After a change to the dependencies in pyproject.toml.
pins: .venv/dev
	$(BIN)/uv pip compile pyproject.toml --extra test --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --quiet -o requirements.txt

.venv/run-time: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit("recengine needs Python 3.11 to 3.13. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/dev: .venv/run-time
	$(BIN)/python -m pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@

.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet -r benchmarks/peers.txt
	touch $@
