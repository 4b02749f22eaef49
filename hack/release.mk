# The image, the release files, and their tests. Included by GNUmakefile.

IMAGE ?= localhost/sluice:dev
DIST ?= dist
BUNDLE_NAME := sluice-$(VERSION)-linux-$(shell uname -m)
BUNDLE := $(BUILD)/$(BUNDLE_NAME)

.PHONY: manifest-tools bundle image-root image dist dist-test e2e

manifest-tools: tools
	@hack/deps.sh helm monitoring

# Linked once more, stripped, to look first for the libraries that travel with them.
$(BUILD)/portable/%: $(BUILD)/%
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(HARDEN_LINK) $(LDFLAGS) -s -o $@ \
		$(call objects,$(BUILD),$(wildcard cmd/$*/*.c)) $(BUILD)/libsluice.a $(LIBS) \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/sluice'

bundle: $(PROGRAMS:%=$(BUILD)/portable/%)
	@rm -rf $(BUNDLE)
	$(Q)hack/bundle.sh $(BUNDLE) $^
	@install -t $(BUNDLE) hack/uninstall.sh

image-root: $(BUILD)/portable/sluice $(BUILD)/portable/sluice-executor
	@rm -rf $(BUILD)/image
	$(Q)hack/bundle.sh --with-libc $(BUILD)/image $^

image: image-root ## Build IMAGE with no registry, and save it as build/image.tar
	$(Q)hack/image.sh $(BUILD)/image $(IMAGE) $(BUILD)/image.tar

dist: bundle tools ## Put a manifest for IMAGE, the Helm chart and a tarball of the programs in dist/
	@hack/deps.sh helm
	@mkdir -p $(DIST)
	$(Q)$(KUBE_BIN)/kubectl kustomize config/default --output $(DIST)/sluice.yaml
	@sed -i 's|image: localhost/sluice:dev$$|image: $(IMAGE)|' $(DIST)/sluice.yaml
	@rm -rf $(BUILD)/chart && cp -RL config/helm $(BUILD)/chart
	@sed -i 's|^image: .*|image: $(IMAGE)|' $(BUILD)/chart/values.yaml
	$(Q)$(KUBE_BIN)/helm package $(BUILD)/chart --destination $(DIST) --version $(VERSION:v%=%) \
		--app-version $(VERSION) >/dev/null
	$(Q)tar -C $(BUILD) --owner=0 --group=0 --sort=name -czf $(DIST)/$(BUNDLE_NAME).tar.gz $(BUNDLE_NAME)
	@cd $(DIST) && sha256sum sluice.yaml sluice-$(VERSION:v%=%).tgz $(BUNDLE_NAME).tar.gz | tee SHA256SUMS

dist-test: dist ## Check that the tarball, and `make install` from a clone, each admit a Job
	$(Q)test/e2e/installed.sh $(DIST)/$(BUNDLE_NAME).tar.gz

e2e: image tools ## Install on a one-node cluster, or KUBECONFIG's, and run real pods; STEPS=... picks some
	@hack/deps.sh helm monitoring
	$(Q)IMAGE=$(IMAGE) IMAGE_ARCHIVE=$(abspath $(BUILD))/image.tar test/e2e/run.sh $(STEPS)
