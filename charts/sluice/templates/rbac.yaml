{{- $rules := .Files.Get "files/rbac.yaml" | fromYaml -}}
apiVersion: v1
kind: ServiceAccount
{{ include "sluice.metadata" (dict "root" . "name" "sluice" "annotations" .Values.serviceAccount.annotations) }}
{{- range $kind := list "ClusterRole" "Role" }}
{{- $metadata := dict "root" $ "name" "sluice" "clusterScoped" (eq $kind "ClusterRole") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "sluice.metadata" $metadata }}
rules: {{- get $rules $kind | toYaml | nindent 0 }}
---
{{ include "sluice.binding" $metadata }}
{{- end }}
