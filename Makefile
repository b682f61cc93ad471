# A thin front for CMake and the scripts in tools/. INSTALL explains the targets.
export JEBENA_BUILD ?= build
export JEBENA_BIN = $(abspath $(JEBENA_BUILD))/bin

.PHONY: all demo test test-all test-cluster test-tutorials test-sanitize coverage fuzz bench lint reference \
  gpu-budget gpu-check gpu-kit install install-kaldi-names uninstall package test-package test-distro clean
.NOTPARALLEL:

all: $(JEBENA_BUILD)/build.ninja
	ninja -C $(JEBENA_BUILD) src/all

$(JEBENA_BUILD)/build.ninja:
	./configure

# These configure every time, since a package may just have arrived.
demo:
	tools/install-packages build demo
	./configure
	ninja -C $(JEBENA_BUILD) src/all
	egs/langid/run.sh

test test-all:
	tools/install-packages build test opencl pocl
	./configure
	ninja -C $(JEBENA_BUILD)
	ctest --test-dir $(JEBENA_BUILD) --parallel $$(nproc) --output-on-failure --no-tests=error
	tools/test-programs $(if $(filter test-all,$@),--all)
	tools/test-exchange

test-cluster:
	tools/install-packages build test cluster
	./configure
	ninja -C $(JEBENA_BUILD) src/all
	tools/test-slurm pytest-3 -q tests/programs/cluster

test-tutorials:
	tools/install-packages build test demo czech prompts
	./configure
	ninja -C $(JEBENA_BUILD) src/all
	pytest-3 -q tests/recipes

test-sanitize:
	tools/install-packages build test opencl pocl clang
	tools/test-instrumented address $(JEBENA_BUILD)/address
	tools/test-instrumented thread $(JEBENA_BUILD)/thread

coverage:
	tools/install-packages build test opencl pocl clang
	tools/test-instrumented coverage $(JEBENA_BUILD)/coverage

FUZZ_SECONDS = 300
fuzz:
	tools/install-packages build clang
	./configure
	ninja -C $(JEBENA_BUILD) src/all
	CXX=clang++ JEBENA_BUILD=$(JEBENA_BUILD)/fuzz ./configure \
	  --sanitize=fuzzer-no-link,address,undefined
	ninja -C $(JEBENA_BUILD)/fuzz fuzzers
	tests/fuzz/run $(JEBENA_BUILD)/fuzz $(FUZZ_SECONDS) $(TARGETS)

bench:
	tools/install-packages build test bench
	./configure
	ninja -C $(JEBENA_BUILD) benchmarks
	$(JEBENA_BUILD)/tests/benchmarks $(OPTIONS)

lint:
	tools/install-packages build test bench opencl lint
	./configure
	tools/lint $(FILES)

# With every optional library, so that no program is left out.
reference:
	tools/install-packages build
	./configure
	ninja -C $(JEBENA_BUILD) src/all
	python3 -B tools/manual/reference.py $(JEBENA_BUILD) docs/reference

# Nothing is computed, so each minibatch gets a warning, which goes to the log.
gpu-budget:
	tools/install-packages build test
	./configure
	ninja -C $(JEBENA_BUILD) gpu-budget cuda-mock jebena-cuda
	LD_PRELOAD=$(abspath $(JEBENA_BUILD))/tests/libcuda-mock.so MOCK_COMPUTE=0 \
	  $(JEBENA_BUILD)/tests/gpu-budget $(OPTIONS) 2>$(JEBENA_BUILD)/gpu-budget.log || \
	  { tail -n 1 $(JEBENA_BUILD)/gpu-budget.log; exit 1; }

# These two install nothing, so they need no network.
gpu-check:
	tools/gpu-check $(OPTIONS)

gpu-kit:
	tools/gpu-check --pack

install: all
	cmake --install $(JEBENA_BUILD) $(if $(PREFIX),--prefix "$(PREFIX)") >/dev/null
	@echo "Installed $$(grep '/bin/jebena$$' $(JEBENA_BUILD)/install_manifest.txt | tail -n 1)"

# They are part of every install, and take effect only where they are put on PATH.
install-kaldi-names: install
	@echo "For Kaldi's scripts, end the recipe's path.sh with:"
	@echo '  export PATH=$$(jebena path kaldi):$$PATH'

uninstall:
	tools/uninstall

package:
	tools/install-packages build package
	./configure
	ninja -C $(JEBENA_BUILD) src/all
	tools/make-package

test-package: package
	tools/install-packages demo
	tools/test-package

test-distro:
	tools/install-packages distro
	tools/test-distro

clean:
	if [ -f "$(JEBENA_BUILD)/CMakeCache.txt" ]; then rm -rf "$(JEBENA_BUILD)"; fi
