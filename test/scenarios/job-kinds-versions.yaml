# What the controllers of other projects, and of other versions of Kubernetes, need of Sluice.
name: A RayService gets both of its switches, since KubeRay 1.6 heeds one and 1.7 the other
config: {integrations: {frameworks: [ray.io/rayservice]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
    rayService: a
    queue: q
    spec:
      suspend: true
      rayClusterConfig: {suspend: true, headGroupSpec: {template: {spec: {containers: [{name: main, image: app}]}}}}
    then: {is: running, spec: {suspend: false, rayClusterConfig: {suspend: false}}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {rayService: a, is: queued, spec: {suspend: true, rayClusterConfig: {suspend: true}}}
---
name: An MPIJob's workers are told to end with it, unless its author says otherwise
config: {integrations: {frameworks: [kubeflow.org/mpijob]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - mpiJob: silent
    queue: q
    spec:
      runPolicy: {suspend: true}
      mpiReplicaSpecs: &roles {Launcher: {template: {spec: {containers: [{name: main, image: app}]}}}}
    then: {is: running, spec: {runPolicy: {cleanPodPolicy: Running}}}
  - mpiJob: decided
    queue: q
    spec: {runPolicy: {suspend: true, cleanPodPolicy: None}, mpiReplicaSpecs: *roles}
    then: {is: running, spec: {runPolicy: {cleanPodPolicy: None}}}
---
name: A Job's template is left alone while it has active pods, which Kubernetes 1.36 requires
objects: [{queue: q, cpu: 1}]
steps:
- create: {job: a, queue: q, then: running}
- patch: {job: a, status: {active: 1}}
- patch: {queue: q, stop: HoldAndDrain}
- expect: {job: a, is: stopping, spec: {suspend: true}}
- expect: {job: a, spec: {template: {metadata: {labels: {kueue.x-k8s.io/podset: main}}}}}
- patch: {job: a, status: {active: 0}, then: {is: queued, restored: true}}
---
name: The webhook sets both switches of a RayService, and quotes the fractions that its CRD would refuse
webhooks: true
config: {integrations: {frameworks: [ray.io/rayservice]}}
objects: [{queue: q, cpu: 1, stop: Hold}]
steps:
- create:
    rayService: a
    queue: q
    spec:
      rayClusterConfig:
        suspend: true
        headGroupSpec: {template: {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 0.5}}}]}}}
    then:
      spec: {suspend: true, rayClusterConfig: {headGroupSpec: {template: {spec: {containers: [{resources: {requests: {cpu: "0.5"}}}]}}}}}
