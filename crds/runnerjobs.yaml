apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runnerjobs.sluice.dev
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: sluice.dev
  scope: Namespaced
  names:
    kind: RunnerJob
    listKind: RunnerJobList
    plural: runnerjobs
    singular: runnerjob
    shortNames: [rj]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources: {status: {}}
    selectableFields:
    - jsonPath: .spec.runnerGroup
    - jsonPath: .status.phase
    additionalPrinterColumns:
    - {name: Group, type: string, jsonPath: .spec.runnerGroup}
    - {name: Phase, type: string, jsonPath: .status.phase}
    - {name: Reason, type: string, jsonPath: .status.reason}
    - {name: Exit, type: integer, jsonPath: .status.exitCode}
    - {name: Pod, type: string, jsonPath: .status.pod}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Message, type: string, jsonPath: .status.message, priority: 1}
    schema:
      openAPIV3Schema:
        description: >-
          A RunnerJob runs a script or a command, at most once, on a warm pod of a JobRunnerGroup. It
          must be in the group's namespace. The label kueue.x-k8s.io/priority-class gives it the
          priority of a WorkloadPriorityClass.
        type: object
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: What to run. Only cancel and ttlSecondsAfterFinished can be changed.
            type: object
            required: [runnerGroup]
            x-kubernetes-validations:
            - rule: has(self.script) != has(self.command)
              message: needs exactly one of script and command
            - rule: >-
                self.runnerGroup == oldSelf.runnerGroup &&
                has(self.script) == has(oldSelf.script) && (!has(self.script) || self.script == oldSelf.script) &&
                has(self.command) == has(oldSelf.command) && (!has(self.command) || self.command == oldSelf.command) &&
                has(self.env) == has(oldSelf.env) && (!has(self.env) || self.env == oldSelf.env) &&
                has(self.artifacts) == has(oldSelf.artifacts) && (!has(self.artifacts) || self.artifacts == oldSelf.artifacts) &&
                has(self.timeout) == has(oldSelf.timeout) && (!has(self.timeout) || self.timeout == oldSelf.timeout)
              message: only cancel and ttlSecondsAfterFinished can be changed; create another RunnerJob
            - rule: self.?cancel.orValue(false) || !oldSelf.?cancel.orValue(false)
              fieldPath: .cancel
              message: cannot be taken back
            properties:
              runnerGroup:
                description: The JobRunnerGroup whose pods run it.
                type: string
                maxLength: 30
                pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$'
              script:
                description: A script for /bin/sh -e, or for the interpreter that its first line names after "#!".
                type: string
                minLength: 1
                maxLength: 524288
              command:
                description: A program and its arguments, run without a shell.
                type: array
                minItems: 1
                maxItems: 1024
                items: {type: string, maxLength: 131071, pattern: '^[^\x00]*$'}
                x-kubernetes-validations:
                - {rule: "size(self) == 0 || self[0] != ''", message: must start with the name of a program}
              env:
                description: Added to the environment of the main container. Secrets come through the group's pod template.
                type: array
                maxItems: 1024
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name:
                      description: The variable's name, in printable ASCII without "=".
                      type: string
                      maxLength: 255
                      pattern: '^[ -<>-~]+$'
                    value:
                      description: Its value, taken as it is.
                      type: string
                      maxLength: 130000
                      pattern: '^[^\x00]*$'
              artifacts:
                description: Globs of the files to keep when it ends, relative to its working directory.
                type: array
                maxItems: 64
                items:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  pattern: '^[^\x00]*$'
                  x-kubernetes-validations:
                  - rule: "!self.matches('^/|(^|/)[.][.](/|$)')"
                    message: must stay inside the working directory, so it cannot start with "/" or hold ".."
              timeout:
                description: >-
                  The longest that it may run: a number and s (seconds), m, h, d or w. The group's
                  jobTimeout applies where that is shorter.
                type: string
                maxLength: 64
                x-kubernetes-validations:
                - rule: >-
                    self.matches('^0*[1-9][0-9]{0,9}[smhdw]$') && int(self.substring(0, size(self) - 1)) <= 4294967295
                  message: must be a whole number from 1 to 4294967295 followed by s, m, h, d or w, such as 90s
              cancel:
                description: Set it to true to stop the job, or to keep it from starting.
                type: boolean
              ttlSecondsAfterFinished:
                description: How long after its end the RunnerJob is deleted, with its log and artifacts. If absent, never.
                type: integer
                format: int32
                minimum: 0
          status:
            description: How far it has got, written by the manager.
            type: object
            properties:
              phase:
                description: Succeeded, Failed and Canceled are final.
                type: string
                enum: [Queued, Running, Succeeded, Failed, Canceled]
              reason:
                description: Why it waits or how it ended, as one word, such as TimedOut, RunnerLost or Preempted.
                type: string
              message: {description: The same as a sentence., type: string}
              exitCode:
                description: Of its process, or 128 plus the signal that ended it. Absent if it never started or was lost.
                type: integer
                format: int32
              pod: {description: The pod that it was given. A later pod may have the same name., type: string}
              podUID: {description: The UID of that pod., type: string}
              queuedAt: {description: When it was created., type: string, format: date-time}
              sequence: {description: Orders the jobs that were created in one second., type: integer, format: int64}
              startedAt: {description: When it started., type: string, format: date-time}
              finishedAt: {description: When it ended., type: string, format: date-time}
              output:
                description: What became of its log and artifacts. Absent until it has ended on a pod.
                type: object
                properties:
                  state:
                    description: Stored, NotKept where there is no store, or Failed, which does not change the phase.
                    type: string
                    enum: [Stored, NotKept, Failed]
                  message: {description: What was left out and why., type: string}
                  logBytes: {description: The size of the log., type: integer, format: int64}
                  artifacts: {description: The number of artifacts., type: integer, format: int64}
                  artifactBytes: {description: Their size in all., type: integer, format: int64}
