# make run    start the service, with its data in ./.data   (options: make run ARGS="--port 8001")
# make test   run the tests                                 (options: make test ARGS="-k duel")
# make lint   check style, types and imports
# make bench  measure speed
# make pins   move the pinned versions to the newest that pyproject.toml allows (needs uv)

NEW_ENOUGH = import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$python && break; done)
COMPILE = uv pip compile --quiet --upgrade --universal --python-version 3.11 \
	--fork-strategy fewest --no-header --no-annotate

# The tests start Python dozens of times, and without its cache each start compiles everything.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint bench pins

run: .venv/ready
	@exec .venv/bin/python -m service serve --data .data $(ARGS)

test: .venv-dev/ready
	.venv-dev/bin/python -m pytest -n auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: .venv-dev/ready
	.venv-dev/bin/python -m ruff check .
	.venv-dev/bin/python -m ruff format --check .
	.venv-dev/bin/python -m mypy
	.venv-dev/bin/lint-imports

bench: .venv-dev/ready
	.venv-dev/bin/python -m tests.bench $(ARGS)

pins:
	$(COMPILE) pyproject.toml --group build -o deploy/requirements.txt
	$(COMPILE) pyproject.toml --group build --group dev -o deploy/requirements-dev.txt

.venv/ready: deploy/requirements.txt
.venv-dev/ready: deploy/requirements-dev.txt
.venv/ready .venv-dev/ready:
	@"$(PYTHON)" -c '$(NEW_ENOUGH)' 2>/dev/null || { \
		echo "Knucklebone needs Python 3.11 or newer. Install it, or name it: make PYTHON=/path/to/python"; exit 1; }
	@echo "Installing pinned packages into $(@D). This happens once, and after an upgrade."
	@"$(PYTHON)" -m venv --clear $(@D)
	@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	@touch $@
