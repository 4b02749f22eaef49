# Formatting and static checks. Included by GNUmakefile.

C_FILES := $(C_SOURCES) $(wildcard include/*/*.h include/*/*/*.h cmd/*/*.h pkg/*/*.h test/*/*.h test/*/*/*.h)

.PHONY: format

format: ## Format the C files
	$(Q)clang-format -i $(C_FILES)
