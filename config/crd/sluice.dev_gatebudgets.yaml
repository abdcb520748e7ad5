---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gatebudgets.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: GateBudget
    listKind: GateBudgetList
    plural: gatebudgets
    singular: gatebudget
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.per
      name: Per
      type: string
    - jsonPath: .status.periodEnd
      name: Renews
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GateBudget is Sluice's record of what the tenants of one budget
          gate have spent. It outlives the gate and its policy.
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
            description: GateBudgetSpec is the gate as Sluice last saw it.
            properties:
              format:
                description: Format is 1. Sluice neither reads nor replaces a record
                  of a later format.
                format: int32
                type: integer
              gate:
                description: Gate is the gate's name.
                type: string
              per:
                description: Per is the gate's.
                enum:
                - Day
                - Week
                - Month
                type: string
              policy:
                description: Policy is the GatePolicy's name.
                type: string
              timeZone:
                description: TimeZone is the gate's.
                maxLength: 64
                minLength: 1
                type: string
            required:
            - format
            - gate
            - per
            - policy
            - timeZone
            type: object
          status:
            description: Status is no subresource, so that a restore from a backup
              brings it back.
            properties:
              carriedOver:
                additionalProperties:
                  additionalProperties:
                    type: number
                  type: object
                description: CarriedOver has, for each limit that is gone, those that
                  took over its hours, and at what weight.
                type: object
              countedUntil:
                description: CountedUntil is the time up to which all use is in here.
                format: date-time
                type: string
              periodEnd:
                description: PeriodEnd is when the budget renews.
                format: date-time
                type: string
              tenants:
                description: Tenants are those that have spent or been promised anything.
                items:
                  description: TenantBudget is one tenant's use.
                  properties:
                    name:
                      description: Name is the tenant's.
                      type: string
                    resources:
                      additionalProperties:
                        description: Hours are one tenant's of one resource, in one
                          period.
                        properties:
                          limit:
                            description: Limit is left out if no gate sets one now.
                            type: number
                          promised:
                            description: Promised is what those that were let through
                              may still use.
                            type: number
                          spent:
                            description: Spent is what its jobs have used.
                            type: number
                          toppedUp:
                            description: ToppedUp is the part of the limit that was
                              added for this period.
                            type: number
                        required:
                        - spent
                        type: object
                      description: Resources has its resource-hours, by the name of
                        the limit.
                      type: object
                  required:
                  - name
                  - resources
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              weighted:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: Weighted names the resources that each limit with weights
                  counts.
                type: object
            required:
            - countedUntil
            - periodEnd
            type: object
        required:
        - spec
        - status
        type: object
    served: true
    storage: true
    subresources: {}
