{{- with .Values.networkPolicy }}
{{- if .enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "sluice.metadata" (dict "root" $ "name" "sluice") }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: sluice}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
  - ports: [{port: metrics, protocol: TCP}]
    {{- with .metricsFrom }}
    from: {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with .egress }}
  egress: {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}
