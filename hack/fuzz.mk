# The fuzz targets, which need Clang's libFuzzer. Included by GNUmakefile.

FUZZ := $(BUILD)/fuzz
FUZZ_CC ?= clang
FUZZ_FLAGS ?= $(SANITIZE) -fsanitize=fuzzer-no-link
FUZZ_SECONDS ?= 600
FUZZ_NAMES := $(basename $(notdir $(wildcard test/fuzz/$(or $(F),*).c)))
FUZZ_SOURCES := $(wildcard test/fuzz/*.c test/fuzz/kit/*.c)
FUZZ_KIT := $(call objects,$(FUZZ),$(addprefix test/fuzz/kit/,fuzz.c kinds.c mutate.c))
FUZZ_SEED_FILES := $(wildcard test/scenarios/*.yaml test/descriptor/*.yaml config/samples/*.yaml crds/*.yaml) \
	config/components/manager/configuration.yaml pkg/config/job_kinds.yaml

.PHONY: fuzz fuzz-compile

fuzz: $(FUZZ_NAMES:%=$(FUZZ)/%.run) ## Run each fuzzer for FUZZ_SECONDS (600); F=NAME picks one
	@test -n '$^' || { echo 'test/fuzz/$(F).c does not exist' >&2; exit 1; }

$(FUZZ_NAMES:%=$(FUZZ)/%.run): $(FUZZ)/%.run: $(FUZZ)/bin/% $(FUZZ)/seeds.stamp FORCE
	$(Q)hack/fuzz.sh $(FUZZ) $* $(FUZZ_SECONDS)

# With the usual compiler, so that the tests need no other.
test: fuzz-compile
fuzz-compile: $(call objects,$(ASAN),$(FUZZ_SOURCES))

$(eval $(call build_rules,$(FUZZ),$(FUZZ_FLAGS),))
# Warnings are for the usual compiler to give.
$(FUZZ)/%: override CC = $(FUZZ_CC) -w
$(call objects,$(FUZZ),$(C_SOURCES)): | $(BUILD)/clang.stamp
$(call objects,$(FUZZ),$(PROTOCOL_USERS)) $(BUILD)/tidy/test/fuzz/grpc.ok: $(PROTOCOL)
$(foreach build,$(FUZZ) $(ASAN),$(call objects,$(build),test/fuzz/grpc.c)): $(PROTOCOL)
$(FUZZ)/obj/pkg/config/integrations.o: pkg/config/job_kinds.yaml
$(FUZZ)/obj/pkg/schema/schemas.o: $(BUILD)/schemas.yaml
$(FUZZ)/obj/pkg/schema/schemas.o: LOCAL_FLAGS += -I$(BUILD)

$(BUILD)/clang.stamp: | $(BUILD)/libraries.stamp
	@hack/deps.sh fuzz
	@touch $@

$(FUZZ)/bin/kubeconfig: private LIBS += -Wl,--wrap=system_read_file
$(FUZZ)/bin/validate: private LIBS += -Wl,--wrap=schemas_new,--wrap=schemas_free
$(FUZZ)/bin/%: $(FUZZ)/obj/test/fuzz/%.o $(FUZZ_KIT) $(FUZZ)/libsluice.a
	@mkdir -p $(@D)
	$(Q)$(CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

$(FUZZ)/sow: $(call objects,$(FUZZ),test/fuzz/kit/seeds.c $(addprefix test/harness/,shorthand.c tree.c types.c)) \
	$(FUZZ)/libsluice.a
	$(Q)$(CC) $(FUZZ_FLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(FUZZ)/seeds.stamp: $(FUZZ_SEED_FILES) test/fuzz/kit/seeds.c | $(FUZZ)/sow
	@rm -rf $(FUZZ)/seeds && mkdir -p $(FUZZ)/seeds
	$(Q)$(FUZZ)/sow $(FUZZ)/seeds $(FUZZ_SEED_FILES)
	@touch $@
