# The fields of the kinds of Kubernetes 1.34 that bear on quota, in the form of a CRD's spec.
# What lies below an *open value is not checked. test/crds compares the names with the server's.
shared:
  text: &text {type: string}
  flag: &flag {type: boolean}
  whole: &whole {type: integer, format: int64}
  count: &count {type: integer, format: int32, minimum: 0}
  open: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
  openList: &open-list {type: array, items: *open}
  texts: &texts {type: array, items: *text}
  textMap: &text-map {type: object, additionalProperties: *text}
  amounts: &amounts {type: object, additionalProperties: {format: quantity}}
  metadata: &metadata
    type: object
    properties:
      {name: *text, generateName: *text, namespace: *text, selfLink: *text, uid: *text,
       resourceVersion: *text, generation: *whole, creationTimestamp: *text, deletionTimestamp: *text,
       deletionGracePeriodSeconds: *whole, labels: *text-map, annotations: *text-map,
       ownerReferences: *open-list, finalizers: *texts, managedFields: *open-list}
  header: &header {apiVersion: *text, kind: *text, metadata: *metadata}
  resources: &resources
    type: object
    properties: {requests: *amounts, limits: *amounts, claims: *open-list}
  containers: &containers
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name]
    items:
      type: object
      required: [name, image]
      properties:
        name: {type: string, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
        imagePullPolicy: {type: string, enum: [Always, IfNotPresent, Never]}
        env:
          type: array
          items: {type: object, required: [name], properties: {name: *text, value: *text, valueFrom: *open}}
        <<: {image: *text, command: *texts, args: *texts, workingDir: *text, ports: *open-list,
             envFrom: *open-list, resources: *resources, resizePolicy: *open-list, restartPolicy: *text,
             restartPolicyRules: *open-list, volumeMounts: *open-list, volumeDevices: *open-list,
             livenessProbe: *open, readinessProbe: *open, startupProbe: *open, lifecycle: *open,
             terminationMessagePath: *text, terminationMessagePolicy: *text, securityContext: *open,
             stdin: *flag, stdinOnce: *flag, tty: *flag}
  tolerations: &tolerations
    type: array
    items:
      type: object
      properties:
        operator: {type: string, enum: ['', Equal, Exists]}
        effect: {type: string, enum: ['', NoSchedule, PreferNoSchedule, NoExecute]}
        <<: {key: *text, value: *text, tolerationSeconds: *whole}
  requirements: &requirements
    type: array
    items:
      type: object
      required: [key, operator]
      properties:
        operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]}
        <<: {key: *text, values: *texts}
  term: &term
    type: object
    properties: {matchExpressions: *requirements, matchFields: *requirements}
  affinity: &affinity
    type: object
    properties:
      podAffinity: *open
      podAntiAffinity: *open
      nodeAffinity:
        type: object
        properties:
          requiredDuringSchedulingIgnoredDuringExecution:
            type: object
            required: [nodeSelectorTerms]
            properties: {nodeSelectorTerms: {type: array, minItems: 1, items: *term}}
          preferredDuringSchedulingIgnoredDuringExecution:
            type: array
            items:
              type: object
              required: [weight]
              properties: {weight: {type: integer, minimum: 1, maximum: 100}, preference: *term}
  pod: &pod
    type: object
    required: [containers, restartPolicy]
    properties:
      containers: {<<: *containers, minItems: 1}
      restartPolicy: {type: string, enum: [Never, OnFailure]}
      <<: {initContainers: *containers, ephemeralContainers: *open-list, volumes: *open-list,
           terminationGracePeriodSeconds: *whole, activeDeadlineSeconds: *whole, dnsPolicy: *text,
           nodeSelector: *text-map, serviceAccountName: *text, serviceAccount: *text,
           automountServiceAccountToken: *flag, nodeName: *text, hostNetwork: *flag, hostPID: *flag,
           hostIPC: *flag, shareProcessNamespace: *flag, securityContext: *open,
           imagePullSecrets: *open-list, hostname: *text, hostnameOverride: *text, subdomain: *text,
           affinity: *affinity, schedulerName: *text, tolerations: *tolerations, hostAliases: *open-list,
           priorityClassName: *text, priority: *whole, dnsConfig: *open, readinessGates: *open-list,
           runtimeClassName: *text, enableServiceLinks: *flag, preemptionPolicy: *text,
           overhead: *amounts, topologySpreadConstraints: *open-list, setHostnameAsFQDN: *flag, os: *open,
           hostUsers: *flag, schedulingGates: *open-list, resourceClaims: *open-list, resources: *resources}
  job: &job
    type: object
    required: [template]
    properties:
      template: {type: object, required: [spec], properties: {metadata: *metadata, spec: *pod}}
      completionMode: {type: string, enum: [NonIndexed, Indexed]}
      podReplacementPolicy: {type: string, enum: [TerminatingOrFailed, Failed]}
      activeDeadlineSeconds: {type: integer, minimum: 0}
      <<: {parallelism: *count, completions: *count, podFailurePolicy: *open, successPolicy: *open,
           backoffLimit: *count, backoffLimitPerIndex: *count, maxFailedIndexes: *count, selector: *open,
           manualSelector: *flag, ttlSecondsAfterFinished: *count, suspend: *flag, managedBy: *text}
    x-kubernetes-validations:
    - rule: self.?completionMode.orValue('') != 'Indexed' || has(self.completions) || !has(self.parallelism)
      message: is required with completionMode Indexed
      fieldPath: .completions

kinds:
- group: batch
  names: {kind: Job}
  scope: Namespaced
  versions:
  - name: v1
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, required: [spec], properties: {<<: *header, spec: *job, status: *open}}
- names: {kind: Namespace}
  versions:
  - name: v1
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties: {<<: *header, spec: {type: object, properties: {finalizers: *texts}}, status: *open}
- names: {kind: LimitRange}
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          <<: *header
          spec:
            type: object
            properties:
              limits:
                type: array
                items:
                  type: object
                  required: [type]
                  properties:
                    {type: *text, min: *amounts, max: *amounts, default: *amounts,
                     defaultRequest: *amounts, maxLimitRequestRatio: *amounts}
- group: scheduling.k8s.io
  names: {kind: PriorityClass}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          <<: [*header, {globalDefault: *flag, description: *text}]
          value: {type: integer, format: int32}
          preemptionPolicy: {type: string, enum: [PreemptLowerPriority, Never]}
        x-kubernetes-validations:
        - rule: self.?value.orValue(0) <= 1000000000 || self.?metadata.?name.orValue('').startsWith('system-')
          message: must be at most 1000000000
          fieldPath: .value
- group: node.k8s.io
  names: {kind: RuntimeClass}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        required: [handler]
        properties:
          <<: *header
          handler: *text
          overhead: {type: object, properties: {podFixed: *amounts}}
          scheduling: {type: object, properties: {nodeSelector: *text-map, tolerations: *tolerations}}
