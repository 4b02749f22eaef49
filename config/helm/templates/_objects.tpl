{{- /* Takes a list of the root context, a name, a key and its text. */}}
{{- define "sluice.configMap" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ index . 1 }}
  namespace: {{ (first .).Release.Namespace | quote }}
data: {{ dict (index . 2) (index . 3) | toJson }}
{{- end }}

{{- /* Takes a list of the root context, the Deployment and the Configuration's text. Edits in place. */}}
{{- define "sluice.adjustDeployment" }}
  {{- $values := (first .).Values }}
  {{- $spec := (index . 1).spec }}
  {{- $pod := $spec.template.spec }}
  {{- $container := first $pod.containers }}

  {{- $_ := set $spec "replicas" $values.replicas }}
  {{- $_ = set $spec.template.metadata "annotations" (merge (dict "checksum/configuration" (index . 2 | sha256sum)) $values.podAnnotations) }}
  {{- range $key, $value := pick $values "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
    {{- if $value }}{{ $_ = set $pod $key $value }}{{ end }}
  {{- end }}
  {{- $_ = mergeOverwrite $container (pick $values "image" "imagePullPolicy" "resources") }}
  {{- $_ = set $container "args" (concat $container.args $values.args) }}
  {{- if or $values.output.claimName $values.output.s3SecretName }}
    {{- $volume := dict "name" "output" "emptyDir" dict }}
    {{- with $values.output.claimName }}
      {{- $volume = dict "name" "output" "persistentVolumeClaim" (dict "claimName" .) }}
      {{- $_ = merge $pod.securityContext (dict "fsGroup" 65532 "fsGroupChangePolicy" "OnRootMismatch") }}
    {{- end }}
    {{- with $values.output.s3SecretName }}{{ $_ = set $container "envFrom" (list (dict "secretRef" (dict "name" .))) }}{{ end }}
    {{- $_ = set $pod "volumes" (append $pod.volumes $volume) }}
    {{- $_ = set $container "volumeMounts" (append $container.volumeMounts (dict "name" "output" "mountPath" "/var/lib/sluice")) }}
  {{- end }}
  {{- if $values.certManager.enabled }}
    {{- $_ = set $container "args" (append $container.args "--metrics-cert-path=/etc/certificate") }}
    {{- $_ = set $pod "volumes" (append $pod.volumes (dict "name" "certificate" "secret" (dict "secretName" "sluice-serving-cert"))) }}
    {{- $_ = set $container "volumeMounts" (append $container.volumeMounts (dict "name" "certificate" "mountPath" "/etc/certificate" "readOnly" true)) }}
  {{- end }}
{{- end }}
