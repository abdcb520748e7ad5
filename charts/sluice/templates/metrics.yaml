{{- $reader := dict "root" . "name" "sluice-metrics-reader" }}
{{- $clusterReader := merge (dict "clusterScoped" true) $reader -}}
apiVersion: v1
kind: Service
{{ include "sluice.metadata" (dict "root" . "name" "sluice" "labels" (include "sluice.selector" . | fromYaml)) }}
spec:
  selector: {{- include "sluice.selector" . | nindent 4 }}
  ports:
  - {name: metrics, port: {{ include "sluice.metricsPort" . }}, targetPort: metrics}
{{- if .Values.metrics.secure }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "sluice.metadata" $clusterReader }}
rules:
- {nonResourceURLs: [/metrics], verbs: [get]}
{{- end }}

{{- if .Values.serviceMonitor.enabled }}
{{- if .Values.metrics.secure }}
{{- /* Sluice's certificate is self-signed and cannot be verified, so the token sent to it can read metrics and no more. */}}
---
apiVersion: v1
kind: ServiceAccount
{{ include "sluice.metadata" $reader }}
automountServiceAccountToken: false
---
{{ include "sluice.binding" $clusterReader }}
---
apiVersion: v1
kind: Secret
{{ include "sluice.metadata" (merge (dict "annotations" (dict "kubernetes.io/service-account.name" $reader.name)) $reader) }}
type: kubernetes.io/service-account-token
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "sluice.metadata" (dict "root" . "name" "sluice" "labels" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  endpoints:
  - port: metrics
    path: /metrics
    interval: {{ .Values.serviceMonitor.interval }}
    {{- if .Values.metrics.secure }}
    scheme: https
    tlsConfig: {insecureSkipVerify: true}
    authorization:
      credentials: {name: {{ $reader.name }}, key: token}
    {{- else }}
    scheme: http
    {{- end }}
{{- end }}
