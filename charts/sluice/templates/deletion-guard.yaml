{{- /* A ClusterQueue halts when it loses a check that it lists, or that check's policy, or a provider of that policy. */}}
{{- /* With --reuse-values, an upgrade has no such value. */}}
{{- if dig "enabled" true (.Values.deletionGuard | default dict) }}
{{- $metadata := include "sluice.metadata" (dict "root" . "name" "sluice-deletion-guard" "clusterScoped" true) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ $metadata }}
spec:
  # Without Kueue there is no queue to guard, and nothing may be left undeletable.
  failurePolicy: Ignore
  paramKind: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue}
  matchConstraints:
    resourceRules:
    - {apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [admissionchecks], operations: [DELETE]}
    - {apiGroups: [sluice.dev], apiVersions: ["*"], resources: [gatepolicies, gateproviders], operations: [DELETE]}
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], resourceNames: [sluice-uninstall], operations: [CREATE]}
  matchConditions:
  - name: ours
    expression: request.kind.kind != 'AdmissionCheck' || oldObject.spec.controllerName == 'sluice.dev/admission-check'
  variables:
  - name: checks
    expression: >-
      request.kind.kind == 'ConfigMap' ? object.?data.?checks.orValue('').split(',') :
      request.kind.kind == 'AdmissionCheck' ? [request.name] : oldObject.?status.?checks.orValue([])
  - name: listed
    expression: params.spec.?admissionChecksStrategy.?admissionChecks.orValue([]).filter(check, check.name in variables.checks)
  validations:
  - expression: size(variables.listed) == 0
    reason: Forbidden
    messageExpression: >-
      'ClusterQueue ' + string(params.metadata.name) + ' lists the check ' + string(variables.listed[0].name) +
      ', and would halt: take the check out of the queue first, or run sluice bypass'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ $metadata }}
spec:
  policyName: sluice-deletion-guard
  validationActions: [Deny]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
{{- with include "sluice.policyNames" . | fromJsonArray }}
---
# Helm makes this before it uninstalls. If the guard refuses it, nothing has been deleted yet, and Sluice still runs.
apiVersion: v1
kind: ConfigMap
{{- $hook := dict "helm.sh/hook" "pre-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{ include "sluice.metadata" (dict "root" $ "name" "sluice-uninstall" "annotations" $hook) }}
data: {checks: {{ join "," . | quote }}}
{{- end }}
{{- end }}
