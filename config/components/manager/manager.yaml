apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-controller-manager
  namespace: sluice-system
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: manager}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: manager}
    spec:
      serviceAccountName: sluice-controller-manager
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: manager}
      containers:
      - name: manager
        image: localhost/sluice:dev
        imagePullPolicy: IfNotPresent
        args: [--config=/etc/sluice/configuration.yaml]
        env:
        # Runner pods copy the executor from this pod's image.
        - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        ports:
        - {name: health, containerPort: 8081}
        - {name: metrics, containerPort: 8443}
        - {name: visibility, containerPort: 8082}
        - {name: webhook, containerPort: 9443}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 10
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 2
          timeoutSeconds: 2
        lifecycle:
          # Serve webhooks until every node has stopped routing the Service to this pod.
          preStop:
            sleep: {seconds: 5}
        resources:
          requests: {cpu: 100m, memory: 128Mi}
          limits: {memory: 1Gi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - {name: configuration, mountPath: /etc/sluice, readOnly: true}
      volumes:
      - name: configuration
        configMap: {name: sluice-manager-config}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-controller-manager
  namespace: sluice-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: manager}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-metrics-service
  namespace: sluice-system
  labels:
    app.kubernetes.io/component: metrics
spec:
  selector: {app.kubernetes.io/name: sluice, app.kubernetes.io/component: manager}
  ports:
  - {name: https, port: 8443, targetPort: metrics}
---
# The manager fills it in with the key by which runner pods know it, once there is a JobRunnerGroup.
apiVersion: v1
kind: Secret
metadata:
  name: sluice-runner-authority
  namespace: sluice-system
