# Only kustomize reads this; it is not applied.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice-output-settings
  annotations: {config.kubernetes.io/local-config: "true"}
data:
  section: |
    runners:
      output:
        directory: /var/lib/sluice
        s3:
          endpoint: https://s3.example.com
          region: us-east-1
          bucket: sluice-output
          prefix: sluice
