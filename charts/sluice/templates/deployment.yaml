apiVersion: apps/v1
kind: Deployment
{{ include "sluice.metadata" (dict "root" . "name" "sluice") }}
spec:
  replicas: {{ .Values.replicas | int }}
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "sluice.selector" . | fromYaml) (include "sluice.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- /* A cloud identity is injected into new pods only, so a change of it must replace them. */}}
      {{- $identity := dict "checksum/service-account" (toJson .Values.serviceAccount.annotations | sha256sum) }}
      annotations: {{- merge $identity (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: sluice
      {{- include "sluice.pod" . | trim | nindent 6 }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{- toYaml . | nindent 8 }}
      {{- end }}
      affinity:
        {{- with .Values.affinity }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- include "sluice.selector" . | nindent 18 }}
        {{- end }}
      containers:
      - {{ include "sluice.container" . | indent 8 | trim }}
        args:
        - run
        - --namespace={{ .Release.Namespace }}
        {{- /* Even one replica overlaps with its successor during a rollout. */}}
        - --leader-elect=true
        - --metrics-bind-address=:{{ include "sluice.metricsPort" . }}
        - --metrics-secure={{ .Values.metrics.secure }}
        - --health-probe-bind-address=:8081
        {{- if .Values.verbose }}
        - --verbose
        {{- end }}
        ports:
        - {name: metrics, containerPort: {{ include "sluice.metricsPort" . }}}
        - {name: probes, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          initialDelaySeconds: 15
          periodSeconds: 20
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 5
          timeoutSeconds: 5
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "sluice.metadata" (dict "root" . "name" "sluice") }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
{{- end }}
