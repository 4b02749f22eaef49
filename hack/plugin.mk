# kubectl completes a plugin's arguments by running kubectl_complete-NAME: the plugin, by another name.

.PHONY: install-completion
all: $(BUILD)/kubectl_complete-sluice
install: install-completion

$(BUILD)/kubectl_complete-sluice $(ASAN)/kubectl_complete-sluice: %/kubectl_complete-sluice: | %/kubectl-sluice
	$(Q)ln -sf kubectl-sluice $@

install-completion:
	install -d $(DESTDIR)$(PREFIX)/bin
	ln -sf kubectl-sluice $(DESTDIR)$(PREFIX)/bin/kubectl_complete-sluice
$(call python_runs,process): $(ASAN)/kubectl_complete-sluice
