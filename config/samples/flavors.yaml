# Two varieties of node. Work admitted to a flavor gets its nodeLabels as a node selector.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: fast
spec:
  nodeLabels:
    example.com/cpu: fast
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: slow
spec:
  nodeLabels:
    example.com/cpu: slow
