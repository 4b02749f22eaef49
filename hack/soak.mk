# The deterministic simulation, beyond the quick set. Included by GNUmakefile.

.PHONY: soak planted

soak: $(BUILD)/test/property/soak $(BUILD)/scenario-runner ## Play SEEDS=100000 simulations from SEED=1, optimised, on JOBS cores
	$(Q)$< --seed $(or $(SEED),1) --seeds $(or $(SEEDS),100000) --jobs $(or $(JOBS),$$(nproc)) --out $(BUILD)/soak

QUICK_SET := $(BUILD)/test/property/simulation_test
QUICK_SET_PARTS := $(BUILD)/obj/test/property/simulation_test.o $(BUILD)/libsupport.a $(BUILD)/libsluice.a

# The quick set must first pass without a bug.
planted: $(QUICK_SET) $(QUICK_SET_PARTS) ## Require the quick set to catch each bug in test/planted; BUG=NAME picks one
	$(Q)CK_RUN_CASE=quick $<
	$(Q)COMPILE='$(CC) $(LANGUAGE) $(CFLAGS) $(HARDEN) $(HARDEN_LINK)' LINK='$(QUICK_SET_PARTS) $(LIBS) $(TEST_LIBS)' \
		hack/planted.sh $(BUILD)/planted test/planted/$(or $(BUG),*).patch
