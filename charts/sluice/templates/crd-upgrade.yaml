{{- /*
Helm installs crds/ before it renders, so the release can hold GatePolicies, but it never upgrades them. This Job does.
It is left out when there is nothing to do, so that a first install or a change of values waits for no pod.
*/}}
{{- $names := list }}
{{- $stale := false }}
{{- if .Values.crds.upgrade }}
{{- range $path, $_ := .Files.Glob "crds/*.yaml" }}
{{- $wanted := $.Files.Get $path | fromYaml }}
{{- $names = append $names $wanted.metadata.name }}
{{- $found := lookup $wanted.apiVersion $wanted.kind "" $wanted.metadata.name }}
{{- if ne (dig "spec" "versions" list $found | toJson) (toJson $wanted.spec.versions) }}{{ $stale = true }}{{ end }}
{{- end }}
{{- end }}

{{- if $stale }}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- /* Argo CD applies crds/ itself. */}}
{{- $_ := set $hook "argocd.argoproj.io/hook" "Skip" }}
{{- /* A hook runs before the release's Secrets exist, so the pod gets nothing that could refer to one. */}}
{{- $env := list }}
{{- range .Values.env }}{{ if not .valueFrom }}{{ $env = append $env . }}{{ end }}{{ end }}
{{- $pod := dict "Chart" .Chart "Values" (set (omit .Values "volumes" "volumeMounts") "env" $env) }}
{{- /* A Job cannot be changed, so `kubectl apply` needs a new name for each new pod. */}}
{{- $name := printf "sluice-crds-%s" (list .Chart.AppVersion .Release.Name (omit .Values "policies" "providers" "secrets") | toJson | sha256sum | trunc 8) }}
{{- $rights := dict "root" . "name" "sluice-crds" "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook) }}
{{- $clusterRights := merge (dict "clusterScoped" true) $rights }}
apiVersion: v1
kind: ServiceAccount
{{ include "sluice.metadata" $rights }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "sluice.metadata" $clusterRights }}
rules:
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: {{ toJson $names }}
  verbs: [create, patch]
---
{{ include "sluice.binding" $clusterRights }}
---
apiVersion: batch/v1
kind: Job
{{ include "sluice.metadata" (dict "root" . "name" $name "annotations" $hook "labels" (dict "app.kubernetes.io/component" "crds")) }}
spec:
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 3600
  backoffLimit: 2
  template:
    metadata:
      labels: {{- merge (dict "app.kubernetes.io/component" "crds") (include "sluice.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: sluice-crds
      restartPolicy: Never
      {{- include "sluice.pod" $pod | trim | nindent 6 }}
      {{- with dig "nodeAffinity" dict (.Values.affinity | default dict) }}
      affinity:
        nodeAffinity: {{- toYaml . | nindent 10 }}
      {{- end }}
      containers:
      - {{ include "sluice.container" $pod | indent 8 | trim }}
        args: [apply-crds]
{{- end }}
