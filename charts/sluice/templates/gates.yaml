{{- range $name, $data := .Values.secrets }}
{{- if $data }}
---
apiVersion: v1
kind: Secret
{{ include "sluice.metadata" (dict "root" $ "name" $name) }}
data:
  {{- range $key, $value := $data }}
  {{ $key | quote }}: {{ $value | b64enc | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{- range $name, $spec := .Values.providers }}
{{- if $spec }}
---
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
{{ include "sluice.gateMetadata" (dict "root" $ "name" $name) }}
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- end }}

{{- range $name := include "sluice.policyNames" . | fromJsonArray }}
{{- $metadata := include "sluice.gateMetadata" (dict "root" $ "name" $name) }}
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
{{ $metadata }}
{{- $spec := get $.Values.policies $name | deepCopy }}
{{- include "sluice.quoteFractions" $spec }}
spec: {{- toYaml $spec | nindent 2 }}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
{{ $metadata }}
spec:
  controllerName: sluice.dev/admission-check
  parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: {{ $name | quote }}}
{{- end }}
