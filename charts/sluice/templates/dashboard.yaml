{{- if .Values.dashboard.enabled -}}
apiVersion: v1
kind: ConfigMap
{{ include "sluice.metadata" (merge (dict "root" . "name" "sluice-dashboard") .Values.dashboard) }}
data:
  sluice.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
