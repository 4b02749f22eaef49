# What must hold while one watch is behind the others.
name: Quota is not freed because a pod has yet to be seen
only: memory
objects: [{queue: q, cpu: 1}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, then: waiting}]
- stall: Pod
- create: {pod: a-0, of: a, phase: Running}
- delete: {job: a}
- wait: 1m
- expect: {job: b, is: waiting}
- delete: {pod: a-0}
- resume: Pod
- expect: {job: b, is: running}
---
name: A Job gets one Workload, and is not stopped, while its Workload has yet to be seen
only: memory
objects: [{queue: q, cpu: 1}]
steps:
- stall: Workload
- create: [{job: a, queue: q, then: running}, {job: b, queue: q}]
- remember: {job: a}
- wait: 1m
- resume: Workload
- expect: [{job: a, is: running}, {job: b, is: waiting}]
- unchanged: {job: a}
