# The deterministic simulation, beyond the quick set. Included by GNUmakefile.

.PHONY: soak

soak: $(BUILD)/test/property/soak $(BUILD)/scenario-runner ## Play SEEDS=100000 simulations from SEED=1, optimised, on JOBS cores
	$(Q)$< --seed $(or $(SEED),1) --seeds $(or $(SEEDS),100000) --jobs $(or $(JOBS),$$(nproc)) --out $(BUILD)/soak
