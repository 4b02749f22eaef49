# Line coverage of the core. Included by GNUmakefile.

COVERAGE := $(BUILD)/coverage
.PHONY: coverage

# Two tests count allocations through ASan's allocator.
coverage: ## Report the core's line coverage by the unit tests and the scenarios in memory
	@test ! -d $(COVERAGE) || find $(COVERAGE) -name '*.gcda' -delete
	@status=0; for part in unit scenarios; do \
		$(MAKE) --keep-going ASAN=$(COVERAGE) SANITIZE='-O0 --coverage' LDFLAGS=-fsanitize=address $$part || status=1; \
	done; hack/coverage.sh $(COVERAGE) && exit $$status
