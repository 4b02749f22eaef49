# The executor: its generated code, its static link, and its tests' tools. Included by GNUmakefile.

GENERATED := $(BUILD)/generated
PROTOCOL := $(GENERATED)/executor.pb-c.h
PROTOCOL_USERS := $(wildcard pkg/grpc/*.c pkg/executor/*.c pkg/relay/*.c)
override CPPFLAGS += -isystem $(GENERATED)
LIBS += -lnghttp2 -lprotobuf-c
LANGUAGE += -isystem $(GENERATED)

$(PROTOCOL): pkg/grpc/executor.proto | $(BUILD)/libraries.stamp
	@mkdir -p $(@D)
	$(Q)protoc-c --proto_path=$(<D) --c_out=$(@D) $(<F)

$(foreach build,$(BUILD) $(ASAN),$(call objects,$(build),$(PROTOCOL_USERS))): $(PROTOCOL)
$(PROTOCOL_USERS:%.c=$(BUILD)/tidy/%.ok): $(PROTOCOL)

# It runs in images that have another C library, or none.
EXECUTOR_LIBS := -lnghttp2 -lprotobuf-c -lmbedtls -lmbedx509 -lmbedcrypto -lev -lxxhash -lm
$(ASAN)/sluice-executor: private LIBS = $(EXECUTOR_LIBS)
$(BUILD)/sluice-executor: private LIBS = -static-pie $(EXECUTOR_LIBS)

$(BUILD)/portable/sluice-executor: $(BUILD)/sluice-executor
	@mkdir -p $(@D)
	$(Q)strip -o $@ $<

.PHONY: runner-tools
runner-tools: tools
	@hack/deps.sh runners

$(call python_runs,process): $(ASAN)/sluice-executor runner-tools
e2e: $(BUILD)/kubectl-sluice
