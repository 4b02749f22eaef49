# Takes the serving certificate from cert-manager, in place of the one that the manager makes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- certificate.yaml
labels:
- pairs:
    app.kubernetes.io/name: sluice
configMapGenerator:
- name: sluice-manager-config
  namespace: sluice-system
  behavior: replace
  files: [configuration.yaml]
patches:
- target: {group: admissionregistration.k8s.io, kind: .*WebhookConfiguration}
  patch: |
    kind: any
    metadata:
      name: any
      annotations:
        cert-manager.io/inject-ca-from: sluice-system/sluice-serving-cert
- target: {kind: Deployment, name: sluice-controller-manager}
  patch: |
    - op: add
      path: /spec/template/spec/volumes/-
      value: {name: certificate, secret: {secretName: sluice-serving-cert}}
    - op: add
      path: /spec/template/spec/containers/0/volumeMounts/-
      value: {name: certificate, mountPath: /etc/certificate, readOnly: true}
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --metrics-cert-path=/etc/certificate
