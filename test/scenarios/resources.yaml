# What a pod is charged.
name: Resources with an excluded prefix need no quota
config: {resources: {excludeResourcePrefixes: [example.com/]}}
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, requests: {cpu: 1, example.com/fuse: 1}, then: running}
- expect: {job: a, flavor: {$exactly: {cpu: default}}}
---
name: Transformations replace or add to what a pod asks for
config:
  resources:
    transformations:
    - {input: example.com/slice, strategy: Replace, outputs: {example.com/credits: 5}}
    - {input: cpu, strategy: Retain, outputs: {example.com/credits: 1}}
objects: [{queue: q, quota: {default: {cpu: 9, example.com/credits: 24}}}]
steps:
- create:
  - {job: a, queue: q, pods: 2, requests: {cpu: 2, example.com/slice: 2}, then: running}
  - {job: b, queue: q, then: {is: waiting, why: example.com/credits}}
- expect: {queue: q, usage: {cpu: 4, default/example.com/credits: 24}}
---
name: A LimitRange gives a container its default request, and a change to it is followed
objects:
- {limitRange: usual, spec: {limits: [{type: Container, defaultRequest: {cpu: 3}}]}}
- {queue: q, cpu: 2}
steps:
- create: {job: a, queue: q, requests: {}, then: {is: waiting, why: cpu}}
- patch: {limitRange: usual, spec: {limits: [{type: Container, defaultRequest: {cpu: 2}}]}}
- expect: [{job: a, is: running}, {queue: q, usage: {cpu: 2}}]
---
name: A Job that its namespace's LimitRange forbids waits, and says so
objects: [{limitRange: usual, spec: {limits: [{type: Container, min: {cpu: 4}}]}}, {queue: q, cpu: 9}]
steps:
- create: {job: a, queue: q, cpu: 3, then: {is: waiting, why: LimitRange}}
- delete: {limitRange: usual}
- expect: {job: a, is: running}
---
name: A RuntimeClass's overhead is charged for each pod
objects: [{runtimeClass: vm, overhead: {cpu: 250m}}, {queue: q, cpu: 9}]
steps:
- create: {job: a, queue: q, pods: 2, pod: {runtimeClassName: vm}, then: running}
- expect: {queue: q, usage: {cpu: 2500m}}
