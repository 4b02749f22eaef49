# Borrowing and lending, in cohorts and in trees of them.
name: Queues borrow within a cohort that is only named, and not outside it
objects:
- {queue: a, cohort: all, cpu: 1}
- {queue: b, cohort: all, cpu: 2}
- {queue: alone, cpu: 9}
steps:
- create: [{job: one, queue: a, cpu: 3, then: running}, {job: two, queue: b, then: waiting}]
- expect: {queue: a, usage: {cpu: 3}, borrowed: {cpu: 2}}
- finish: {job: one}
- expect: {job: two, is: running}
---
name: A queue borrows only flavors that it lists
objects: [{flavor: spare}, {queue: a, cohort: all, cpu: 1}, {queue: b, cohort: all, quota: {spare: {cpu: 9}}}]
steps:
- create: {job: one, queue: a, cpu: 2, then: waiting}
---
name: borrowingLimit caps what a queue takes beyond its nominal quota
objects: [{queue: a, cohort: all, cpu: {nominalQuota: 1, borrowingLimit: 2}}, {queue: b, cohort: all, cpu: 9}]
steps:
- create: [{job: one, queue: a, cpu: 3, then: running}, {job: two, queue: a, then: waiting}]
- patch: {queue: a, cpu: {nominalQuota: 1, borrowingLimit: 3}}
- expect: {job: two, is: running}
---
name: lendingLimit keeps the rest of a queue's quota for itself
objects: [{queue: a, cohort: all, cpu: 0}, {queue: b, cohort: all, cpu: {nominalQuota: 4, lendingLimit: 1}}]
steps:
- create:
  - {job: one, queue: a, then: running}
  - {job: two, queue: a, then: waiting}
  - {job: own, queue: b, cpu: 3, then: running}
---
name: A Cohort object adds quota of its own
objects: [{queue: a, cohort: all, cpu: 1}]
steps:
- create: {job: one, queue: a, cpu: 3, then: waiting}
- create: {cohort: all, cpu: 2}
- expect: {job: one, is: running}
---
name: Queues borrow across a tree, within each cohort's borrowingLimit
objects:
- {cohort: left, parent: root, cpu: {nominalQuota: 0, borrowingLimit: 2}}
- {cohort: right, parent: root}
- {queue: a, cohort: left, cpu: 1}
- {queue: b, cohort: left, cpu: 0}
- {queue: c, cohort: right, cpu: 9}
steps:
- create: [{job: one, queue: a, cpu: 3, then: running}, {job: two, queue: b, then: waiting}]
- finish: {job: one}
- expect: {job: two, is: running}
---
name: A cohort's lendingLimit keeps the rest of its quota for its own queues
objects:
- {cohort: left, parent: root}
- {cohort: right, parent: root, cpu: {nominalQuota: 4, lendingLimit: 1}}
- {queue: outside, cohort: left, cpu: 0}
- {queue: inside, cohort: right, cpu: 0}
steps:
- create:
  - {job: one, queue: outside, then: running}
  - {job: two, queue: outside, then: waiting}
  - {job: own, queue: inside, cpu: 3, then: running}
---
name: A queue or cohort that moves takes its quota and usage along
objects: [{queue: a, cohort: left, cpu: 1}, {queue: b, cohort: right, cpu: 3}, {cohort: left}]
steps:
- create:
  - {job: own, queue: b, then: running}
  - {job: one, queue: a, cpu: 3, then: waiting}
- patch: {cohort: left, parent: right}
- expect: {job: one, is: running}
- create: {job: two, queue: b, then: waiting}
- patch: {queue: a, cohort: elsewhere}
- expect: [{job: two, is: running}, {job: one, is: running}]
---
name: A lowered quota evicts nothing, and admits nothing until usage is under it
objects: [{queue: q, cpu: 3}]
steps:
- create: [{job: a, queue: q, then: running}, {job: b, queue: q, then: running}]
- patch: {queue: q, cpu: 1, then: {status: {conditions: {$contains: {type: Active, observedGeneration: 2}}}}}
- create: {job: c, queue: q, then: waiting}
- expect: [{job: a, is: running}, {job: b, is: running}]
- finish: {job: a}
- expect: [{queue: q, usage: {cpu: 1}}, {job: c, is: waiting}]
- finish: {job: b}
- expect: {job: c, is: running}
---
name: A deleted Cohort takes its quota away, and evicts nothing
objects: [{cohort: all, cpu: 2}, {queue: q, cohort: all, cpu: 0}]
steps:
- create: [{job: a, queue: q, cpu: 2, then: running}, {job: b, queue: q, then: waiting}]
- manager: kill
- delete: {cohort: all}
- manager: start
- expect: {job: a, is: running}
- finish: {job: a}
- expect: [{queue: q, usage: {cpu: 0}}, {job: b, is: waiting}]
---
name: A cycle of cohorts freezes the queues below it until it is broken
objects: [{cohort: left, parent: right}, {cohort: right}, {queue: q, cohort: left, cpu: 2}]
steps:
- create: {job: a, queue: q, then: running}
- patch: {cohort: right, parent: left}
- expect: {queue: q, status: {state: Frozen}, conditions: {Active: [false, CohortCycle, left]}}
- create: {job: b, queue: q, then: waiting}
- patch: {cohort: right, parent: null}
- expect: [{job: a, is: running}, {job: b, is: running}, {queue: q, status: {state: Active}}]
