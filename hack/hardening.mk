# Checks the programs that are released. Included by GNUmakefile.

HARDENING_CHECKS := $(PROGRAMS:%=hardening-%)
.PHONY: hardening $(HARDENING_CHECKS)

hardening: $(HARDENING_CHECKS) ## Check the programs for PIE, RELRO, fortify and stack protectors
dist-test: hardening

$(HARDENING_CHECKS): hardening-%: $(BUILD)/portable/% $(BUILD)/%
	$(Q)set -e; for program in $^; do \
		hack/check-hardening.sh $$program $(call objects,$(BUILD),$(wildcard cmd/$*/*.c)) $(BUILD)/libsluice.a; \
	done
