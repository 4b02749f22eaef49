# The benchmarks on a real control plane, and the guard of the core's speed. Included by GNUmakefile.

CASES ?= drain latency backlog
RUNS ?= 3

.PHONY: bench-cluster bench-runners instructions

bench-cluster: $(BUILD)/sluice tools ## Measure the manager on a real API server, beside PEER=PROGRAM if given; not part of CI
	$(Q)SLUICE=$(abspath $<) $(PYTHON) test/bench/cluster.py $(CASES) --runs $(RUNS) --out $(BUILD)/bench-cluster \
		$(if $(PEER),--peer '$(PEER)') $(if $(PEER_CRDS),--peer-crds '$(PEER_CRDS)') \
		$(if $(PEER_NAME),--peer-name '$(PEER_NAME)')

bench-runners: image tools ## Time RunnerJobs beside plain Jobs on a one-node cluster; not part of CI
	$(Q)IMAGE=$(IMAGE) PYTHON=$(PYTHON) test/bench/runners.sh $(abspath $(BUILD))/image.tar

instructions: $(BUILD)/test/bench/core ## Hold the core's instructions, as Valgrind counts them, to their limits
	@hack/deps.sh valgrind
	$(Q)hack/instructions.sh $<
