apiVersion: v2
name: sluice
description: A cluster queue manager for Kubernetes, with Kueue's API
type: application
# `make dist` stamps the release's version on the packaged chart.
version: 0.0.0
kubeVersion: ">=1.31.0-0"
