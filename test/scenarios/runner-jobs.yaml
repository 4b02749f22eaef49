# The life of a RunnerJob.
name: A job runs on a warm pod, which is then replaced
only: memory
steps:
- create: {runnerGroup: ci, then: {status: {readyPods: 1}}}
- create: {runnerJob: a, then: {status: {phase: Running, pod: {$contains: ci-}, finishedAt: null}}}
- expect: {runnerGroup: ci, status: {readyPods: 0, busyPods: 1}}
- runners: {end: a}
- expect:
    runnerJob: a
    status:
      phase: Succeeded
      exitCode: 0
      queuedAt: {$contains: T}
      startedAt: {$contains: T}
      finishedAt: {$contains: T}
      output: {state: Stored}
- runners: {made: 2, pods: 1}
---
name: With reusePods one pod runs job after job, and a failure shows its exit code
only: memory
steps:
- create: [{runnerGroup: ci, reuse: true}, {runnerJob: a}, {runnerJob: b}]
- runners: {end: a, code: 3}
- expect: {runnerJob: a, status: {phase: Failed, reason: Error, exitCode: 3}}
- runners: {running: [b], made: 1}
---
name: Jobs run by priority and then in order, also across a restart
only: memory
steps:
- create:
  - {runnerGroup: ci, pods: 0}
  - {runnerJob: z}
  - {runnerJob: w, priority: mid}
  - {runnerJob: x}
  - {runnerJob: v, priority: high}
  - {runnerJob: u, priority: mid}
- expect: [{runnerGroup: ci, status: {queuedJobs: 5}}, {runnerJob: z, status: {phase: Queued, reason: WaitingForRunner}}]
- patch: {runnerJob: z, labels: {touched: later}}
- manager: restart
- patch: {runnerGroup: ci, pods: 1}
- runners: {end: v}
- runners: {end: w}
- runners: {end: u}
- runners: {end: z}
- runners: {started: [v, w, u, z, x]}
---
name: A job that cannot be queued says why, and holds up no other
only: memory
steps:
- create: {runnerJob: a, priority: later, then: {status: {reason: Invalid, message: {$contains: later}}}}
- create: {runnerJob: b, queue: q, then: {status: {reason: Invalid, message: {$contains: spec.queueName}}}}
- create: {runnerJob: c, then: {status: {reason: RunnerGroupNotFound}}}
- create: {runnerGroup: ci, pods: 3}
- runners: {running: [c]}
- create: {priority: later, value: 1}
- runners: {running: [a, c]}
---
name: A job outside its group's namespace fails
objects: [{namespace: other}]
steps:
- create: {runnerGroup: ci, pods: 0}
- create: {runnerJob: other/a, then: {status: {phase: Failed, reason: WrongNamespace, pod: null}}}
---
name: The shorter of the two timeouts applies, and time in the queue does not count
only: memory
steps:
- create:
  - {runnerGroup: ci, spec: {jobTimeout: 10m}}
  - {runnerJob: a, spec: {timeout: 1w}}
  - {runnerJob: b, spec: {timeout: 90s}}
- runners: {running: [a]}
- wait: 590s
- runners: {running: [a]}
- wait: 80s
- runners: {running: [b]}
- wait: 20s
- expect:
  - {runnerJob: a, status: {phase: Failed, reason: TimedOut}}
  - {runnerJob: b, status: {phase: Failed, reason: TimedOut}}
---
name: The longest jobTimeout does not overflow, and 0 is no limit
only: memory
steps:
- create: [{runnerGroup: ci, pods: 2, spec: {jobTimeout: 4294967295w}}, {runnerJob: a}]
- runners: {running: [a]}
- patch: {runnerGroup: ci, spec: {jobTimeout: 0m}}
- create: {runnerJob: b}
- wait: 1000h
- runners: {running: [a, b]}
---
name: A queued job can be cancelled, and is deleted after its time to live
steps:
- create: [{runnerGroup: ci, pods: 0}, {runnerJob: a, then: {status: {phase: Queued}}}]
- patch: {runnerJob: a, spec: {cancel: true}, then: {status: {phase: Canceled, pod: null, startedAt: null}}}
- patch: {runnerJob: a, spec: {ttlSecondsAfterFinished: 0}, then: {absent: true}}
---
name: A running job is cancelled once it has stopped
only: memory
steps:
- create: [{runnerGroup: ci, reuse: true}, {runnerJob: a}]
- runners: {running: [a], stopping: slow}
- patch: {runnerJob: a, spec: {cancel: true}, then: {status: {phase: Running}}}
- runners: {stopping: prompt}
- expect: {runnerJob: a, status: {phase: Canceled, reason: Canceled, exitCode: 143}}
- runners: {made: 1, pods: 1}
---
name: The time to live runs from the end, and takes the output along
only: memory
steps:
- create: [{runnerGroup: ci}, {runnerJob: a, spec: {ttlSecondsAfterFinished: 60}}]
- wait: 2m
- runners: {end: a}
- wait: 50s
- expect: {runnerJob: a, status: {phase: Succeeded}}
- wait: 10s
- expect: {runnerJob: a, absent: true}
- runners: {forgotten: 1}
---
name: A job whose pod is deleted or dies is lost, and is not run again
only: memory
steps:
- create: [{runnerGroup: ci, reuse: true}, {runnerJob: a}, {runnerJob: b}, {runnerJob: c}]
- runners: {kill: a}
- runners: {crash: b}
- runners: {started: [a, b, c]}
- expect:
  - {runnerJob: a, status: {phase: Failed, reason: RunnerLost, exitCode: null, message: {$contains: was deleted}}}
  - {runnerJob: b, status: {phase: Failed, reason: RunnerLost, message: {$contains: OOMKilled}}}
---
name: A new leader re-attaches to running jobs, and learns what happened meanwhile
only: memory
steps:
- create: [{runnerGroup: ci, pods: 4}, {runnerJob: runs}, {runnerJob: ends}, {runnerJob: dies}, {runnerJob: stops}]
- runners: {running: [dies, ends, runs, stops]}
- manager: kill
- runners: {end: ends, code: 7}
- runners: {kill: dies}
- patch: {runnerJob: stops, spec: {cancel: true}}
- manager: start
- expect:
  - {runnerJob: runs, status: {phase: Running}}
  - {runnerJob: ends, status: {phase: Failed, exitCode: 7}}
  - {runnerJob: dies, status: {phase: Failed, reason: RunnerLost}}
  - {runnerJob: stops, status: {phase: Canceled}}
- runners: {end: runs}
- expect: {runnerJob: runs, status: {phase: Succeeded}}
- runners: {running: []}
---
name: Deleting a running job stops it before its pod takes another
only: memory
steps:
- create: [{runnerGroup: ci, reuse: true}, {runnerJob: a}, {runnerJob: b}]
- runners: {running: [a], stopping: slow}
- delete: {runnerJob: a}
- runners: {running: [a], stopping: prompt}
- runners: {running: [b], made: 1}
---
name: A pod whose job was deleted while nobody led is not given another
only: memory
steps:
- create: [{runnerGroup: ci, pods: 2}, {runnerJob: a}, {runnerJob: b}]
- runners: {running: [a, b]}
- manager: kill
- runners: {end: a}
- delete: [{runnerJob: a}, {runnerJob: b}]
- create: {runnerJob: c}
- manager: start
- runners: {running: [c], made: 4}
---
name: A result does not wait for a slow upload, and a failed upload does not change it
only: memory
steps:
- create: [{runnerGroup: ci}, {runnerJob: a, spec: {ttlSecondsAfterFinished: 30}}]
- runners: {uploads: slow, store: failing, end: a}
- expect: {runnerJob: a, status: {phase: Succeeded, output: null}}
- manager: restart
- wait: 5s
- runners: {made: 1, uploads: prompt}
- expect: {runnerJob: a, status: {phase: Succeeded, exitCode: 0, output: {state: Failed}}}
- runners: {made: 2}
---
name: With no store, the job says that its output is not kept
only: memory
steps:
- create: [{runnerGroup: ci}, {runnerJob: a}]
- runners: {store: none, end: a}
- expect: {runnerJob: a, status: {phase: Succeeded, output: {state: NotKept, message: {$contains: no store}}}}
