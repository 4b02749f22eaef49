apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobrunnergroups.sluice.dev
  labels:
    app.kubernetes.io/name: sluice
spec:
  group: sluice.dev
  scope: Cluster
  names:
    kind: JobRunnerGroup
    listKind: JobRunnerGroupList
    plural: jobrunnergroups
    singular: jobrunnergroup
    shortNames: [jrg]
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.scaling.manual.desiredPods, statusReplicasPath: .status.pods}
    additionalPrinterColumns:
    - {name: Desired, type: integer, jsonPath: .spec.scaling.manual.desiredPods}
    - {name: Ready, type: integer, jsonPath: .status.readyPods}
    - {name: Busy, type: integer, jsonPath: .status.busyPods}
    - {name: Queued, type: integer, jsonPath: .status.queuedJobs}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Cluster, type: string, jsonPath: .spec.cluster, priority: 1}
    - {name: Namespace, type: string, jsonPath: .spec.namespace, priority: 1}
    - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
    schema:
      openAPIV3Schema:
        description: A JobRunnerGroup keeps pods warm, so that a RunnerJob starts without waiting for one.
        type: object
        required: [spec]
        x-kubernetes-validations:
        - rule: size(bytes(self.metadata.name)) <= 30
          message: metadata.name must be at most 30 bytes
        - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
          message: >-
            metadata.name must hold only lowercase letters, digits and "-", start with a letter, and
            end with a letter or digit
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: The pods to keep, and the terms of the jobs that run on them.
            type: object
            required: [cluster, scaling]
            x-kubernetes-validations:
            - rule: >-
                (has(self.__namespace__) && self.__namespace__ != '' ? self.__namespace__ : 'sluice-runners') ==
                (has(oldSelf.__namespace__) && oldSelf.__namespace__ != '' ? oldSelf.__namespace__ : 'sluice-runners')
              fieldPath: .namespace
              message: is immutable; create another JobRunnerGroup
            - rule: >-
                self.?podTemplate.?metadata.?__namespace__.orValue('') in
                ['', has(self.__namespace__) && self.__namespace__ != '' ? self.__namespace__ : 'sluice-runners']
              fieldPath: .podTemplate.metadata.namespace
              message: conflicts with spec.namespace, which is sluice-runners where it is empty
            - rule: >-
                self.?image.orValue('') != '' ||
                (self.?podTemplate.?spec.?containers.hasValue() && size(self.podTemplate.spec.containers) > 0 &&
                (self.podTemplate.spec.containers.exists(c, c.name == 'main')
                ? self.podTemplate.spec.containers.exists(c, c.name == 'main' && c.?image.orValue('') != '')
                : self.podTemplate.spec.containers[0].?image.orValue('') != ''))
              fieldPath: .image
              message: must be set, unless the main container of spec.podTemplate has an image
            - rule: >-
                self.?image.orValue('') == '' ||
                !self.?podTemplate.?spec.?containers.hasValue() || size(self.podTemplate.spec.containers) == 0 ||
                (self.podTemplate.spec.containers.exists(c, c.name == 'main')
                ? self.podTemplate.spec.containers.all(c, c.name != 'main' || !has(c.image) || c.image == '' || c.image == self.image)
                : self.podTemplate.spec.containers[0].?image.orValue('') in ['', self.image])
              fieldPath: .image
              message: conflicts with the image of the main container of spec.podTemplate
            properties:
              cluster:
                description: >-
                  The cluster that is to run the group. A manager with a configured cluster name runs
                  only its own groups; one with none runs all. It cannot be changed.
                type: string
                x-kubernetes-validations:
                - rule: self != '' && size(bytes(self)) <= 255
                  message: must be 1 to 255 bytes
                - rule: self == oldSelf
                  message: is immutable; create another JobRunnerGroup
              namespace:
                description: >-
                  Where the pods run, and where their RunnerJobs must be. Empty or absent means
                  sluice-runners. It cannot be changed.
                type: string
                maxLength: 63
                x-kubernetes-validations:
                - rule: self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$')
                  message: must be the name of a namespace, or empty
              labels:
                description: >-
                  Notes on the group. The pods carry all of them as JSON in the annotation
                  sluice.dev/runner-labels, and those that are valid pod labels as labels too.
                type: object
                maxProperties: 256
                additionalProperties:
                  type: string
                  maxLength: 4096
                  x-kubernetes-validations:
                  - rule: self != '' && size(bytes(self)) <= 255
                    message: must be 1 to 255 bytes
                x-kubernetes-validations:
                - rule: self.all(key, key.matches('^[A-Za-z0-9_-]{1,255}$'))
                  message: each key must be 1 to 255 bytes from A-Z, a-z, 0-9, "-" and "_"
              jobTimeout:
                description: >-
                  The longest that a job may run: a number and m (minutes), h (hours), d (days) or
                  w (weeks). Neither queue time nor artifact upload counts. 0 means no limit.
                type: string
                default: 30m
                maxLength: 64
                x-kubernetes-validations:
                - rule: >-
                    self.matches('^0*[0-9]{1,10}[mhdw]$') && int(self.substring(0, size(self) - 1)) <= 4294967295
                  message: must be a whole number from 0 to 4294967295 followed by m, h, d or w, such as 30m
              image:
                description: The image of the main container, where the template gives it none. Any image works.
                type: string
                maxLength: 4096
              podTemplate:
                description: >-
                  A pod template. Its main container is the one named main, or else the first; Sluice
                  replaces its command and arguments with the executor.
                type: object
                properties:
                  metadata:
                    description: The labels and annotations of the pods.
                    type: object
                    properties:
                      name:
                        description: Must be empty, because Sluice names the pods.
                        type: string
                        x-kubernetes-validations:
                        - {rule: self == '', message: must not be set; Sluice names the pods}
                      generateName:
                        description: Must be empty, because Sluice names the pods.
                        type: string
                        x-kubernetes-validations:
                        - {rule: self == '', message: must not be set; Sluice names the pods}
                      namespace:
                        description: If set, the same as the group's namespace.
                        type: string
                        maxLength: 63
                      labels:
                        description: Labels for the pods.
                        type: object
                        additionalProperties: {type: string}
                      annotations:
                        description: Annotations for the pods.
                        type: object
                        additionalProperties: {type: string}
                  spec:
                    description: Any pod spec. The fields listed here are those with rules of their own.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      restartPolicy:
                        description: If set, Never.
                        type: string
                        x-kubernetes-validations:
                        - rule: self in ['', 'Never']
                          message: must be Never, because a restarted executor has lost its job
                      containers:
                        description: The main container, and any that run beside it.
                        type: array
                        maxItems: 128
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          required: [name]
                          properties:
                            name: {description: The container's name., type: string, maxLength: 63}
                            image: {description: The container's image., type: string, maxLength: 4096}
                      initContainers:
                        description: They run before the one that copies in the executor.
                        type: array
                        maxItems: 128
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          required: [name]
                          properties:
                            name:
                              description: The container's name.
                              type: string
                              maxLength: 63
                              x-kubernetes-validations:
                              - rule: self != 'sluice-job-executor-init'
                                message: sluice-job-executor-init is reserved for the init container that Sluice adds
                      volumes:
                        description: The pods' volumes.
                        type: array
                        maxItems: 1024
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          required: [name]
                          properties:
                            name:
                              description: The volume's name.
                              type: string
                              maxLength: 63
                              x-kubernetes-validations:
                              - rule: self != 'sluice-job-executor'
                                message: sluice-job-executor is reserved for the volume that Sluice adds
              scaling:
                description: How many pods to keep.
                type: object
                x-kubernetes-validations:
                - rule: '!has(self.auto)'
                  fieldPath: .auto
                  message: is reserved and not supported yet; use manual.desiredPods
                - rule: has(self.manual) || has(self.auto)
                  message: needs manual.desiredPods
                properties:
                  manual:
                    description: A fixed number of pods.
                    type: object
                    required: [desiredPods]
                    properties:
                      desiredPods:
                        description: How many, from 0 to 10000. Lowering it lets running jobs finish.
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 10000
                  auto:
                    description: Reserved, and refused.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
              queueName:
                description: A LocalQueue in the group's namespace, through which each pod takes quota.
                type: string
                maxLength: 253
                pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$'
              reusePods:
                description: >-
                  Whether a pod runs one job after another. By default it runs one and is replaced, so
                  that no job sees what another left behind.
                type: boolean
                default: false
          status:
            description: The group's pods and jobs, written by the manager.
            type: object
            properties:
              pods: {description: The pods that exist., type: integer, format: int32}
              readyPods: {description: The pods that are idle and could start a job now., type: integer, format: int32}
              busyPods: {description: The pods that have a job., type: integer, format: int32}
              queuedJobs: {description: The RunnerJobs that wait., type: integer, format: int32}
              conditions:
                description: Ready says whether the group has its pods, and if not, why.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type: {description: What the condition is about., type: string}
                    status: {description: Whether it holds., type: string, enum: ['True', 'False', Unknown]}
                    reason: {description: The cause as one word., type: string}
                    message: {description: The cause as a sentence., type: string, maxLength: 32768}
                    lastTransitionTime: {description: When the status last changed., type: string, format: date-time}
                    observedGeneration: {description: The generation that it was set for., type: integer, format: int64}
