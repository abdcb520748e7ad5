{{- /* With Sluice gone nobody would open the gates that Workloads still have, so this Job takes them out. */}}
{{- if (.Values.preemptionGate | default dict).enabled }}
{{- $name := "sluice-preemption-gate-removal" }}
{{- $hook := dict "helm.sh/hook" "post-delete" }}
{{- $workloads := dict "apiGroups" (list "kueue.x-k8s.io") "resources" (list "workloads") "verbs" (list "get" "list" "patch") }}
{{- $switch := dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list "sluice-preemption-gate") "verbs" (list "get") }}
{{- $args := list "remove-preemption-gate" (print "--sluice-namespace=" .Release.Namespace) }}
{{- $job := dict "root" . "name" $name "account" $name "component" "preemption-gate-removal" }}
{{ include "sluice.hookJob" (merge $job (dict "hook" $hook "rules" (list $workloads $switch) "args" $args)) }}
{{- end }}
