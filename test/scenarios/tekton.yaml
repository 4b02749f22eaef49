# PipelineRuns and TaskRuns in concurrency groups.
name: PipelineRuns are held as pending at creation, and released in turn
webhooks: true
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
objects:
- policy: per-pipeline
  spec: {kinds: [PipelineRun], group: $(metadata.namespace)-$(spec.pipelineRef.name), limit: 2}
steps:
- create:
  - {pipelineRun: a, spec: {pipelineRef: {name: build}}, then: started}
  - {pipelineRun: b, spec: {pipelineRef: {name: build}}, then: started}
  - {pipelineRun: c, spec: {pipelineRef: {name: build}}, then: {is: held, why: [default-build]}}
  - {pipelineRun: d, spec: {pipelineRef: {name: build}}, then: held}
  - {pipelineRun: other, spec: {pipelineRef: {name: test}}, then: started}
- finish: {pipelineRun: b}
- expect:
  - {pipelineRun: c, is: started, spec: {status: null}, metadata: {annotations: {sluice.dev/held: null}}}
  - {pipelineRun: d, is: held, spec: {status: PipelineRunPending}}
---
name: A run that its user made pending is not started, and takes its turn once they let it go
webhooks: true
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create:
  - {pipelineRun: paused, group: g, spec: {status: PipelineRunPending}}
  - {pipelineRun: a, group: g, then: started}
- expect: [{pipelineRun: paused, spec: {status: PipelineRunPending}}, {workloadOf: paused, absent: true}]
- patch: {pipelineRun: paused, spec: {status: null}, then: held}
- finish: {pipelineRun: a}
- expect: {pipelineRun: paused, is: started}
---
name: A paused run that the webhook has seen also obeys a policy made during its pause
webhooks: true
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}
steps:
- create:
  - {policy: counter, spec: {group: all, policy: Allow}}
  - {pipelineRun: paused, spec: {status: PipelineRunPending}}
  - {policy: p, spec: {group: g}}
  - {pipelineRun: a, then: started}
- patch: {pipelineRun: paused, spec: {status: null}, then: held}
---
name: A pending run without Sluice's mark is left alone
config: {integrations: {frameworks: [tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create:
  - {taskRun: paused, group: g, spec: {status: TaskRunPending}}
  - {taskRun: a, group: g, held: true, then: started}
- expect: [{taskRun: paused, spec: {status: TaskRunPending}}, {workloadOf: paused, absent: true}]
---
name: With no group named, a PipelineRun's group is its Pipeline
config: {integrations: {frameworks: [tekton.dev/pipelinerun]}}
objects: [{pipeline: build}, {pipeline: test}, {policy: one-each, spec: {kinds: [PipelineRun]}}]
steps:
- create:
  - {pipelineRun: a, held: true, spec: {pipelineRef: {name: build}}, then: started}
  - {pipelineRun: b, held: true, spec: {pipelineRef: {name: build}}, then: {is: held, why: [build]}}
  - {pipelineRun: c, held: true, spec: {pipelineRef: {name: test}}, then: started}
---
name: A group is named by a run's parameter, and Jobs and runs share it
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun]}}
steps:
- create:
  - {job: by-hand, group: prod, then: started}
  - pipelineRun: a
    held: true
    group: $(spec.params[name=target].value)
    spec: {params: [{name: branch, value: main}, {name: target, value: prod}]}
    then: {is: held, why: ['"prod"']}
- finish: {job: by-hand}
- expect: {pipelineRun: a, is: started}
---
name: A TaskRun policy limits TaskRuns that run alone and inside a PipelineRun
config: {integrations: {frameworks: [tekton.dev/pipelinerun, tekton.dev/taskrun]}}
objects: [{policy: builds, spec: {kinds: [TaskRun], group: $(spec.taskRef.name)}}]
steps:
- create:
  - {pipelineRun: p}
  - {taskRun: alone, held: true, spec: {taskRef: {name: build}}, then: started}
  - {taskRun: inside, of: {pipelineRun: p}, held: true, spec: {taskRef: {name: build}}, then: held}
- finish: {taskRun: alone}
- expect: [{taskRun: inside, is: started}, {workloadOf: p, absent: true}]
---
name: A PipelineRun's children never wait on its slot
webhooks: true
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
objects:
- policy: deploys
  spec: {kinds: [PipelineRun, TaskRun], selector: {matchLabels: {stage: deploy}}, group: deploys}
steps:
- create:
  - {pipelineRun: p, group: g, labels: {stage: deploy}, then: started}
  - {pipelineRun: next, group: g, labels: {stage: deploy}, then: held}
  - {taskRun: first, of: {pipelineRun: p}, then: {spec: {status: null}}}
  - {taskRun: second, of: {pipelineRun: p}, then: {spec: {status: null}}}
  - {pipelineRun: nested, of: {pipelineRun: p}, then: {spec: {status: null}}}
  - {taskRun: deep, of: {pipelineRun: nested}, then: {spec: {status: null}}}
- expect: {pipelineRun: next, is: held}
---
name: Children that inherit Forbid or Replace neither are refused nor cancel their parent
webhooks: true
config: {integrations: {frameworks: [batch/job, tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create:
  - {pipelineRun: p, group: g, policy: Forbid, then: started}
  - {taskRun: of-p, of: {pipelineRun: p}, then: {spec: {status: null}}}
  - {pipelineRun: q, group: h, policy: Replace, then: started}
  - {taskRun: of-q, of: {pipelineRun: q}, then: {spec: {status: null}}}
  - {pipelineRun: r, group: g, policy: Forbid, refused: [403, Cannot start new PipelineRun, concurrency policy is Forbid]}
- expect: {pipelineRun: q, is: started}
---
name: A replaced run is cancelled, and keeps its slot until its pods have stopped
config: {integrations: {frameworks: [tekton.dev/pipelinerun, tekton.dev/taskrun]}}
steps:
- create:
  - {pipelineRun: old, held: true, group: preview, policy: Replace, then: started}
  - {taskRun: step, of: {pipelineRun: old}}
  - {pod: step-pod, of: {taskRun: step}, phase: Running}
  - {pipelineRun: new, held: true, group: preview, policy: Replace}
- expect:
  - pipelineRun: old
    spec: {status: Cancelled}
    metadata: {annotations: {sluice.dev/cancelled: {$contains: preview}}}
    event: [Replaced, preview, new]
- fail: [{taskRun: step}, {pipelineRun: old}]
- manager: restart
- create: {pipelineRun: elsewhere, held: true, group: other, then: started}
- expect: [{pipelineRun: new, is: held}, {pipelineRun: old, conditions: {Finished: null}}]
- patch: {pod: step-pod, phase: Failed}
- expect: [{pipelineRun: new, is: started}, {pipelineRun: old, is: finished}]
---
name: KeepLatest cancels a pending TaskRun, and says why in its status message
config: {integrations: {frameworks: [tekton.dev/taskrun]}}
steps:
- create:
  - {taskRun: a, held: true, group: g, policy: KeepLatest, then: started}
  - {taskRun: b, held: true, group: g, policy: KeepLatest, then: held}
  - {taskRun: c, held: true, group: g, policy: KeepLatest, then: held}
- expect:
  - {taskRun: b, spec: {status: TaskRunCancelled, statusMessage: {$contains: TaskRun c}}}
  - {taskRun: a, is: started}
- finish: {taskRun: a}
- expect: {taskRun: c, is: started}
---
name: A run of lower priority is cancelled, not requeued
config: {integrations: {frameworks: [tekton.dev/pipelinerun]}}
objects: [{policy: p, spec: {group: g, preemption: LowerPriority}}]
steps:
- create:
  - {pipelineRun: nightly, held: true, priority: low, then: started}
  - {pipelineRun: hotfix, held: true, priority: high}
- expect: [{pipelineRun: nightly, spec: {status: Cancelled}}, {pipelineRun: hotfix, is: held}]
- fail: {pipelineRun: nightly}
- expect: {pipelineRun: hotfix, is: started}
---
name: A run that started without being held is counted, and not stopped
config: {integrations: {frameworks: [tekton.dev/pipelinerun]}}
steps:
- create:
  - {pipelineRun: a, group: g, then: started}
  - {pipelineRun: b, group: g, then: started}
  - {pipelineRun: c, held: true, group: g, then: held}
- finish: {pipelineRun: a, then: finished}
- expect: {pipelineRun: c, is: held}
- finish: {pipelineRun: b}
- expect: {pipelineRun: c, is: started}
---
name: A waiting run that its user cancels is never started, and holds nobody up
config: {integrations: {frameworks: [tekton.dev/pipelinerun]}}
steps:
- create:
  - {pipelineRun: a, held: true, group: g, then: started}
  - {pipelineRun: b, held: true, group: g, then: held}
  - {pipelineRun: c, held: true, group: g, then: held}
- patch: {pipelineRun: b, spec: {status: Cancelled}}
- finish: {pipelineRun: a}
- fail: {pipelineRun: b}
- expect: [{pipelineRun: c, is: started}, {pipelineRun: b, is: finished, spec: {status: Cancelled}}]
---
name: A deleted run keeps its slot until its pods have stopped
config: {integrations: {frameworks: [tekton.dev/taskrun]}}
steps:
- create:
  - {taskRun: a, held: true, group: g, then: started}
  - {pod: a-pod, of: {taskRun: a}, phase: Running}
  - {taskRun: b, held: true, group: g, then: held}
- delete: {taskRun: a}
- create: {taskRun: elsewhere, held: true, group: other, then: started}
- expect: {taskRun: b, is: held}
- delete: {pod: a-pod}
- expect: {taskRun: b, is: started}
---
name: A run's queue label is for its pods, and the run itself takes no quota
config: {integrations: {frameworks: [tekton.dev/pipelinerun]}}
objects: [{queue: q, cpu: 0}]
steps:
- create:
  - {pipelineRun: plain, queue: q}
  - {pipelineRun: grouped, queue: q, held: true, group: g, then: started}
- expect: [{workloadOf: plain, absent: true}, {workloadOf: grouped, spec: {queueName: null}}]
---
name: A run's slot waits for pods that carry only its name, but not for an affinity assistant or a namesake's
config: {integrations: {frameworks: [tekton.dev/pipelinerun]}}
steps:
- create:
  - {pipelineRun: a, held: true, group: g, then: started}
  - {pod: step, labels: {tekton.dev/pipelineRun: a}, phase: Running}
  - {pod: assistant, labels: {tekton.dev/pipelineRun: a, app.kubernetes.io/component: affinity-assistant}, phase: Running}
  - {pod: namesake, labels: {tekton.dev/pipelineRun: a, tekton.dev/pipelineRunUID: another}, phase: Running}
  - {pipelineRun: b, held: true, group: g, then: held}
- fail: {pipelineRun: a}
- create: {pipelineRun: elsewhere, held: true, group: other, then: started}
- expect: {pipelineRun: b, is: held}
- delete: {pod: step}
- expect: {pipelineRun: b, is: started}
---
name: A run that was cancelled before it began takes no slot
config: {integrations: {frameworks: [tekton.dev/pipelinerun]}}
steps:
- create:
  - {pipelineRun: cancelled, group: g, spec: {status: Cancelled}}
  - {pipelineRun: a, held: true, group: g, then: started}
- expect: {workloadOf: cancelled, absent: true}
