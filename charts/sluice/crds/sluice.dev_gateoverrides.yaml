---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gateoverrides.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: GateOverride
    listKind: GateOverrideList
    plural: gateoverrides
    singular: gateoverride
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.state
      name: State
      type: string
    - jsonPath: .spec.policy
      name: Policy
      type: string
    - jsonPath: .spec.namespace
      name: For Namespace
      priority: 1
      type: string
    - jsonPath: .spec.job.name
      name: Job
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .status.passedTotal
      name: Passed
      type: integer
    - jsonPath: .spec.by
      name: By
      type: string
    - jsonPath: .spec.reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.until
      name: Until
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GateOverride opens or closes policies, lets one job through,
          or tops up a budget, by hand. It stays as the record once it has ended.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: GateOverrideSpec is what was decided, by whom and why. It
              cannot be changed.
            properties:
              by:
                description: By is the name of the user who made it. The chart's ValidatingAdmissionPolicy
                  refuses any other.
                maxLength: 512
                minLength: 1
                type: string
              gates:
                description: 'Gates are the gates that it passes, or "*" for every
                  gate. Default: all threshold and http gates.'
                items:
                  maxLength: 63
                  type: string
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              job:
                description: 'Job is the one job that it is for. Default: all.'
                properties:
                  kind:
                    description: Kind is such as Job or RayJob. It is Workload for
                      one with no controlling owner, such as a pod group's.
                    maxLength: 63
                    minLength: 1
                    type: string
                  name:
                    description: Name is the job's.
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: Namespace is the job's.
                    maxLength: 63
                    minLength: 1
                    type: string
                  size:
                    description: 'Size is the job''s when the override was made. If
                      it grows beyond that, the gates judge it. Default: any size.'
                    properties:
                      maxRunSeconds:
                        description: 'MaxRunSeconds is its run time. Default: no limit.'
                        format: int64
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      pods:
                        description: Pods counts those of all pod sets.
                        format: int64
                        minimum: 0
                        type: integer
                      requests:
                        additionalProperties:
                          description: 'Limit is an amount of a resource: 16, "0.5",
                            500m, 64Gi.'
                          pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                          x-kubernetes-int-or-string: true
                        description: Requests are the totals of all pods. A resource
                          that is not listed counts as 0.
                        maxProperties: 256
                        type: object
                    required:
                    - pods
                    type: object
                  uid:
                    description: UID tells the job from a later one of the same name.
                    maxLength: 64
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                - namespace
                - uid
                type: object
              namespace:
                description: 'Namespace is the one whose jobs it is for. Default:
                  all.'
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              policy:
                description: 'Policy names a GatePolicy. Default: all.'
                maxLength: 63
                minLength: 1
                type: string
              reason:
                description: Reason is shown to the owners of the Workloads.
                maxLength: 256
                pattern: \S
                type: string
              state:
                description: |-
                  State Closed holds every Workload. Open passes gates. Closed beats Open, but an override for one job beats both.
                  TopUp does neither.
                enum:
                - Open
                - Closed
                - TopUp
                type: string
              topUp:
                description: TopUp adds hours to a budget, for the period in which
                  the override was made.
                properties:
                  gate:
                    description: Gate names a budget gate of the policy.
                    maxLength: 63
                    minLength: 1
                    type: string
                  hours:
                    description: Hours are written as the limit is.
                    pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                    x-kubernetes-int-or-string: true
                  limit:
                    description: Limit is a name in that gate's limits or overrides.
                    maxLength: 317
                    minLength: 1
                    type: string
                  tenant:
                    description: Tenant gets the hours.
                    maxLength: 128
                    minLength: 1
                    type: string
                required:
                - gate
                - hours
                - limit
                - tenant
                type: object
              until:
                description: 'Until is when it ends, such as 2027-01-05T09:00:00Z.
                  Default: when it is ended or deleted.'
                format: date-time
                pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                type: string
            required:
            - by
            - reason
            - state
            type: object
            x-kubernetes-validations:
            - message: cannot be changed; end this override, and make another
              rule: self == oldSelf
            - message: gates goes only with state Open
              rule: '!has(self.gates) || self.state == ''Open'''
            - message: job goes only with state Open
              rule: '!has(self.job) || self.state == ''Open'''
            - message: topUp and state TopUp go together
              rule: has(self.topUp) == (self.state == 'TopUp')
            - message: a top-up needs policy and until
              rule: '!has(self.topUp) || has(self.policy) && has(self.until)'
            - message: namespace goes with neither job nor topUp
              rule: '!has(self.__namespace__) || !has(self.job) && !has(self.topUp)'
          status:
            description: GateOverrideStatus is what the override has done.
            properties:
              conditions:
                description: Conditions holds Ready, which is True while it is in
                  force. The time of its change to Ended is the override's end.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              passed:
                description: Passed lists the first 100 of them.
                items:
                  description: PassedWorkload is one that would have been held.
                  properties:
                    at:
                      description: At is when it was let through.
                      format: date-time
                      type: string
                    gates:
                      description: Gates are those that it was let past, each as policy/gate.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: Name is the Workload's, which has its job's in
                        it.
                      type: string
                    namespace:
                      description: Namespace is the Workload's.
                      type: string
                  required:
                  - at
                  - gates
                  - name
                  - namespace
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              passedTotal:
                description: PassedTotal counts the Workloads that it has let through.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
