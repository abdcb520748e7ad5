{{/*
A Job that runs Sluice as a Helm hook, with a ServiceAccount and rights that last no longer. Takes root, name, account,
component, hook (its annotations), rules and args.
*/}}
{{- define "sluice.hookJob" -}}
{{- $values := .root.Values }}
{{- $hook := merge (dict "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") .hook }}
{{- /* A hook runs while the release's Secrets do not exist, so the pod gets nothing that could refer to one. */}}
{{- $env := list }}
{{- range $values.env }}{{ if not .valueFrom }}{{ $env = append $env . }}{{ end }}{{ end }}
{{- $pod := dict "Chart" .root.Chart "Values" (set (omit $values "volumes" "volumeMounts") "env" $env) }}
{{- $labels := dict "app.kubernetes.io/component" .component }}
{{- $rights := dict "root" .root "name" .account "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook) }}
{{- $clusterRights := merge (dict "clusterScoped" true) $rights -}}
apiVersion: v1
kind: ServiceAccount
{{ include "sluice.metadata" $rights }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "sluice.metadata" $clusterRights }}
rules: {{- toYaml .rules | nindent 0 }}
---
{{ include "sluice.binding" $clusterRights }}
---
apiVersion: batch/v1
kind: Job
{{ include "sluice.metadata" (dict "root" .root "name" .name "annotations" $hook "labels" $labels) }}
spec:
  activeDeadlineSeconds: 600
  ttlSecondsAfterFinished: 3600
  backoffLimit: 2
  template:
    metadata:
      labels: {{- merge $labels (include "sluice.labels" .root | fromYaml) ($values.podLabels | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ .account }}
      restartPolicy: Never
      {{- include "sluice.pod" $pod | trim | nindent 6 }}
      {{- with dig "nodeAffinity" dict ($values.affinity | default dict) }}
      affinity:
        nodeAffinity: {{- toYaml . | nindent 10 }}
      {{- end }}
      containers:
      - {{ include "sluice.container" $pod | indent 8 | trim }}
        args: {{ toJson .args }}
{{- end }}
