# Line coverage of the core. Included by GNUmakefile.

COVERAGE := $(BUILD)/coverage
.PHONY: coverage

coverage: ## Report the core's line coverage by the unit tests and the scenarios in memory
	@test ! -d $(COVERAGE) || find $(COVERAGE) -name '*.gcda' -delete
	@status=0; for part in unit scenarios; do \
		$(MAKE) --keep-going ASAN=$(COVERAGE) SANITIZE='-O0 --coverage' $$part || status=1; \
	done; hack/coverage.sh $(COVERAGE) && exit $$status
