# Formatting and static checks. Included by GNUmakefile.

C_FILES := $(C_SOURCES) $(wildcard include/*/*.h include/*/*/*.h cmd/*/*.h pkg/*/*.h test/*/*.h test/*/*/*.h)
SCRIPTS := .ci/run $(wildcard hack/*.sh test/bench/*.sh test/e2e/*.sh test/e2e/steps/*.sh)
FILES ?= $(C_FILES)
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(FILES)))

.PHONY: format lint lint-tools lint-format lint-tidy lint-shell lint-layers lint-planted

format: lint-tools ## Format the C files; FILES=... picks some
	$(Q)clang-format -i $(FILES)

lint: ## Run clang-format, clang-tidy, shellcheck, and the checks of layers and planted bugs; FILES=... picks C files
	@$(MAKE) --keep-going lint-format lint-shell lint-layers lint-planted lint-tidy

lint-tools: $(BUILD)/libraries.stamp
	@hack/deps.sh lint

lint-format: lint-tools
	$(Q)clang-format --dry-run --Werror $(FILES)

lint-shell: lint-tools
	$(Q)shellcheck --external-sources $(SCRIPTS)

lint-layers:
	$(Q)hack/check-layers.sh

# `make planted` is too slow to run on every change, so its patches would go stale unseen.
lint-planted:
	$(Q)for bug in test/planted/*.patch; do \
		patch --dry-run --silent --force --fuzz=0 --strip=1 --input="$$bug" || \
			{ echo "$$bug no longer applies" >&2; stale=1; }; \
	done; test -z "$${stale-}"

lint-tidy: $(TIDY_STAMPS)

# The path analysis would spend minutes inside Check's macros, and the sanitizers watch tests run.
$(BUILD)/tidy/test/%.ok: TIDY_FLAGS = '--checks=-clang-analyzer-*'
$(BUILD)/tidy/%.ok: %.c .clang-tidy | lint-tools
	@mkdir -p $(@D)
	@echo 'tidy $<'
	$(Q)$(CC) $(LANGUAGE) -Itest -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	$(Q)clang-tidy --quiet $(TIDY_FLAGS) $< -- $(LANGUAGE) -Itest -DSLUICE_VERSION='"lint"' \
		-fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=30000
	@touch $@
-include $(TIDY_STAMPS:.ok=.d)
