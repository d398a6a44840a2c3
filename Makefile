# Every target sets up what it needs in a virtual environment, from PyPI alone.
#
#   make demo        the main job on real data, with both imports
#   make test        the tests; ARGS goes to pytest
#   make test-pandas pandas' own tests, under kote; ARGS=--quick runs a sample
#   make docs        rewrite the table of native calls
#   make bench       kote beside its peers, each upgraded to its newest release in build/peers;
#                    SUITE, and ROWS or SCALE, choose the work; ARGS=--help lists suites or options
#   make dist        an sdist and, from it, a manylinux wheel, in dist/
#   make test-dist   that wheel in new environments, with the oldest and the newest dependencies
#   make lint        ruff, mypy, clang-format and clang-tidy
#   make format      apply ruff's and clang-format's layout
#   make sanitize    the tests under ASan and UBSan, in an environment of their own
#   make races       the engine's tests and a short random comparison under ThreadSanitizer
#   make fuzz        the Parquet and CSV fuzz targets, each for FUZZ_SECONDS; needs Clang 16 or later

PYTHON ?= python3
VENV ?= .venv
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BUILD_OPTIONS ?=
FUZZ_SECONDS ?= 600
FUZZ_CXX ?= $(or $(lastword $(sort $(wildcard /usr/bin/clang++-*))),clang++)

BIN := $(abspath $(VENV))/bin
PIP := $(BIN)/python -m pip --disable-pip-version-check --quiet
STAMPS := $(VENV)/stamps
# The build finds CMake and Ninja here.
export PATH := $(BIN):$(PATH)

CXX_FILES := $(shell find engine bindings fuzz -name '*.cpp' -o -name '*.h')
# Folders are listed too, so that removing a file rebuilds.
BUILD_INPUTS := CMakeLists.txt $(shell find engine bindings)

# Installs the requirements that a Python expression picks from pyproject.toml.
install = $(BIN)/python -c 'import tomllib; toml = tomllib.load(open("pyproject.toml", "rb")); \
	print(*$(1), sep="\n")' > $@.txt && $(PIP) install --requirement $@.txt $(2)

.PHONY: build demo test test-pandas docs bench lint lint-python lint-cxx format sanitize clean
.PHONY: dist test-dist races fuzz fuzz-build fuzz-parquet fuzz-csv
.PRECIOUS: $(STAMPS)/extra-%

build: $(STAMPS)/engine

demo: build $(STAMPS)/extra-demo
	$(BIN)/python examples/flights.py $(if $(ROWS),--rows $(ROWS))

# A few tests take gigabytes, so the processes are few.
IN_PARALLEL = --numprocesses=$(JOBS) --maxprocesses=4 --dist=loadfile

test: build $(STAMPS)/extra-test
	$(TEST_ENVIRONMENT) $(BIN)/python -m pytest $(or $(ARGS),$(IN_PARALLEL))

test-pandas: build $(STAMPS)/extra-test
	$(BIN)/python -m tests.pandas_suite --jobs $(JOBS) --results build/pandas-tests.json $(ARGS)

docs: build
	$(BIN)/python docs/native_calls.py

PEERS_sql = duckdb polars pandas pyarrow
PEERS_chdb = chdb
PEERS_fireducks = fireducks

bench: build $(STAMPS)/extra-bench peers-sql peers-chdb peers-fireducks
	$(BIN)/python -m benchmarks $(SUITE) $(if $(ROWS),--rows $(ROWS)) $(if $(SCALE),--scale $(SCALE)) $(ARGS)

# A peer may have no wheel for this platform. The benchmark then says that it was left out.
peers-%:
	@test -d build/peers/$* || $(PYTHON) -m venv build/peers/$*
	-build/peers/$*/bin/pip --disable-pip-version-check --quiet install --upgrade --only-binary :all: $(PEERS_$*)

# The wheel is built from the sdist, which shows that the sdist is whole.
dist: $(STAMPS)/extra-dist
	rm -rf dist build/unrepaired
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(BIN)/python -m build --no-isolation --outdir build/unrepaired $(BUILD_OPTIONS)
	auditwheel repair --exclude 'libarrow*' --exclude 'libparquet*' -w dist build/unrepaired/*.whl
	mv build/unrepaired/*.tar.gz dist

# ARGS names more tests, to run with the oldest dependencies.
test-dist: dist
	$(BIN)/python -m tests.installed dist/*.whl $(ARGS)

lint: lint-python lint-cxx

lint-python: $(STAMPS)/extra-lint $(STAMPS)/extra-bench
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The build compiles a folder at a time. This takes each file alone, so it finds missing includes.
TIDY_FLAGS = -std=c++20 -Iengine -Ibindings $$($(BIN)/python -c 'import nanobind, pyarrow, sysconfig; \
	print("", nanobind.include_dir(), pyarrow.get_include(), sysconfig.get_path("include"), sep=" -isystem ")')

lint-cxx: $(STAMPS)/extra-lint
	@echo clang-format; $(BIN)/clang-format --dry-run --Werror $(CXX_FILES)
	@echo clang-tidy; printf '%s\n' $(filter %.cpp,$(CXX_FILES)) | xargs -P $(JOBS) -I {} \
		$(BIN)/clang-tidy --quiet --warnings-as-errors='*' {} -- $(TIDY_FLAGS)

format: $(STAMPS)/extra-lint
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(CXX_FILES)

# Python itself is not instrumented, so ASan must be preloaded, and libstdc++ with it for ASan to
# intercept C++ exceptions. Python never frees everything at exit, so leaks are not reported.
SANITIZE_ENVIRONMENT = \
	LD_PRELOAD=$(shell $(CXX) -print-file-name=libasan.so):$(shell $(CXX) -print-file-name=libstdc++.so) \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
	UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
	ARROW_DEFAULT_MEMORY_POOL=system

# A report goes straight to descriptor 2, which pytest would otherwise swallow as the process dies.
sanitize:
	$(MAKE) test VENV=.venv-sanitize TEST_ENVIRONMENT='$(SANITIZE_ENVIRONMENT)' \
		PYTEST_ADDOPTS=--capture=sys IN_PARALLEL= \
		BUILD_OPTIONS='-Cbuild-dir=build/sanitize -Ccmake.build-type=RelWithDebInfo -Ccmake.define.KOTE_SANITIZE=address,undefined'

# At a fork, DuckDB's allocator holds more locks than the deadlock detector can follow.
RACES_OPTIONS = halt_on_error=1:detect_deadlocks=0:die_after_fork=0:allocator_may_return_null=1
RACES_ENVIRONMENT = \
	LD_PRELOAD=$(shell $(CXX) -print-file-name=libtsan.so) \
	TSAN_OPTIONS=$(RACES_OPTIONS):suppressions=$(CURDIR)/tests/races.supp \
	ARROW_DEFAULT_MEMORY_POOL=system OPENBLAS_NUM_THREADS=1 KOTE_THREADS=4 KOTE_TEST_EXAMPLES=60
# A forked child can inherit one of the sanitizer's own locks held, and then cannot start a thread.
RACES_TESTS = tests/engine tests/spilling/test_operators.py tests/spilling/test_paging.py \
	tests/property/test_chains.py --deselect tests/engine/test_running.py::test_a_forked_child_runs_plans

races:
	$(MAKE) test VENV=.venv-races TEST_ENVIRONMENT='$(RACES_ENVIRONMENT)' \
		PYTEST_ADDOPTS=--capture=sys ARGS='$(or $(ARGS),$(RACES_TESTS))' \
		BUILD_OPTIONS='-Cbuild-dir=build/races -Ccmake.build-type=RelWithDebInfo -Ccmake.define.KOTE_SANITIZE=thread'

fuzz: fuzz-parquet fuzz-csv

fuzz-build: $(STAMPS)/base
	cmake -S fuzz -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=$(FUZZ_CXX) -DPython_EXECUTABLE=$(BIN)/python
	cmake --build build/fuzz --parallel $(JOBS)
	$(BIN)/python -m fuzz.seeds build/fuzz/corpus

# No input this short has honest use for 128 MB. Arrow's own allocator would hide from ASan.
fuzz-parquet fuzz-csv: fuzz-%: fuzz-build
	ARROW_DEFAULT_MEMORY_POOL=system UBSAN_OPTIONS=print_stacktrace=1 \
	ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16 \
		build/fuzz/fuzz_$* build/fuzz/corpus/$* -artifact_prefix=build/fuzz/$*- \
		-max_total_time=$(FUZZ_SECONDS) -max_len=2048 -len_control=20 -timeout=20 -malloc_limit_mb=128 \
		-detect_leaks=0 -entropic_scale_per_exec_time=1 -print_final_stats=1 $(ARGS)

clean:
	rm -rf build dist .venv .venv-sanitize .venv-races

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(STAMPS)/base: pyproject.toml | $(BIN)/python
	@mkdir -p $(STAMPS)
	@echo Installing $(@F) requirements; $(call install,toml["build-system"]["requires"] + toml["project"]["dependencies"],cmake ninja)
	@touch $@

$(STAMPS)/extra-%: $(STAMPS)/base
	@echo Installing $(@F) requirements; $(call install,toml["project"]["optional-dependencies"]["$*"])
	@touch $@

# Without isolation the build folder is reused, so only what changed is compiled.
$(STAMPS)/engine: $(STAMPS)/base $(BUILD_INPUTS)
	@echo "Building the engine. The first time takes a few minutes."
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PIP) install --no-build-isolation --no-deps $(BUILD_OPTIONS) --editable .
	@touch $@
