# What `kubectl sluice validate`, `simulate` and `diff` need. Included by GNUmakefile.

# The schemas are built into the plugin, as one stream of YAML documents.
$(BUILD)/schemas.yaml: $(sort $(wildcard crds/*.yaml)) pkg/schema/kubernetes.yaml crds/Kustomization
	@mkdir -p $(@D)
	$(Q)awk 'FNR == 1 { print "---" } { print }' $(filter %.yaml,$^) >$@
SCHEMA_OBJECTS := $(foreach build,$(BUILD) $(ASAN),$(call objects,$(build),pkg/schema/schemas.c))
$(SCHEMA_OBJECTS): $(BUILD)/schemas.yaml
$(SCHEMA_OBJECTS): LOCAL_FLAGS += -Wa,-I$(BUILD)
