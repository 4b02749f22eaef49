# The built-in descriptors are assembled into an object, which the compiler's own lists do not show.

$(BUILD)/obj/pkg/config/integrations.o $(BUILD)/asan/obj/pkg/config/integrations.o: pkg/config/job_kinds.yaml
