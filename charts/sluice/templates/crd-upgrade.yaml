{{- /*
Helm installs crds/ before it renders, so the release can hold GatePolicies, but it never upgrades them. This Job does.
It is left out when there is nothing to do, so that a first install or a change of values waits for no pod.
*/}}
{{- $names := list }}
{{- $stale := false }}
{{- if .Values.crds.upgrade }}
{{- range $path, $_ := .Files.Glob "crds/*.yaml" }}
{{- $wanted := $.Files.Get $path | fromYaml }}
{{- $names = append $names $wanted.metadata.name }}
{{- $found := lookup $wanted.apiVersion $wanted.kind "" $wanted.metadata.name }}
{{- if ne (dig "spec" "versions" list $found | toJson) (toJson $wanted.spec.versions) }}{{ $stale = true }}{{ end }}
{{- end }}
{{- end }}

{{- if $stale }}
{{- /* Argo CD applies crds/ itself. */}}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "argocd.argoproj.io/hook" "Skip" }}
{{- /* A Job cannot be changed, so `kubectl apply` needs a new name for each new pod. */}}
{{- $name := printf "sluice-crds-%s" (list .Chart.AppVersion .Release.Name (omit .Values "policies" "providers" "secrets") | toJson | sha256sum | trunc 8) }}
{{- $rule := dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions") "resourceNames" $names "verbs" (list "create" "patch") }}
{{- $job := dict "root" . "name" $name "account" "sluice-crds" "component" "crds" }}
{{ include "sluice.hookJob" (merge $job (dict "hook" $hook "rules" (list $rule) "args" (list "apply-crds"))) }}
{{- end }}
