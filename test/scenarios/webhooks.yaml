# What the registered webhooks hold, stamp and refuse.
name: A plain Job is suspended at creation, and only Sluice may start it
webhooks: true
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, suspend: false, then: running}, {job: b, queue: q, suspend: false, then: waiting}]
- patch: {job: b, suspend: false, refused: [403, insufficient unused quota]}
- manager: restart
- patch: {job: a, queue: other, refused: [403, while the Job runs]}
---
name: A default queue catches the next Job, even while the manager is down
webhooks: true
steps:
- create: [{queue: default, cpu: 1}, {job: a, suspend: false, then: running}]
- manager: kill
- create: {job: b, suspend: false, refused: [500, failed calling webhook]}
---
name: A plain Job in a group is held at creation, and only Sluice may start it
webhooks: true
steps:
- create:
  - {job: a, group: deploy, suspend: false, then: started}
  - {job: b, group: deploy, suspend: false, then: {is: held, metadata: {annotations: {sluice.dev/held: 'true'}}}}
  - {job: counted, group: deploy, policy: Allow, suspend: false, then: {metadata: {generation: 1}}}
- patch: {job: b, suspend: false, refused: [403, 'spec.suspend: Sluice starts this Job', '"deploy"']}
- finish: [{job: a}, {job: counted}]
- expect: {job: b, is: started}
---
name: The creator and the arrival are stamped, and nobody can forge them
webhooks: true
objects: [{policy: per-user, spec: {group: $(user.name), limit: 1}}]
steps:
- create:
  - {job: a1, as: alice, suspend: false, then: {is: started, metadata: {annotations: {sluice.dev/user: alice}}}}
  - job: a2
    as: alice
    suspend: false
    annotations: {sluice.dev/user: bob, sluice.dev/arrival: early}
    then: {is: held, metadata: {annotations: {sluice.dev/user: alice, sluice.dev/arrival: {$lacks: early}}}}
  - {job: b1, as: bob, suspend: false, then: started}
  - {namespace: elsewhere}
  - {job: elsewhere/early, as: alice, annotations: {sluice.dev/user: bob}, then: {metadata: {annotations: {sluice.dev/user: alice}}}}
  - {job: elsewhere/unstamped}
- patch:
  - {job: a2, annotations: {sluice.dev/user: carol}, refused: [403, 'annotations[sluice.dev/user]: cannot be changed']}
  - {job: a2, annotations: {sluice.dev/user: null}, refused: [403, 'annotations[sluice.dev/user]: cannot be removed']}
  - {job: a2, annotations: {sluice.dev/arrival: '1'}, refused: [403, 'annotations[sluice.dev/arrival]: cannot be changed']}
  - {job: elsewhere/unstamped, annotations: {sluice.dev/user: bob}, refused: [403, cannot be added]}
  - {job: elsewhere/early, annotations: {sluice.dev/user: null, sluice.dev/arrival: null}}
---
name: Forbid refuses a job at creation, until its group has room
webhooks: true
steps:
- create:
  - {job: a, group: my-custom-group, policy: Forbid, limit: '2', suspend: false, then: started}
  - {job: b, group: my-custom-group, policy: Forbid, limit: '2', suspend: false, then: started}
  - job: c
    group: my-custom-group
    policy: Forbid
    limit: '2'
    refused: [403, 'Cannot start new Job, concurrency group "my-custom-group" has 2 active Jobs but concurrency policy is Forbid']
- finish: {job: a}
- expect: {job: a, is: finished}
- create: {job: c, group: my-custom-group, policy: Forbid, limit: '2', suspend: false, then: started}
---
name: Bad concurrency annotations and policies are refused with the position of the fault
webhooks: true
steps:
- create:
  - {job: a, group: 'x-$(metadata.name', refused: [403, 'annotations[sluice.dev/concurrency-group]: at character ']}
  - {job: a, group: g, limit: many, refused: [403, 'annotations[sluice.dev/concurrency-limit]: ']}
  - {job: a, group: g, policy: Enqeue, refused: [403, 'annotations[sluice.dev/concurrency-policy]: ']}
  - {policy: p, spec: {group: 'x-$(spec.params[name=a)'}, refused: [403, 'spec.group: at character ']}
  - {clusterPolicy: p, spec: {group: '$()'}, refused: [403, 'spec.group: at character ']}
  - {policy: p, spec: {group: fine}}
- patch: {policy: p, spec: {group: '$('}, refused: [403, 'spec.group: at character ']}
---
name: No edit of its annotations or labels takes a job out of its group
webhooks: true
objects: [{policy: deploys, spec: {selector: {matchLabels: {stage: deploy}}, group: deploys, limit: 0}}]
steps:
- create:
  - {job: annotated, group: g, limit: '0', suspend: false, then: held}
  - {job: selected, labels: {stage: deploy}, suspend: false, then: held}
- patch:
  - {job: annotated, group: other, refused: [403, 'concurrency-group]: cannot be changed']}
  - {job: annotated, limit: null, refused: [403, 'concurrency-limit]: cannot be removed']}
  - {job: annotated, policy: Allow, refused: [403, 'concurrency-policy]: cannot be added']}
  - {job: selected, labels: {stage: test}, refused: [403, would take the Job out of ConcurrencyPolicy deploys]}
  - {job: selected, annotations: {sluice.dev/held: null}, suspend: false, refused: [403, spec.suspend]}
  - {job: selected, labels: {other: label}}
- delete: {policy: deploys}
- expect: {job: selected, spec: {suspend: false}}
- patch: {job: selected, labels: {stage: test}}
---
name: An outage blocks only the kinds, namespaces and labels that policies select
webhooks: true
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
objects: [{namespace: ci}, {namespace: prod, labels: {tier: prod}}]
steps:
- create:
  - {policy: ci/runs, spec: {kinds: [PipelineRun], group: all}}
  - {policy: gone, spec: {group: all}}
  - {policy: kube-system/ignored, spec: {group: all}}
  - {clusterPolicy: deploys, spec: {namespaceSelector: {matchLabels: {tier: prod}}, selector: {matchLabels: {stage: deploy}}, group: all}}
- delete: {policy: gone}
- create: [{pipelineRun: ci/running, then: started}, {pipelineRun: ci/held, then: held}]
- manager: kill
- create:
  - {pipelineRun: ci/new, refused: &down [500, failed calling webhook]}
  - {job: prod/deploy, labels: {stage: deploy}, refused: *down}
  - {job: annotated, group: g, refused: *down}
  - {job: ci/other-kind}
  - {taskRun: prod/not-by-default, labels: {stage: deploy}}
  - {job: prod/other-label, labels: {stage: test}}
  - {job: other-namespace, labels: {stage: deploy}}
  - {job: kube-system/theirs, group: g}
  - {job: sluice-system/own, group: g}
  - {pod: ci/step, of: {pipelineRun: ci/running}}
  - {pod: prod/web, labels: {stage: deploy}}
  - {policy: ci/more, spec: {group: more}}
- patch:
  - {pipelineRun: ci/held, spec: {status: null}, refused: *down}
  - {pipelineRun: ci/held, spec: {status: Cancelled}}
  - {pipelineRun: ci/running, labels: {tekton.dev/pipeline: p}}
---
name: A Tekton run is held as pending, also when its user stops pausing it
webhooks: true
config: {integrations: {frameworks: [tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create:
  - {pipelineRun: first, group: g, then: {is: started, spec: {status: null}}}
  - {taskRun: child, of: {pipelineRun: first}, then: {metadata: {generation: 1}, spec: {status: null}}}
  - {taskRun: second, group: g, then: {is: held, spec: {status: TaskRunPending}}}
  - {pipelineRun: paused, group: g, spec: {status: PipelineRunPending}, then: {metadata: {annotations: {sluice.dev/held: null}}}}
  - {pipelineRun: revived, group: none, limit: '0', spec: {status: Cancelled}}
- patch:
  - {pipelineRun: revived, spec: {status: null}, then: {spec: {status: PipelineRunPending}}}
  - {taskRun: second, spec: {status: null}, refused: [403, 'spec.status: Sluice starts this TaskRun', '"g"']}
  - {taskRun: second, spec: {status: null}, annotations: {sluice.dev/held: null}, refused: [403, spec.status]}
  - pipelineRun: paused
    spec: {status: null}
    then: {is: held, spec: {status: PipelineRunPending}, metadata: {annotations: {sluice.dev/held: 'true'}}}
- finish: [{taskRun: child}, {pipelineRun: first}]
- expect: {taskRun: second, is: started}
- finish: {taskRun: second}
- expect: {pipelineRun: paused, is: started}
---
name: Tekton may add a Pipeline's labels and annotations to a run that has started
webhooks: true
config: {integrations: {frameworks: [tekton.dev/pipelinerun, tekton.dev/taskrun]}}
objects: [{policy: p, spec: {selector: {matchExpressions: [{key: tekton.dev/pipeline, operator: DoesNotExist}]}, group: p}}]
steps:
- create: [{pipelineRun: r, group: g, then: started}, {pipelineRun: pending, then: held}]
- patch: {pipelineRun: pending, labels: {tekton.dev/pipeline: pending}}
- patch: {pipelineRun: r, labels: {tekton.dev/pipeline: build}, limit: '5', annotations: {sluice.dev/affinity: '{}'}}
- patch: {pipelineRun: r, group: null, refused: [403, cannot be removed]}
---
name: A policy can select runs by the Pipeline or Task that they name
webhooks: true
config: {integrations: {frameworks: [tekton.dev/pipelinerun, tekton.dev/taskrun]}}
objects:
- {policy: pipelines, spec: {selector: {matchLabels: {tekton.dev/pipeline: deploy}}, group: p, limit: 0}}
- {policy: tasks, spec: {kinds: [TaskRun], selector: {matchLabels: {tekton.dev/task: push}}, group: t, limit: 0}}
steps:
- create:
  - {pipelineRun: deploy, spec: {pipelineRef: {name: deploy}}, then: held}
  - {taskRun: push, spec: {taskRef: {name: push}}, then: held}
  - {pipelineRun: build, spec: {pipelineRef: {name: build}}, then: {metadata: {generation: 1}, spec: {status: null}}}
---
name: A queue label on a kind that is not enabled gets a warning that names it
webhooks: true
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}
objects: [{queue: q, cpu: 1}]
steps:
- create:
  - {pod: p, queue: q, warned: ['Pod default/p is not queued, and runs without quota', 'Pod (v1) is not enabled']}
  - {widget: w, queue: q, spec: {template: {spec: {containers: []}}}, warned: ['Widget default/w is not queued']}
  - {pipelineRun: r, queue: q, spec: {pipelineRef: {name: p}}, warned: ['PipelineRun default/r is not queued', through their pods]}
  - {widget: no-template, queue: q, spec: {size: 1}, warned: ['Widget default/no-template is not queued']}
  - {limitRange: no-pods, labels: {kueue.x-k8s.io/queue-name: q}, spec: {limits: []}, warned: []}
  - {job: j, queue: q, warned: [], then: running}
  - {pod: of-the-job, of: j, queue: q, warned: []}
  - {pod: later}
- patch: {pod: later, queue: q, warned: ['Pod default/later is not queued']}
- manager: kill
- create: {pod: in-an-outage, queue: q}
---
name: A job of a described kind is held and guarded by its own switch, and its children are left alone
webhooks: true
config: {integrations: {frameworks: [batch/job, jobset.x-k8s.io/jobset, kubeflow.org/mpijob]}}
objects:
- {queue: default, cpu: 1}
- {namespace: ci}
- {placement: all, spec: {tolerations: [{key: ci}]}}
steps:
- create:
  - jobSet: set
    spec: {replicatedJobs: [{name: a, template: {spec: {template: &pod {spec: {containers: [{name: main, image: app, resources: {requests: {cpu: 1}}}]}}}}}]}
    then: {is: running, metadata: {labels: {kueue.x-k8s.io/queue-name: default}}}
  - job: child
    of: {jobSet: set}
    suspend: false
    then: {metadata: {generation: 1, labels: {kueue.x-k8s.io/queue-name: null}}, spec: {suspend: false}, pod: {tolerations: null}}
  - {mpiJob: queued, spec: &mpi {mpiReplicaSpecs: {Launcher: {template: *pod}}}, then: waiting}
  - {mpiJob: ci/grouped, group: g, limit: '0', spec: *mpi, then: {is: held, spec: {runPolicy: {suspend: true}}}}
  - {mpiJob: bad, labels: {kueue.x-k8s.io/max-exec-time-seconds: soon}, spec: *mpi, refused: [403, 'max-exec-time-seconds]']}
- patch:
  - {mpiJob: queued, spec: {runPolicy: {suspend: false}}, refused: [403, 'spec.runPolicy.suspend: Sluice starts this MPIJob']}
  - {mpiJob: ci/grouped, spec: {runPolicy: {suspend: false}}, refused: [403, '"g"']}
  - {jobSet: set, queue: other, refused: [403, cannot be changed while the JobSet runs]}
  - mpiJob: queued
    spec: {mpiReplicaSpecs: {Launcher: null}}
    refused: [403, must stay readable]
  - {job: child, suspend: true}
  - {job: child, suspend: false}
---
name: Where pods are queued, an outage blocks only those that would wait
webhooks: true
config: {integrations: {frameworks: [batch/job, pod, deployment]}}
objects: [{queue: default, cpu: 1}, {namespace: web}]
steps:
- create: [{job: j, then: running}, {pod: gated, then: {spec: {schedulingGates: [{name: kueue.x-k8s.io/admission}]}}}]
- manager: kill
- create:
  - {pod: caught, refused: &down [500, failed calling webhook]}
  - {pod: web/labelled, queue: q, refused: *down}
  - {pod: imitation, of: j, refused: *down}
  - {pod: of-the-job, of: j, as: 'system:serviceaccount:kube-system:job-controller'}
  - {pod: web/unrelated}
  - {pod: kube-system/labelled, queue: q}
- patch:
  - {pod: gated, spec: {schedulingGates: null}, refused: *down}
  - {pod: gated, labels: {any: label}, metadata: {finalizers: null}}
  - {pod: web/unrelated, labels: {any: label}}
---
name: A RunnerJob is stamped, and its annotations are checked
webhooks: true
steps:
- create:
  - runnerJob: r
    as: alice
    annotations: {sluice.dev/user: bob}
    spec: &script {runnerGroup: none, script: 'true'}
    then: {metadata: {annotations: {sluice.dev/user: alice}}}
  - {runnerJob: bad, annotations: {sluice.dev/concurrency-limit: many}, spec: *script, refused: [403, 'concurrency-limit]']}
