{{- /* Bind this role to the people on call. docs/on-call.md says what they can do with it. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "sluice.metadata" (dict "root" . "name" "sluice-on-call" "clusterScoped" true) }}
rules:
- {apiGroups: [sluice.dev], resources: ["*"], verbs: [get, list, watch]}
- {apiGroups: [sluice.dev], resources: [gateoverrides], verbs: [create, patch]}
- {apiGroups: [kueue.x-k8s.io], resources: [admissionchecks, clusterqueues, cohorts, localqueues, workloads], verbs: [get, list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [get]}
- {apiGroups: [""], resources: [events, namespaces], verbs: [list, watch]}
- {apiGroups: [""], resources: [configmaps], resourceNames: [sluice-preemption-gate], verbs: [get]}
# Only `sluice bypass` needs these.
- {apiGroups: [""], resources: [configmaps], resourceNames: [sluice-preemption-gate], verbs: [patch]}
- {apiGroups: [kueue.x-k8s.io], resources: [clusterqueues, workloads, workloads/status], verbs: [patch]}
---
# Anyone may tell whether Sluice is deciding.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "sluice.metadata" (dict "root" . "name" "sluice-heartbeat") }}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [sluice, sluice-passes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "sluice.metadata" (dict "root" . "name" "sluice-heartbeat") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluice-heartbeat}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}]
{{- /* With --reuse-values, an upgrade has no such value. */}}
{{- if dig "verifyUser" true (.Values.overrides | default dict) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "sluice.metadata" (dict "root" . "name" "sluice-overrides" "clusterScoped" true) }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [sluice.dev], apiVersions: ["*"], resources: [gateoverrides], operations: [CREATE, UPDATE]}
  variables:
  - {name: endedBy, expression: "object.metadata.?annotations[?'sluice.dev/ended-by']"}
  - {name: endedBefore, expression: "oldObject == null ? optional.none() : oldObject.metadata.?annotations[?'sluice.dev/ended-by']"}
  validations:
  - expression: oldObject != null || object.spec.by == request.userInfo.username
    messageExpression: "'spec.by must be your own user name, ' + request.userInfo.username"
  # Kubernetes deletes an object whose owner has gone.
  - expression: object.metadata.?ownerReferences.orValue([]).all(owner, oldObject != null && owner in oldObject.metadata.?ownerReferences.orValue([]))
    message: an override is a record, and may not be given an owner
  - expression: "!variables.endedBefore.hasValue() || variables.endedBy == variables.endedBefore"
    message: the override has ended, and that cannot be changed
  - expression: variables.endedBefore.hasValue() || variables.endedBy.orValue(request.userInfo.username) == request.userInfo.username
    messageExpression: "'sluice.dev/ended-by must be your own user name, ' + request.userInfo.username"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "sluice.metadata" (dict "root" . "name" "sluice-overrides" "clusterScoped" true) }}
spec: {policyName: sluice-overrides, validationActions: [Deny]}
{{- end }}
