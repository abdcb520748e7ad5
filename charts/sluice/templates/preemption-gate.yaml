{{- /* With --reuse-values, an upgrade has no such value. */}}
{{- $gate := .Values.preemptionGate | default dict }}
{{- if $gate.enabled }}
{{- $api := "admissionregistration.k8s.io/v1" }}
{{- if not (.Capabilities.APIVersions.Has (print $api "/MutatingAdmissionPolicy")) }}
{{- $api = "admissionregistration.k8s.io/v1beta1" }}
{{- end }}
{{- if not (.Capabilities.APIVersions.Has $api) }}
{{- fail "preemptionGate.enabled needs MutatingAdmissionPolicy, which this API server does not serve: see docs/preemption.md" }}
{{- end }}
{{- $name := "sluice-preemption-gate" }}
{{- /*
An API server stops watching ConfigMaps for its policies once no binding needs them, and does not start again until it
restarts. After a second install it would not see the switch. So these two are kept. They do nothing without the switch.
*/}}
{{- $kept := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
{{- $metadata := include "sluice.metadata" (dict "root" . "name" $name "clusterScoped" true "annotations" $kept) }}
# The policy's switch. `sluice bypass` and the controller write its keys, so an upgrade leaves them alone.
apiVersion: v1
kind: ConfigMap
{{ include "sluice.metadata" (dict "root" . "name" $name) }}
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicy
{{ $metadata }}
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    # Older versions of the API have no place for a gate.
    matchPolicy: Exact
    resourceRules:
    - {apiGroups: [kueue.x-k8s.io], apiVersions: [v1beta2], resources: [workloads], operations: [CREATE, UPDATE]}
    objectSelector:
      matchExpressions: [{key: kueue.x-k8s.io/multikueue-origin, operator: DoesNotExist}]
    {{- with $gate.namespaceSelector }}
    namespaceSelector: {{- toYaml . | nindent 6 }}
    {{- end }}
  matchConditions:
  - name: switched-on
    expression: params != null && params.?data.?bypassed.orValue('') != 'true' && params.?data.?multiKueueLocalQueues.hasValue()
  - name: has-no-gate
    expression: "!object.spec.?preemptionGates.orValue([]).exists(gate, gate.name == 'sluice.dev/gates')"
  # A ninth gate would make the Workload invalid.
  - name: has-room-for-it
    expression: size(object.spec.?preemptionGates.orValue([])) < 8
  # Kueue replaces the whole spec when the job's pods or run time change. A write that only takes the gate out is let be.
  - name: new-or-remade
    expression: >-
      oldObject == null ||
      oldObject.spec.?preemptionGates.orValue([]).exists(gate, gate.name == 'sluice.dev/gates') &&
      (object.spec.podSets != oldObject.spec.podSets ||
      object.spec.?maximumExecutionTimeSeconds.orValue(0) != oldObject.spec.?maximumExecutionTimeSeconds.orValue(0))
  - name: not-multikueue
    expression: >-
      !((request.namespace + '/' + object.spec.?queueName.orValue('')) in params.?data.?multiKueueLocalQueues.orValue('').split('\n'))
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: >-
        has(object.spec.preemptionGates)
        ? [JSONPatch{op: 'add', path: '/spec/preemptionGates/-', value: {'name': 'sluice.dev/gates'}}]
        : [JSONPatch{op: 'add', path: '/spec/preemptionGates', value: [{'name': 'sluice.dev/gates'}]}]
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicyBinding
{{ $metadata }}
spec:
  policyName: {{ $name }}
  paramRef: {name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}, parameterNotFoundAction: Allow}
{{- end }}
