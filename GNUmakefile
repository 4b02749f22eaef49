# Builds, tests and packages Sluice. `make help` lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
VERSION ?= $(or $(shell git describe --tags --dirty --match 'v*' 2>/dev/null),v0.1.0)
TOOLS := $(CURDIR)/.tools/bin
export KUBE_BIN ?= $(TOOLS)
# The first python3 on PATH may be a private build that cannot see Debian's python3-yaml.
PYTHON ?= $(shell python3 -c 'import yaml' 2>/dev/null && echo python3 || echo /usr/bin/python3)

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
# More jobs than cores, since the tests mostly wait for servers.
MAKEFLAGS += -j$(or $(JOBS),$(shell echo $$(($$(nproc) + 2))))
endif
# Goals named together, as in `make clean all`, run in the order given.
ifneq ($(word 2,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
Q := $(if $(V),,@)

CFLAGS ?= -O2 -g
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Iinclude
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla -Werror
# Check's macros convert between integer types and declare variables of their own.
TEST_FLAGS := -Itest -Wno-conversion -Wno-shadow
HARDEN := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection -fPIE
HARDEN_LINK := -pie -Wl,-z,relro,-z,now,-z,noexecstack
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
LIBS := -Wl,--as-needed -lcurl -lev -lyajl -lyaml -lmicrohttpd -lgnutls -lnettle -lxxhash -lpcre2-8 -lm
# After the C library, or mimalloc would replace malloc, and each waiting job would take more memory.
LIBS += -lc -lmimalloc
TEST_LIBS = $(shell pkg-config --libs check)
export UBSAN_OPTIONS ?= print_stacktrace=1

ASAN := $(BUILD)/asan
PROGRAMS := $(notdir $(patsubst %/,%,$(sort $(dir $(wildcard cmd/*/*.c)))))
LIBRARY_SOURCES := $(wildcard pkg/*/*.c)
SUPPORT_SOURCES := $(filter-out %_test.c,$(wildcard test/support/*.c test/harness/*.c))
RUNNER_SOURCES := $(filter-out %_test.c,$(wildcard test/scenarios/runner/*.c))
UNIT_TESTS := $(patsubst %.c,$(ASAN)/%,$(wildcard test/$(or $(T),*)/*_test.c))
BENCHMARKS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/bench/$(or $(B),*).c))
SCENARIOS ?= $(wildcard test/scenarios/*.yaml)
C_SOURCES := $(wildcard cmd/*/*.c pkg/*/*.c test/*/*.c test/*/*/*.c)
objects = $(patsubst %.c,$(1)/obj/%.o,$(2))

.PHONY: help all deps tools demo sandbox sandbox-down test test-parts unit scenarios scenarios-real process crds \
	hack manifests faults faults-long replay bench install clean FORCE

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' GNUmakefile hack/*.mk
	@echo 'Variables: BUILD=$(BUILD) PREFIX=$(PREFIX) KUBE_BIN=.tools/bin JOBS=n V=1'

all: $(PROGRAMS:%=$(BUILD)/%) ## Build the programs (the default)

deps: tools ## Install the libraries, and put etcd, kube-apiserver and kubectl in .tools/bin

tools: $(BUILD)/libraries.stamp
	@hack/deps.sh test

demo: all tools ## Show borrowing, spill-over and a freeze on a throwaway control plane
	@hack/demo.sh $(BUILD)/sluice

sandbox: all tools ## Run Sluice and the samples on a throwaway control plane, for your own kubectl
	@hack/sandbox.sh up $(BUILD)/sandbox $(BUILD)/sluice
	@printf '%s\n' 'Sluice is running, and logs to $(BUILD)/sandbox/sluice.log. Try:' '' \
		'  export KUBECONFIG=$(abspath $(BUILD))/sandbox/kubeconfig PATH=$(KUBE_BIN):$$PATH' \
		'  kubectl create -n team-a -f config/samples/jobs/job.yaml' \
		'  kubectl get clusterqueues,workloads -A' '' \
		'There are no nodes, so end a Job with: hack/sandbox.sh finish $(BUILD)/sandbox NAMESPACE JOB' \
		'Stop everything with: make sandbox-down'

sandbox-down: ## Stop the sandbox and delete its state
	@hack/sandbox.sh down $(BUILD)/sandbox

test: tools ## Run unit, scenarios, hack, crds, process, faults and scenarios-real, under ASan and UBSan
	@$(MAKE) --keep-going --output-sync=target test-parts
test-parts: scenarios-real process faults crds unit scenarios hack

unit: $(UNIT_TESTS:%=%.run) ## Run the unit tests and the simulation's quick set; T=base runs only test/base
	@test -n '$^' || { echo 'test/$(T) has no unit tests' >&2; exit 1; }

$(UNIT_TESTS:%=%.run): %.run: % FORCE
	$(Q)$<

scenarios: $(ASAN)/scenario-runner ## Play the scenarios in memory; SCENARIOS=FILES picks some
	$(Q)$< $(SCENARIOS)

# Each share of the files has a control plane of its own.
SHARES := $(addprefix scenarios-real.,0 1 2)
scenarios-real: $(SHARES) ## Play them on a real API server
$(SHARES): scenarios-real.%: $(ASAN)/scenario-runner $(ASAN)/sluice tools FORCE
	$(Q)files=$$(printf '%s\n' $(SCENARIOS) | awk '(NR - 1) % $(words $(SHARES)) == $*'); \
	test -z "$$files" || hack/control-plane.sh with sh -c 'exec "$$0" --kubeconfig "$$KUBECONFIG" "$$@"' \
		$< --manager $(ASAN)/sluice $$files

python_runs = $(addsuffix .run,$(wildcard $(1:%=test/%/$(or $(P),*)_test.py)))
process: $(call python_runs,process) ## Test the programs as processes; P=NAME runs only NAME_test.py
crds: $(call python_runs,crds) ## Test the CRDs on a real API server
hack: $(call python_runs,hack) ## Test the scripts
manifests: $(call python_runs,manifests) ## Test config/: Helm against kustomize, RBAC, alert rules
faults: $(call python_runs,faults) ## Drain Jobs through a faulty proxy, killing managers and the control plane
$(call python_runs,process faults): $(ASAN)/sluice
$(call python_runs,manifests): manifest-tools
$(call python_runs,*): %.run: % tools FORCE
	$(Q)echo '== $<'; SLUICE=$(abspath $(ASAN)/sluice) PYTHONPATH=$(CURDIR)/test/support \
		$(PYTHON) -m unittest discover -s $(<D) -p $(<F)

faults-long: all tools ## The same with 2,000 Jobs, 20 kills and silent connections, optimised
	$(Q)SLUICE=$(abspath $(BUILD)/sluice) PYTHONPATH=$(CURDIR)/test/support FAULT_JOBS=2000 FAULT_KILLS=20 \
		FAULT_SILENCE=1 FAULT_GROWTH=2048 $(PYTHON) -m unittest discover -s test/faults -p 'drain_test.py'

CONFORMANCE ?= ../shared/conformance
EXCEPTIONS = $(shell grep '^[a-z]' .ci/replay-exceptions)
replay: all tools ## Replay Kueue's recorded decisions from the folder CONFORMANCE
	$(Q)$(PYTHON) $(CONFORMANCE)/replay.py $(CONFORMANCE)/cases/*.jsonl --manager $(BUILD)/sluice \
		$(if $(strip $(EXCEPTIONS)),--except $(EXCEPTIONS))

bench: $(BENCHMARKS) ## Run the benchmarks, optimised; B=NAME runs only test/bench/NAME.c
	$(Q)set -e; for program in $^; do echo "== $${program##*/}"; $$program; done

install: all ## Copy the programs to PREFIX/bin
	install -D -t $(DESTDIR)$(PREFIX)/bin $(PROGRAMS:%=$(BUILD)/%)

clean: sandbox-down ## Delete what was built; .tools stays
	rm -rf $(BUILD) dist

$(BUILD)/libraries.stamp: hack/deps.sh
	@mkdir -p $(@D)
	@hack/deps.sh libraries
	@touch $@

# These change only with their text, so a new version or a removed source rebuilds what it affects.
$(BUILD)/version.txt: TEXT = $(VERSION)
$(BUILD)/sources.txt: TEXT = $(LIBRARY_SOURCES) $(SUPPORT_SOURCES)
$(BUILD)/version.txt $(BUILD)/sources.txt: FORCE
	@mkdir -p $(@D)
	@echo '$(TEXT)' | cmp -s - $@ || echo '$(TEXT)' >$@

# The rules of one build: $(1) is its folder, $(2) its compiler flags, $(3) its linker flags.
define build_rules
$(1)/obj/%.o: %.c | $(BUILD)/libraries.stamp
	@mkdir -p $$(@D)
	@$(if $(V),,echo 'cc   $$@')
	$(Q)$$(CC) $(LANGUAGE) $(WARNINGS) $$(LOCAL_FLAGS) $$(CPPFLAGS) $(2) -MMD -MP -c -o $$@ $$<
$(1)/obj/test/%.o: LOCAL_FLAGS = $(TEST_FLAGS)
$(1)/obj/cmd/%.o $(1)/obj/pkg/%.o: LOCAL_FLAGS =
$(call objects,$(1),$(VERSIONED)): LOCAL_FLAGS += -DSLUICE_VERSION='"$(VERSION)"'
$(call objects,$(1),$(VERSIONED)): $(BUILD)/version.txt

$(1)/libsluice.a: $(call objects,$(1),$(LIBRARY_SOURCES))
$(1)/libsupport.a: $(call objects,$(1),$(SUPPORT_SOURCES))
$(1)/libsluice.a $(1)/libsupport.a: $(BUILD)/sources.txt
	@rm -f $$@
	$(Q)$$(AR) qcs $$@ $$(filter %.o,$$^)

$(foreach program,$(PROGRAMS),
$(1)/$(program): $(call objects,$(1),$(wildcard cmd/$(program)/*.c)) $(1)/libsluice.a)
$(1)/scenario-runner: $(call objects,$(1),$(RUNNER_SOURCES)) $(1)/libsupport.a $(1)/libsluice.a
$(PROGRAMS:%=$(1)/%) $(1)/scenario-runner:
	@$(if $(V),,echo 'link $$@')
	$(Q)$$(CC) $(2) $(3) $$(LDFLAGS) -o $$@ $$^ $$(LIBS) $$(if $$(filter %support.a,$$^),$$(TEST_LIBS))

$(1)/test/%: $(1)/obj/test/%.o $(1)/libsupport.a $(1)/libsluice.a
	@mkdir -p $$(@D)
	$(Q)$$(CC) $(2) $(3) $$(LDFLAGS) -o $$@ $$^ $(LIBS) $$(TEST_LIBS)
.PRECIOUS: $(1)/obj/%.o
-include $(patsubst %.c,$(1)/obj/%.d,$(C_SOURCES))
endef
VERSIONED := $(shell grep -l SLUICE_VERSION /dev/null $(C_SOURCES))
$(eval $(call build_rules,$(BUILD),$(CFLAGS) $(HARDEN),$(HARDEN_LINK)))
$(eval $(call build_rules,$(ASAN),$(SANITIZE),))

include $(wildcard hack/*.mk)
