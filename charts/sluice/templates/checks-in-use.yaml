{{- /* Renders nothing. A ClusterQueue halts when a check that it lists loses its policy, so refuse such an upgrade. */}}
{{- $kueue := "kueue.x-k8s.io/v1beta2" }}
{{- if and .Release.IsUpgrade (.Capabilities.APIVersions.Has $kueue) }}
{{- $kept := include "sluice.policyNames" . | fromJsonArray }}
{{- range $check := (lookup $kueue "AdmissionCheck" "" "").items }}
{{- $name := $check.metadata.name }}
{{- $ours := eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $check) $.Release.Name }}
{{- if and $ours (eq $check.spec.controllerName "sluice.dev/admission-check") (not (has $name $kept)) }}
{{- range $queue := (lookup $kueue "ClusterQueue" "" "").items }}
{{- range dig "spec" "admissionChecksStrategy" "admissionChecks" list $queue }}
{{- if eq .name $name }}
{{- fail (printf "policies.%s is gone from the values, but ClusterQueue %s still lists its check and would halt: take it out of the queue first" $name $queue.metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
