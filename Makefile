# Every target sets up what it needs, with nothing but Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
STUBS_BIN := .venv-stubs/bin
STUBS_TO ?= sdk
STUBS_PINS = $(shell $(PYTHON) -c 'import tomllib; \
	project = tomllib.load(open("pyproject.toml", "rb"))["project"]; \
	print(*project["optional-dependencies"]["stubs"])')
WINDOWS_INSTALL = $(BIN)/python -m pip install --quiet --platform win_amd64 --python-version 3.12 \
	--target .venv-windows/Lib/site-packages
EDITOR_SOURCES := editor/package.json editor/codemirror.js
SCHOOL := tests/support/school
SHORT_SOAK := tests/soak/test_campaign.py
PYTEST = $(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder --ignore $(SHORT_SOAK) --ignore tests/windows

# Sandboxed bots cannot write bytecode, and would otherwise compile the SDK at every start.
COMPILE = $(BIN)/python -m compileall -q -x node_modules sdk server bots

.PHONY: demo test test-slow test-windows short-soak lint docs stubs check-stubs bench soak

demo: .venv/.installed
	@$(COMPILE)
	$(BIN)/pitch tournament --rounds 6

test: .venv/.installed-for-tests $(SCHOOL)/node_modules/.installed
	@$(COMPILE)
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: .venv/.installed-for-tests $(SCHOOL)/node_modules/.installed
	@$(COMPILE)
	$(PYTEST) -m slow $(ARGS)

# It needs Wine, and micromamba to fetch Python for Windows.
test-windows: .venv/.installed-for-tests .venv-windows/.installed
	@$(COMPILE)
	$(WINDOWS_INSTALL) --no-deps --upgrade .
	$(BIN)/pytest tests/windows $(ARGS)

short-soak: .venv/.installed-for-tests
	@$(COMPILE)
	$(BIN)/pytest $(SHORT_SOAK)

bench: .venv/.installed-for-tests .venv-peers/.installed .venv-release/.installed
	@$(COMPILE)
	$(BIN)/python benchmarks/speed.py --peers .venv-peers/bin/python
	$(BIN)/python benchmarks/speed.py --release .venv-release
	$(BIN)/python benchmarks/simulator.py --peers .venv-peers/bin/python

soak: .venv/.installed-for-tests
	@$(COMPILE)
	$(BIN)/python benchmarks/soak.py $(ARGS)

lint: .venv/.installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports

docs: .venv/.installed
	$(BIN)/python docs/generate_commands.py > docs/commands.md

stubs: .venv-stubs/.installed
	PATH="$(CURDIR)/$(STUBS_BIN):$$PATH" $(STUBS_BIN)/python -m grpc_tools.protoc -Iproto \
		--python_out=$(STUBS_TO) --grpc_python_out=$(STUBS_TO) \
		--mypy_out=quiet:$(STUBS_TO) --mypy_grpc_out=quiet:$(STUBS_TO) proto/pitch_sdk/v1/*.proto

check-stubs:
	fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(MAKE) stubs STUBS_TO=$$fresh && \
		diff -r -x __init__.py -x __pycache__ $$fresh/pitch_sdk/v1 sdk/pitch_sdk/v1

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml $(EDITOR_SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-for-tests: pyproject.toml $(EDITOR_SOURCES) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch $@ .venv/.installed

# An OpenID Connect provider to sign in at. Without npm, the tests that need it are skipped.
$(SCHOOL)/node_modules/.installed: $(SCHOOL)/package.json
	! command -v npm >/dev/null || { \
		npm install --prefix $(SCHOOL) --no-package-lock --ignore-scripts --no-audit --no-fund && touch $@; }

# The pinned generator needs an old protobuf. In .venv, it would keep the tests off the one that users get.
.venv-stubs/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-stubs
	$(STUBS_BIN)/python -m pip install --quiet $(foreach pin,$(STUBS_PINS),"$(pin)")
	touch $@

# The peers that the arena is measured beside are no dependencies, so they live apart too.
.venv-peers/.installed:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --no-deps kaggle-environments==1.33.2
	.venv-peers/bin/python -m pip install --quiet jsonschema requests open_spiel==2.0.1
	touch $@

# The last release, with a virtual environment of its own.
.venv-release/.installed:
	mkdir -p .venv-release
	git archive 02d984b | tar -x -C .venv-release
	$(MAKE) -C .venv-release .venv/.installed-for-tests
	touch $@

# RHEL 9's SQLite, the oldest that the store must work on.
.venv-sqlite/.installed:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv-sqlite" -c conda-forge sqlite=3.34
	touch $@

# Wine cannot load the module _wmi. trueskill has no wheel, and pip does not see that Windows needs colorama.
.venv-windows/.installed: pyproject.toml | $(BIN)/python
	rm -rf .venv-windows
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv-windows" --platform win-64 -c conda-forge python=3.12
	rm .venv-windows/DLLs/_wmi.pyd
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir .venv-windows/wheels trueskill .
	$(WINDOWS_INSTALL) --only-binary=:all: .venv-windows/wheels/*.whl colorama
	touch $@
