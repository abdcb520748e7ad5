{{/*
Names are fixed, not made from the release's. Two installs would each grant the same room, and with fixed names Helm
refuses the second.
*/}}

{{- define "sluice.selector" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/component: controller
{{- end }}

{{- define "sluice.labels" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes root and name, and optionally clusterScoped, namespace, labels and annotations. */}}
{{- define "sluice.metadata" -}}
metadata:
  name: {{ .name | quote }}
  {{- if not .clusterScoped }}
  namespace: {{ .namespace | default .root.Release.Namespace | quote }}
  {{- end }}
  labels: {{- merge (include "sluice.labels" .root | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* Binds a role to the ServiceAccount of the same name. Takes what sluice.metadata does. */}}
{{- define "sluice.binding" -}}
{{- $kind := .clusterScoped | default false | ternary "ClusterRole" "Role" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "sluice.metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects: [{kind: ServiceAccount, name: {{ .name }}, namespace: {{ .root.Release.Namespace | quote }}}]
{{- end }}

{{/* What the controller's pod and a hook's have in common. */}}
{{- define "sluice.pod" -}}
{{- $fields := dict "securityContext" .Values.podSecurityContext "imagePullSecrets" .Values.image.pullSecrets -}}
{{- range $name, $value := merge $fields (pick .Values "priorityClassName" "nodeSelector" "tolerations" "volumes") }}
{{- if $value }}
{{ dict $name $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "sluice.container" -}}
{{- $image := .Values.image -}}
{{- $repository := required "image.repository is required: push an image with `make image IMAGE=... PUSH=1`, and name it here" $image.repository -}}
name: sluice
image: {{ empty $image.digest | ternary (printf "%s:%s" $repository ($image.tag | default .Chart.AppVersion)) (printf "%s@%s" $repository $image.digest) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{- range $name, $value := pick .Values "securityContext" "resources" "env" "volumeMounts" }}
{{- if $value }}
{{ dict $name $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "sluice.metricsPort" -}}
{{ .Values.metrics.secure | ternary 8443 8080 }}
{{- end }}

{{/* Argo CD renders without the cluster, so it cannot be told that a queue still needs what it would prune. */}}
{{- define "sluice.gateMetadata" -}}
{{ include "sluice.metadata" (merge (dict "clusterScoped" true "annotations" (dict "argocd.argoproj.io/sync-options" "Prune=false")) .) }}
{{- end }}

{{/* The names of the policies, as a JSON list. One set to null, as by a later values file, is left out. */}}
{{- define "sluice.policyNames" -}}
{{- $names := list }}
{{- range $name, $spec := .Values.policies }}
{{- if $spec }}{{ $names = append $names $name }}{{ end }}
{{- end }}
{{- toJson $names }}
{{- end }}

{{/* Changes a policy's spec in place. The API server takes a fraction as a demand or a limit only in quotes. */}}
{{- define "sluice.quoteFractions" -}}
{{- range $gate := .gates }}
  {{- $holders := list (dig "promql" "headroom" dict $gate) }}
  {{- range dig "cloud" "pools" list $gate }}{{ $holders = append $holders .allocatable }}{{ end }}
  {{- with coalesce $gate.tenantQuota $gate.budget }}
    {{- range append (.overrides | default list) . }}{{ $holders = append $holders .limits }}{{ end }}
  {{- end }}
  {{- range $holder := compact $holders }}
    {{- range $key, $value := $holder }}
      {{- if and (kindIs "float64" $value) (ne (floor $value) $value) }}{{ $_ := set $holder $key (toJson $value) }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
