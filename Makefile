# make run       print a best move, with no services
# make test      every check and test, on real Storm, Kafka and Redis
# make quick     the tests that need no services
# make lint      ruff, cython-lint, mypy and import-linter
# make sanitize  the kernels' tests, under GCC's AddressSanitizer and UBSan
# make wheel     dist/*.whl, which needs no compiler, for any Linux and Python from 3.11
#
# Each target first installs what it needs. ARGS goes to pytest: make quick ARGS='-k score'

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PATH := $(abspath $(BIN)):$(PATH):$(abspath build/tools/bin)
# The tests start hundreds of processes, each of which takes twice as long without bytecode.
unexport PYTHONDONTWRITEBYTECODE

# The cluster's tests mostly wait, so the others run beside them.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup

CYTHON := $(shell find src -name '*.pyx' -o -name '*.pxi' -o -name '*.pxd')
COMPILED := setup.py $(CYTHON) $(shell find src -name '*.[ch]')

ifneq ($(shell command -v uv),)
CREATE_VENV := uv venv --quiet --python $(PYTHON) $(VENV)
INSTALL := uv pip install --quiet --python $(BIN)/python
# As pip does.
export UV_COMPILE_BYTECODE := 1
else
# Dependency groups came with pip 25.1.
CREATE_VENV := $(PYTHON) -m venv $(VENV) && $(BIN)/python -m pip install --quiet 'pip>=25.1'
INSTALL := $(BIN)/python -m pip install --quiet
endif

.PHONY: run test quick lint sanitize wheel services clean

run: $(VENV)/.installed $(VENV)/.compiled
	$(BIN)/plystorm move XX.OO....

test: lint sanitize services
	$(PYTEST) $(ARGS)

quick: $(VENV)/.installed-dev $(VENV)/.compiled
	$(PYTEST) -m 'not cluster and not slow' $(ARGS)

lint: $(VENV)/.installed-dev $(VENV)/.compiled
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# These two do not follow package-dir, so they read a tree of links laid out as installed.
	@rm -rf build/typing && mkdir -p build/typing/plystorm
	@ln -s $(CURDIR)/src/* $(CURDIR)/topologies build/typing/plystorm/
	MYPYPATH=build/typing $(BIN)/mypy -p plystorm
	PYTHONPATH=build/typing $(BIN)/lint-imports --no-logo
	@$(BIN)/cython-lint $(CYTHON)

# A copy of the package, which hides the installed one. Python itself has no sanitizers, so their
# libraries are loaded first, with C++'s for Numba's exceptions. It also never frees all its memory.
SANITIZED := build/sanitize
SANITIZERS = $(foreach lib,asan.so ubsan.so stdc++.so.6,$(shell $(CC) -print-file-name=lib$(lib)))

sanitize: $(VENV)/.installed-dev
	PLYSTORM_SANITIZE=1 $(BIN)/python setup.py --quiet build \
		--build-base $(SANITIZED) --build-lib $(SANITIZED)/lib
	PYTHONPATH=$(abspath $(SANITIZED)/lib) LD_PRELOAD='$(SANITIZERS)' PYTHONMALLOC=malloc \
		ASAN_OPTIONS=detect_leaks=0 \
		$(PYTEST) --capture=sys -m 'not cluster and not slow' \
		tests/scoring tests/engine/test_arrays.py tests/games/test_bitboards.py \
		tests/tablebases/test_values.py::test_a_late_board_of_a_built_in_game $(ARGS)

# By way of the source archive, so that nothing built here gets in.
wheel: $(VENV)/.installed-dev
	rm -rf build/wheel
	PLYSTORM_ABI3=1 $(BIN)/python -m build --outdir build/wheel .
	$(BIN)/abi3audit build/wheel/*.whl
	$(BIN)/auditwheel repair --plat manylinux2014_$$(uname -m) --wheel-dir dist build/wheel/*.whl

services:
	.ci/install java maven procps redis-server leiningen docker-compose openssl git chromium firefox-esr nginx
	@# For the test that makes hosts of network namespaces, which needs root.
	[ $$(id -u) != 0 ] || .ci/install iproute2 nftables vde-switch vde-wirefilter

clean:
	rm -rf $(VENV) build dist _build _resources
	find src -name '*.so' -delete

$(BIN)/python:
	PYTHON=$(PYTHON) .ci/install python compiler
	$(CREATE_VENV)

# Installing compiles too, so both of these renew .compiled.
$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable . 'Cython>=3.1,<4' 'setuptools>=77,<81'
	@touch $@ $(VENV)/.compiled

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[storm,web,robot,jit]' --group dev
	@touch $@ $(VENV)/.installed $(VENV)/.compiled

$(VENV)/.compiled: $(COMPILED)
	$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@
