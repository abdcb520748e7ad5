{{- if .Values.prometheusRule.enabled }}
{{- $rules := list }}
{{- range (first (.Files.Get "files/alerts.yaml" | fromYaml).groups).rules }}
{{- if not (has .alert $.Values.prometheusRule.disabled) }}
{{- if $.Values.prometheusRule.docsURL }}
{{- $_ := set .annotations "runbook_url" (printf "%s/%s" (trimSuffix "/" $.Values.prometheusRule.docsURL) .annotations.runbook) }}
{{- end }}
{{- $rules = append $rules (set . "labels" (merge dict ($.Values.prometheusRule.alertLabels | default dict) .labels)) }}
{{- end }}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "sluice.metadata" (dict "root" . "name" "sluice" "labels" .Values.prometheusRule.labels) }}
spec:
  groups:
  - name: sluice
    rules: {{- toYaml $rules | nindent 4 }}
{{- end }}
