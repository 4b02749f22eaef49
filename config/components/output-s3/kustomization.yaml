# Keeps the logs and artifacts of RunnerJobs in the bucket that settings.yaml names. Make the Secret
# sluice-output-s3 with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- settings.yaml
patches:
- target: {kind: Deployment, name: sluice-controller-manager}
  patch: |
    - op: add
      path: /spec/template/spec/volumes/-
      value: {name: output, emptyDir: {}}
    - op: add
      path: /spec/template/spec/containers/0/volumeMounts/-
      value: {name: output, mountPath: /var/lib/sluice}
    - op: add
      path: /spec/template/spec/containers/0/envFrom
      value: [{secretRef: {name: sluice-output-s3}}]
# Adds the section in settings.yaml to the end of the manager's Configuration.
replacements:
- source: {kind: ConfigMap, name: sluice-output-settings, fieldPath: data.section}
  targets:
  - select: {kind: ConfigMap, name: sluice-manager-config}
    fieldPaths: ["data.[configuration.yaml]"]
    options: {delimiter: "\n", index: 100000}
