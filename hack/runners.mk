# The benchmark of runner groups. Included by GNUmakefile.

.PHONY: bench-runners
bench-runners: image tools ## Time RunnerJobs beside plain Jobs on a one-node cluster; not part of CI
	$(Q)IMAGE=$(IMAGE) PYTHON=$(PYTHON) test/bench/runners.sh $(abspath $(BUILD))/image.tar
