---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gateusages.sluice.dev
spec:
  group: sluice.dev
  names:
    kind: GateUsage
    listKind: GateUsageList
    plural: gateusages
    singular: gateusage
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.policy
      name: Policy
      type: string
    - jsonPath: .spec.gate
      name: Gate
      type: string
    - jsonPath: .spec.from
      name: From
      type: string
    - jsonPath: .spec.to
      name: To
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GateUsage is what the tenants of one budget spent in a period
          that has ended. Sluice deletes it after 13 months.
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
            description: GateUsageSpec is one period's use.
            properties:
              from:
                description: From is when the period began.
                format: date-time
                type: string
              gate:
                description: Gate is the name that the gate had.
                type: string
              policy:
                description: Policy is the name that the GatePolicy had.
                type: string
              record:
                description: Record names the GateBudget that had the period.
                type: string
              tenants:
                description: Tenants are those that spent anything.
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
              timeZone:
                description: TimeZone is that of the period's midnights.
                maxLength: 64
                minLength: 1
                type: string
              to:
                description: To is when it ended.
                format: date-time
                type: string
            required:
            - from
            - gate
            - policy
            - record
            - timeZone
            - to
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
