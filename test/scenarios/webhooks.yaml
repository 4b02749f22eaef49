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
