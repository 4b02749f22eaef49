{{- /* Renders the files that kustomize reads, in the release's namespace and with the values applied. */}}
{{- $folders := list "components/manager" "components/rbac" "components/visibility" "components/webhook" }}
{{- if .Values.crds.enabled }}{{ $folders = append $folders "definitions" }}{{ end }}
{{- if .Values.certManager.enabled }}{{ $folders = append $folders "components/cert-manager" }}{{ end }}
{{- if .Values.visibilityAPI.enabled }}{{ $folders = append $folders "components/visibility-api" }}{{ end }}
{{- if .Values.prometheus.enabled }}{{ $folders = append $folders "components/prometheus" }}{{ end }}

{{- $configuration := .Files.Get "components/manager/configuration.yaml" | fromYaml }}
{{- if .Values.certManager.enabled }}
  {{- $configuration = .Files.Get "components/cert-manager/configuration.yaml" | fromYaml }}
{{- end }}
{{- if or .Values.output.claimName .Values.output.s3SecretName }}
  {{- $_ := set $configuration "runners" (dict "output" (dict "directory" "/var/lib/sluice")) }}
{{- end }}
{{- $configuration = mergeOverwrite $configuration .Values.configuration | toYaml }}

{{- $objects := list (include "sluice.configMap" (list $ "sluice-manager-config" "configuration.yaml" $configuration) | fromYaml) }}
{{- if .Values.prometheus.enabled }}
  {{- $dashboard := include "sluice.configMap" (list $ "sluice-dashboard" "dashboard.json" (.Files.Get "components/prometheus/dashboard.json")) | fromYaml }}
  {{- $_ := set $dashboard.metadata "labels" (dict "grafana_dashboard" "1") }}
  {{- $objects = append $objects $dashboard }}
{{- end }}
{{- range $folder := $folders }}
  {{- range $path, $_ := $.Files.Glob (printf "%s/*.yaml" $folder) }}
    {{- if not (has (base $path) (list "kustomization.yaml" "configuration.yaml")) }}
      {{- range $.Files.Get $path | replace "sluice-system" $.Release.Namespace | splitList "\n---\n" }}
        {{- $objects = append $objects (fromYaml .) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- range $object := $objects }}
  {{- $added := dict "labels" (dict "app.kubernetes.io/name" "sluice") }}
  {{- if eq .kind "Deployment" }}
    {{- include "sluice.adjustDeployment" (list $ $object $configuration) }}
  {{- else if eq .kind "CustomResourceDefinition" }}
    {{- $_ := set $added "annotations" (dict "helm.sh/resource-policy" "keep") }}
  {{- else if and (hasSuffix "WebhookConfiguration" .kind) $.Values.certManager.enabled }}
    {{- $_ := set $added "annotations" (dict "cert-manager.io/inject-ca-from" (printf "%s/sluice-serving-cert" $.Release.Namespace)) }}
  {{- else if hasPrefix "monitoring.coreos.com/" .apiVersion }}
    {{- $_ := merge $added.labels $.Values.prometheus.labels }}
  {{- end }}
  {{- $_ := merge .metadata $added }}
---
{{ toYaml . }}
{{- end }}
