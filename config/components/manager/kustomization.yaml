apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- manager.yaml
configMapGenerator:
- name: sluice-manager-config
  namespace: sluice-system
  files: [configuration.yaml]
  options: {disableNameSuffixHash: true}
