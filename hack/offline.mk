# What `kubectl sluice validate`, `simulate` and `diff` need. Included by GNUmakefile.

# The schemas are built into the plugin, as one stream of YAML documents.
$(BUILD)/schemas.yaml: $(sort $(wildcard crds/*.yaml)) pkg/schema/kubernetes.yaml crds/Kustomization
	@mkdir -p $(@D)
	$(Q)awk 'FNR == 1 { print "---" } { print }' $(filter %.yaml,$^) >$@
SCHEMA_OBJECTS := $(foreach build,$(BUILD) $(ASAN),$(call objects,$(build),pkg/schema/schemas.c))
$(SCHEMA_OBJECTS): $(BUILD)/schemas.yaml
$(SCHEMA_OBJECTS): LOCAL_FLAGS += -Wa,-I$(BUILD)

.PHONY: browser
$(call python_runs,crds): $(ASAN)/test/crds/judge

# It plays the scenarios, and looks at the result with the scenario runner's eyes.
$(ASAN)/test/simulate/agreement_test: \
	$(call objects,$(ASAN),test/simulate/agreement_test.c $(addprefix test/scenarios/runner/,expect.c match.c)) \
	$(ASAN)/libsupport.a $(ASAN)/libsluice.a
	@mkdir -p $(@D)
	$(Q)$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBS) $(TEST_LIBS)

browser: $(ASAN)/kubectl-sluice ## Check the page of `kubectl sluice simulate` in Chromium
	@test -n "$$CHROMIUM" || hack/deps.sh browser
	$(Q)PLUGIN=$(abspath $<) $(PYTHON) -m unittest discover -s test/browser -p '*_test.py'
