# Keeps the logs and artifacts of RunnerJobs on a volume that every replica mounts.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- claim.yaml
- settings.yaml
patches:
- target: {kind: Deployment, name: sluice-controller-manager}
  patch: |
    - {op: add, path: /spec/template/spec/securityContext/fsGroup, value: 65532}
    - {op: add, path: /spec/template/spec/securityContext/fsGroupChangePolicy, value: OnRootMismatch}
    - op: add
      path: /spec/template/spec/volumes/-
      value: {name: output, persistentVolumeClaim: {claimName: sluice-output}}
    - op: add
      path: /spec/template/spec/containers/0/volumeMounts/-
      value: {name: output, mountPath: /var/lib/sluice}
# Adds the section in settings.yaml to the end of the manager's Configuration.
replacements:
- source: {kind: ConfigMap, name: sluice-output-settings, fieldPath: data.section}
  targets:
  - select: {kind: ConfigMap, name: sluice-manager-config}
    fieldPaths: ["data.[configuration.yaml]"]
    options: {delimiter: "\n", index: 100000}
