---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gatepolicies.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: GatePolicy
    listKind: GatePolicyList
    plural: gatepolicies
    singular: gatepolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.summary
      name: Gates
      type: string
    - jsonPath: .status.waiting
      name: Waiting
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GatePolicy is the set of gates that an AdmissionCheck applies
          to Workloads.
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
            description: GatePolicySpec is the gates, and what happens to the Workloads
              that they hold.
            properties:
              backoff:
                description: Backoff says when a held Workload gives its quota back,
                  and for how long.
                properties:
                  hold:
                    description: Hold is how long a held Workload keeps its quota
                      before a Retry. Default 2m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be Forever or a duration such as 90s, 1h30m or
                        1d
                      rule: self.matches('^(Forever|0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                        && size(self) > 0
                  initial:
                    description: Initial is the first Retry's delay, at least 1s;
                      each later one is twice as long. Default 30s, or max if less.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 1h30m or 1d
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                        && size(self) > 0
                  max:
                    description: Max caps the delay. Default 10m, or initial if more.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 1h30m or 1d
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                        && size(self) > 0
                  park:
                    description: Park false lets a Workload take quota though it would
                      be held, and renews no delay. Default true.
                    type: boolean
                  releaseQuota:
                    description: ReleaseQuota false leaves the quota reserved during
                      the delay, as Kueue does by itself. Default true.
                    type: boolean
                type: object
              deadline:
                description: Deadline ends a long wait.
                properties:
                  after:
                    description: After counts from when the Workload was first held,
                      across retries.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be more than zero
                      rule: self.matches('[1-9]')
                    - message: must be a duration such as 90s, 1h30m or 1d
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                        && size(self) > 0
                  gates:
                    description: 'Gates are the threshold and http gates that Admit
                      passes. Default: all of those.'
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  then:
                    description: |-
                      Then Admit passes gates. Reject deactivates a Workload that a Closed gate holds. If Kueue has
                      objectRetentionPolicies.workloads.afterDeactivatedByKueue, Kueue then deletes the user's Job.
                    enum:
                    - Admit
                    - Reject
                    type: string
                required:
                - after
                - then
                type: object
                x-kubernetes-validations:
                - message: gates goes only with then Admit
                  rule: '!has(self.gates) || (has(self.then) && self.then == ''Admit'')'
              gates:
                description: Gates must all be Open, where they apply, for a Workload
                  to start.
                items:
                  description: Gate is one condition for a Workload to start.
                  properties:
                    budget:
                      description: Budget gives each tenant so many resource-hours
                        in each day, week or month.
                      properties:
                        assume:
                          description: 'Assume is the run time of a job that sets
                            none. Nothing stops such a job if it runs longer. Default:
                            it is held.'
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be more than zero
                            rule: self.matches('[1-9]')
                          - message: must be a duration such as 90s, 1h30m or 1d
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                              && size(self) > 0
                        limits:
                          additionalProperties:
                            description: 'Limit is an amount of a resource: 16, "0.5",
                              500m, 64Gi.'
                            pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                            x-kubernetes-int-or-string: true
                          description: Limits are the hours of each listed resource,
                            or of `pods`, for every tenant. A limit with weights may
                            have any name.
                          maxProperties: 4
                          minProperties: 1
                          type: object
                        overrides:
                          description: Overrides gives named tenants other limits.
                          items:
                            description: TenantLimits is one tenant's own limits.
                            properties:
                              limits:
                                additionalProperties:
                                  description: 'Limit is an amount of a resource:
                                    16, "0.5", 500m, 64Gi.'
                                  pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                                  x-kubernetes-int-or-string: true
                                description: Limits replaces the common limit of each
                                  resource that it lists; the others still hold.
                                maxProperties: 32
                                minProperties: 1
                                type: object
                              tenant:
                                description: Tenant is the tenant's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - limits
                            - tenant
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - tenant
                          x-kubernetes-list-type: map
                        per:
                          description: 'Per is how often the budget renews: each midnight,
                            each Monday, or on the first of each month.'
                          enum:
                          - Day
                          - Week
                          - Month
                          type: string
                        record:
                          description: Record names the GateBudget that keeps what
                            is spent. Set it before you rename the policy or the gate.
                            Default POLICY.GATE.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        tenant:
                          description: Tenant gives the name of a Workload's tenant.
                            Default workload.namespace.
                          maxLength: 16384
                          minLength: 1
                          type: string
                        timeZone:
                          description: TimeZone is that of the midnight. Default UTC.
                          maxLength: 64
                          minLength: 1
                          type: string
                        weights:
                          description: 'Weights say what counts against each limit,
                            and how much. Default: the resource that it is named after.'
                          items:
                            description: Weight counts a resource against a limit.
                              Of those for one limit, the first that fits a resource
                              and its flavor counts.
                            properties:
                              flavor:
                                description: 'Flavor is the ResourceFlavor that Kueue
                                  gives that resource. Default: any.'
                                maxLength: 253
                                type: string
                              limit:
                                description: Limit is a name in limits or overrides.
                                maxLength: 317
                                minLength: 1
                                type: string
                              resource:
                                description: Resource is such as nvidia.com/gpu, or
                                  `pods`.
                                maxLength: 317
                                minLength: 1
                                type: string
                              weight:
                                description: Weight is how much one of the resource
                                  counts, such as 3 or "0.142". Default 1.
                                pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                                x-kubernetes-int-or-string: true
                            required:
                            - limit
                            - resource
                            type: object
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - per
                      type: object
                      x-kubernetes-validations:
                      - message: needs limits or overrides
                        rule: has(self.limits) || has(self.overrides)
                    cloud:
                      description: Cloud holds a Workload until cloud quota or reservations
                        allow its nodes.
                      properties:
                        endMargin:
                          description: EndMargin is how long before a reservation's
                            machines are taken away it stops counting as room. Default
                            10m.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s, 1h30m or 1d
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                              && size(self) > 0
                        ignoreQuotas:
                          description: 'IgnoreQuotas lists quotas that hold nothing,
                            as messages name them: L-417A185B, CPUS_ALL_REGIONS.'
                          items:
                            maxLength: 128
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: set
                        pools:
                          description: Pools says which machines flavors stand for.
                            A flavor needs no entry if its labels, Nodes or NodePools
                            tell.
                          items:
                            description: CloudPool is the machines of one ResourceFlavor.
                              What it leaves out comes from the flavor's labels, Nodes
                              and NodePools.
                            properties:
                              accelerator:
                                description: Accelerator is the GPUs attached to each
                                  Compute Engine N1 machine.
                                properties:
                                  count:
                                    description: Count is how many each machine has.
                                    format: int32
                                    maximum: 64
                                    minimum: 1
                                    type: integer
                                  type:
                                    description: Type is an accelerator type, such
                                      as nvidia-tesla-t4.
                                    maxLength: 63
                                    pattern: ^[a-z][-a-z0-9]*$
                                    type: string
                                required:
                                - count
                                - type
                                type: object
                              allocatable:
                                additionalProperties:
                                  description: 'Limit is an amount of a resource:
                                    16, "0.5", 500m, 64Gi.'
                                  pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                                  x-kubernetes-int-or-string: true
                                description: Allocatable is what a new Node has for
                                  these pods, after its DaemonSets, in place of Sluice's
                                  own figure.
                                maxProperties: 32
                                type: object
                              capacityType:
                                description: 'CapacityType is how the machines are
                                  bought. Default: Reserved if a reservation is named,
                                  else as its Nodes and NodePools are, else OnDemand.'
                                enum:
                                - OnDemand
                                - Spot
                                - Reserved
                                type: string
                              flavor:
                                description: Flavor names a ResourceFlavor.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              instanceType:
                                description: InstanceType is an instance or machine
                                  type, such as p5.48xlarge, a3-highgpu-8g or Standard_ND96isr_H100_v5.
                                maxLength: 63
                                pattern: ^[a-zA-Z][-a-zA-Z0-9._]*$
                                type: string
                              instanceTypes:
                                description: InstanceTypes are several, of which any
                                  will do.
                                items:
                                  maxLength: 63
                                  pattern: ^[a-zA-Z][-a-zA-Z0-9._]*$
                                  type: string
                                maxItems: 32
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              project:
                                description: Project is the Google Cloud project that
                                  owns the reservation, if it is not the provider's.
                                maxLength: 128
                                pattern: ^[a-z0-9][-a-z0-9.:]*$
                                type: string
                              reservation:
                                description: Reservation is the ID of an AWS reservation
                                  or Capacity Block, or the name of a Compute Engine
                                  reservation or of an Azure capacity reservation
                                  group.
                                maxLength: 80
                                pattern: ^[a-zA-Z0-9][-a-zA-Z0-9._]*$
                                type: string
                              zone:
                                description: 'Zone is the one zone that the machines
                                  are in: its name or, on AWS, its ID.'
                                maxLength: 63
                                pattern: ^[a-z][-a-z0-9]*$
                                type: string
                            required:
                            - flavor
                            type: object
                            x-kubernetes-validations:
                            - message: takes instanceType or instanceTypes, not both
                              rule: '!has(self.instanceType) || !has(self.instanceTypes)'
                            - message: Spot machines cannot use a reservation
                              rule: '!has(self.reservation) || !has(self.capacityType)
                                || self.capacityType != ''Spot'''
                          maxItems: 256
                          type: array
                          x-kubernetes-list-map-keys:
                          - flavor
                          x-kubernetes-list-type: map
                        uncovered:
                          description: Uncovered is what becomes of jobs on a flavor
                            whose machines the gate cannot find. Default Hold.
                          enum:
                          - Pass
                          - Hold
                          type: string
                      type: object
                    hold:
                      description: Hold replaces backoff.hold for this gate. For tenantQuota,
                        schedule and budget the default is 0s.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be Forever or a duration such as 90s, 1h30m
                          or 1d
                        rule: self.matches('^(Forever|0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                          && size(self) > 0
                    http:
                      description: HTTP judges a JSON reply.
                      properties:
                        open:
                          description: Open is CEL over `response` and `workload`
                            that gives true to allow the Workload.
                          maxLength: 16384
                          minLength: 1
                          type: string
                        path:
                          description: Path follows the provider's URL, and may end
                            in a query string.
                          maxLength: 2048
                          pattern: ^/([^/#\s][^#\s]*)?$
                          type: string
                      required:
                      - open
                      type: object
                    maxStale:
                      description: MaxStale is how long the last good reading stands
                        in while reads fail. Default 1m.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration such as 90s, 1h30m or 1d
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                          && size(self) > 0
                    message:
                      description: Message is your own words, which the owner of a
                        job reads first when this gate is Closed to it.
                      maxLength: 256
                      type: string
                    name:
                      description: Name appears in messages and status. It has lower-case
                        letters, digits and dashes.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    onUnknown:
                      description: OnUnknown Admit allows Workloads once the gate
                        has had no usable answer for maxStale. Default Hold.
                      enum:
                      - Hold
                      - Admit
                      type: string
                    pause:
                      description: Pause stops running jobs while the gate is over.
                        It is for promql, schedule and budget gates.
                      properties:
                        after:
                          description: After is how long the gate must have been over.
                            Default 30s.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s, 1h30m or 1d
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                              && size(self) > 0
                        jobs:
                          description: Jobs gives true for the running Workloads that
                            may be paused.
                          maxLength: 16384
                          minLength: 1
                          type: string
                        rate:
                          description: 'Rate limits how fast the gate pauses. Default:
                            no limit, and for a threshold one a minute.'
                          properties:
                            per:
                              description: Per is the window's length.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be more than zero
                                rule: self.matches('[1-9]')
                              - message: must be a duration such as 90s, 1h30m or
                                  1d
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                                  && size(self) > 0
                            workloads:
                              description: Workloads is the most that are paused in
                                one window.
                              format: int32
                              maximum: 1000000
                              minimum: 1
                              type: integer
                          required:
                          - per
                          - workloads
                          type: object
                      required:
                      - jobs
                      type: object
                    plugin:
                      description: Plugin is a gate compiled into a custom build of
                        Sluice.
                      properties:
                        config:
                          description: Config is handed to the gate type as it stands.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        name:
                          description: Name is the name that the gate type was registered
                            with.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    promql:
                      description: PromQL judges the result of a query.
                      properties:
                        default:
                          description: Default is the value when no series matches.
                            Without it that is Unknown, as it is if no series has
                            a label that match names.
                          type: number
                        headroom:
                          description: Headroom is Open while the one matched series,
                            less what was granted, covers the demand.
                          properties:
                            demand:
                              anyOf:
                              - type: integer
                              - type: string
                              description: 'Demand is how much of the pool a Workload
                                needs: CEL that gives a number, or a whole number.
                                Put a fraction in quotes.'
                              maxLength: 16384
                              minLength: 1
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: a plain number must be from 0 to 2147483647;
                                  put a larger one in quotes
                                rule: type(self) == string || (self >= 0 && self <=
                                  2147483647)
                            pool:
                              description: Pool names the pool, so that gates with
                                other queries or providers can share it.
                              maxLength: 63
                              minLength: 1
                              type: string
                            settle:
                              description: Settle is how long after a Workload starts
                                the query shows its use.
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s, 1h30m or
                                  1d
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                                  && size(self) > 0
                          required:
                          - demand
                          - settle
                          type: object
                        match:
                          additionalProperties:
                            description: Expression is CEL over `workload`.
                            maxLength: 16384
                            minLength: 1
                            type: string
                          description: 'Match picks a Workload''s series: each label
                            maps to CEL that gives a string or a list of strings.'
                          maxProperties: 8
                          type: object
                        mustChangeWithin:
                          description: MustChangeWithin makes a series Unknown once
                            its value has stood still for longer.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be more than zero
                            rule: self.matches('[1-9]')
                          - message: must be a duration such as 90s, 1h30m or 1d
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                              && size(self) > 0
                        plausible:
                          description: Plausible bounds the values that can be true.
                            For any other, the series' last good value stands in for
                            maxStale.
                          minProperties: 1
                          properties:
                            above:
                              description: Above is a lower bound that the value may
                                not reach.
                              type: number
                            atLeast:
                              description: AtLeast is a lower bound that the value
                                may reach.
                              type: number
                            atMost:
                              description: AtMost is an upper bound that the value
                                may reach.
                              type: number
                            below:
                              description: Below is an upper bound that the value
                                may not reach.
                              type: number
                          type: object
                          x-kubernetes-validations:
                          - message: takes below or atMost, not both
                            rule: '!(has(self.below) && has(self.atMost))'
                          - message: takes above or atLeast, not both
                            rule: '!(has(self.above) && has(self.atLeast))'
                        query:
                          description: Query is sent as written, once per TTL, whatever
                            the Workloads.
                          maxLength: 16384
                          pattern: \S
                          type: string
                        threshold:
                          description: Threshold is Open while every matched series
                            is within its bounds.
                          properties:
                            above:
                              description: Above is a lower bound that the value may
                                not reach.
                              type: number
                            atLeast:
                              description: AtLeast is a lower bound that the value
                                may reach.
                              type: number
                            atMost:
                              description: AtMost is an upper bound that the value
                                may reach.
                              type: number
                            below:
                              description: Below is an upper bound that the value
                                may not reach.
                              type: number
                            hysteresis:
                              description: Hysteresis is how far inside the bounds
                                a series must be for a closed gate, or one with no
                                history, to open.
                              minimum: 0
                              type: number
                          type: object
                          x-kubernetes-validations:
                          - message: 'needs a bound: below, atMost, above or atLeast'
                            rule: has(self.below) || has(self.atMost) || has(self.above)
                              || has(self.atLeast)
                          - message: takes below or atMost, not both
                            rule: '!(has(self.below) && has(self.atMost))'
                          - message: takes above or atLeast, not both
                            rule: '!(has(self.above) && has(self.atLeast))'
                          - message: no value is within these bounds
                            rule: '!(has(self.above) && has(self.below) && self.above
                              >= self.below) && !(has(self.above) && has(self.atMost)
                              && self.above >= self.atMost) && !(has(self.atLeast)
                              && has(self.below) && self.atLeast >= self.below) &&
                              !(has(self.atLeast) && has(self.atMost) && self.atLeast
                              > self.atMost)'
                      required:
                      - query
                      type: object
                      x-kubernetes-validations:
                      - message: needs exactly one of threshold, headroom
                        rule: has(self.threshold) != has(self.headroom)
                    provider:
                      description: Provider names the GateProvider to ask.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    schedule:
                      description: Schedule is Open at certain wall-clock times.
                      properties:
                        closed:
                          description: Closed lists the times at which no job starts,
                            whatever open says.
                          items:
                            description: Closure is one stretch of time or, with days,
                              one that recurs.
                            properties:
                              days:
                                description: Days are those on which it recurs, written
                                  as Mon or Monday.
                                items:
                                  maxLength: 16
                                  type: string
                                maxItems: 7
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              from:
                                description: From is when it begins, such as "2027-01-09T08:00"
                                  or "2027-01-09". For one that recurs it is a time
                                  of day, by default 00:00.
                                maxLength: 40
                                type: string
                              reason:
                                description: Reason is shown to the owners of jobs,
                                  such as maintenance.
                                maxLength: 128
                                type: string
                              to:
                                description: To is when it ends. A date alone is the
                                  start of that day. For one that recurs it is a time
                                  of day, by default 24:00.
                                maxLength: 40
                                type: string
                              week:
                                description: 'Week picks one of those days in each
                                  month: 1 to 5 for the first to the fifth, or -1
                                  for the last. Default: all.'
                                enum:
                                - -1
                                - 1
                                - 2
                                - 3
                                - 4
                                - 5
                                format: int32
                                type: integer
                            type: object
                            x-kubernetes-validations:
                            - message: needs from and to, or days
                              rule: has(self.days) || has(self.from) && has(self.to)
                            - message: week needs days
                              rule: '!has(self.week) || has(self.days)'
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        mustFinish:
                          description: MustFinish lets a job start only if it ends
                            before the next entry of closed begins.
                          properties:
                            assume:
                              description: 'Assume is the run time of a job that sets
                                none. Nothing stops such a job if it runs longer.
                                Default: it is held.'
                              maxLength: 32
                              type: string
                              x-kubernetes-validations:
                              - message: must be more than zero
                                rule: self.matches('[1-9]')
                              - message: must be a duration such as 90s, 1h30m or
                                  1d
                                rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                                  && size(self) > 0
                            withinOpen:
                              description: WithinOpen also has a job end before its
                                window does. Windows that touch count as one.
                              type: boolean
                          type: object
                        open:
                          description: 'Open lists the windows in which jobs start.
                            Default: always.'
                          items:
                            description: WeeklyWindow is a time of day on some days.
                              One that passes midnight belongs to the day on which
                              it begins.
                            properties:
                              dates:
                                description: Dates are single days, such as "2027-01-01",
                                  in place of days.
                                items:
                                  maxLength: 40
                                  type: string
                                maxItems: 128
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              days:
                                description: 'Days are written as Mon or Monday, in
                                  any case. Default: every day.'
                                items:
                                  maxLength: 16
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a day such as Mon or Monday
                                    rule: self.matches('^(?i)(mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day)$')
                                maxItems: 7
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: atomic
                              from:
                                description: From is when it opens. Default 00:00.
                                maxLength: 16
                                type: string
                                x-kubernetes-validations:
                                - message: must be a time of day such as 06:00 or
                                    22:30
                                  rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                              to:
                                description: To is when it closes, on the next day
                                  if that is before from. Default 24:00.
                                maxLength: 16
                                type: string
                                x-kubernetes-validations:
                                - message: must be a time of day such as 06:00 or
                                    22:30
                                  rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            type: object
                            x-kubernetes-validations:
                            - message: takes days or dates; for both, list two windows
                              rule: '!has(self.days) || !has(self.dates)'
                          maxItems: 64
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        timeZone:
                          description: TimeZone is that of all its times. Default
                            UTC.
                          maxLength: 64
                          minLength: 1
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: needs open or closed
                        rule: has(self.open) || has(self.closed)
                      - message: mustFinish goes by closed, and needs it or withinOpen
                        rule: '!has(self.mustFinish) || has(self.closed) || has(self.mustFinish.withinOpen)
                          && self.mustFinish.withinOpen'
                      - message: mustFinish.withinOpen goes by open, and needs it
                        rule: '!has(self.mustFinish) || !has(self.mustFinish.withinOpen)
                          || has(self.open)'
                    tenantQuota:
                      description: TenantQuota caps what one tenant holds across namespaces
                        and ClusterQueues.
                      properties:
                        limits:
                          additionalProperties:
                            description: 'Limit is an amount of a resource: 16, "0.5",
                              500m, 64Gi.'
                            pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                            x-kubernetes-int-or-string: true
                          description: Limits caps each listed resource, `pods` or
                            `jobs`, for every tenant. A limit with weights may have
                            any name.
                          maxProperties: 32
                          minProperties: 1
                          type: object
                        overrides:
                          description: Overrides gives named tenants other limits.
                          items:
                            description: TenantLimits is one tenant's own limits.
                            properties:
                              limits:
                                additionalProperties:
                                  description: 'Limit is an amount of a resource:
                                    16, "0.5", 500m, 64Gi.'
                                  pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                                  x-kubernetes-int-or-string: true
                                description: Limits replaces the common limit of each
                                  resource that it lists; the others still hold.
                                maxProperties: 32
                                minProperties: 1
                                type: object
                              tenant:
                                description: Tenant is the tenant's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - limits
                            - tenant
                            type: object
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-map-keys:
                          - tenant
                          x-kubernetes-list-type: map
                        tenant:
                          description: Tenant gives the name of a Workload's tenant.
                            Default workload.namespace.
                          maxLength: 16384
                          minLength: 1
                          type: string
                        weights:
                          description: 'Weights say what counts against each limit,
                            and how much. Default: the resource that it is named after.'
                          items:
                            description: Weight counts a resource against a limit.
                              Of those for one limit, the first that fits a resource
                              and its flavor counts.
                            properties:
                              flavor:
                                description: 'Flavor is the ResourceFlavor that Kueue
                                  gives that resource. Default: any.'
                                maxLength: 253
                                type: string
                              limit:
                                description: Limit is a name in limits or overrides.
                                maxLength: 317
                                minLength: 1
                                type: string
                              resource:
                                description: Resource is such as nvidia.com/gpu, or
                                  `pods`.
                                maxLength: 317
                                minLength: 1
                                type: string
                              weight:
                                description: Weight is how much one of the resource
                                  counts, such as 3 or "0.142". Default 1.
                                pattern: ^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$
                                x-kubernetes-int-or-string: true
                            required:
                            - limit
                            - resource
                            type: object
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-validations:
                      - message: needs limits or overrides
                        rule: has(self.limits) || has(self.overrides)
                    ttl:
                      description: TTL is the time from one read to the next, at least
                        1s. Default 15s, and for cloud 60s.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be at least 1s
                        rule: 'self.matches(''^([0-9]{1,6}([.][0-9]+)?(ns|us|ms|s|m|h))+$'')
                          ? duration(self) >= duration(''1s'') : self.matches(''[1-9]'')'
                      - message: must be a duration such as 90s, 1h30m or 1d
                        rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                          && size(self) > 0
                    when:
                      description: When gives false for the Workloads that this gate
                        does not apply to.
                      maxLength: 16384
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: needs exactly one of promql, cloud, tenantQuota, http,
                      schedule, budget, plugin
                    rule: '[has(self.promql), has(self.cloud), has(self.tenantQuota),
                      has(self.http), has(self.schedule), has(self.budget), has(self.plugin)].exists_one(x,
                      x)'
                  - message: needs a provider
                    rule: has(self.provider) || !(has(self.promql) || has(self.cloud)
                      || has(self.http))
                  - message: a tenantQuota gate reads nothing, so it takes no provider,
                      ttl, maxStale or onUnknown
                    rule: '!has(self.tenantQuota) || !(has(self.provider) || has(self.ttl)
                      || has(self.maxStale) || has(self.onUnknown))'
                  - message: a schedule or budget gate reads nothing, so it takes
                      no provider, ttl, maxStale or onUnknown
                    rule: '!(has(self.schedule) || has(self.budget)) || !(has(self.provider)
                      || has(self.ttl) || has(self.maxStale) || has(self.onUnknown))'
                  - message: only a promql, schedule or budget gate can pause
                    rule: '!has(self.pause) || has(self.promql) || has(self.schedule)
                      || has(self.budget)'
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              mode:
                default: Enforce
                description: Mode Shadow admits everything, and records what Enforce
                  would have done.
                enum:
                - Enforce
                - Shadow
                type: string
              override:
                description: Override opens or closes the policy by hand.
                properties:
                  gates:
                    description: 'Gates are the gates that an Open override passes,
                      or "*" for every gate. Default: all threshold and http gates.'
                    items:
                      maxLength: 63
                      type: string
                    maxItems: 32
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                  reason:
                    description: Reason is shown to the owners of the Workloads.
                    maxLength: 256
                    type: string
                  state:
                    description: State Closed holds every Workload. Open passes gates.
                    enum:
                    - Open
                    - Closed
                    type: string
                  until:
                    description: 'Until is when the override ends, such as 2027-01-05T09:00:00Z.
                      Default: when it is removed.'
                    format: date-time
                    pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                    type: string
                required:
                - state
                type: object
                x-kubernetes-validations:
                - message: gates goes only with state Open
                  rule: '!has(self.gates) || (has(self.state) && self.state == ''Open'')'
              queueing:
                default: BestEffortFIFO
                description: Queueing StrictFIFO makes a Workload that does not fit
                  block later claims on the same pool.
                enum:
                - BestEffortFIFO
                - StrictFIFO
                type: string
              rampUp:
                description: RampUp limits how fast Workloads are let through.
                properties:
                  per:
                    description: Per is the window's length.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be more than zero
                      rule: self.matches('[1-9]')
                    - message: must be a duration such as 90s, 1h30m or 1d
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                        && size(self) > 0
                  workloads:
                    description: Workloads is the most that start in one window.
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                required:
                - per
                - workloads
                type: object
              steer:
                description: Steer sends a Workload that is held on one flavor to
                  another of its queue's on which it would be allowed.
                type: boolean
            required:
            - gates
            type: object
            x-kubernetes-validations:
            - message: override.gates must name gates of this policy
              rule: '!has(self.override) || !has(self.override.gates) || !has(self.gates)
                || self.override.gates.all(n, n == ''*'' || self.gates.exists(g, g.name
                == n))'
            - message: deadline.gates must name gates of this policy
              rule: '!has(self.deadline) || !has(self.deadline.gates) || !has(self.gates)
                || self.deadline.gates.all(n, self.gates.exists(g, g.name == n))'
          status:
            description: GatePolicyStatus is what the policy sees now.
            properties:
              checks:
                description: Checks are the AdmissionChecks that use the policy.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: Conditions holds Ready.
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
              controllerNamespace:
                description: ControllerNamespace has the Lease sluice-passes, which
                  is renewed only while Sluice is deciding.
                type: string
              gates:
                description: Gates has an entry for each gate, while an AdmissionCheck
                  uses the policy.
                items:
                  description: 'GateStatus is one gate at its worst: the series, pool
                    or tenant with the least room.'
                  properties:
                    bound:
                      description: Bound is what the value must be, such as "below
                        85".
                      type: string
                    claimed:
                      description: Claimed is what Sluice has granted and the reading
                        cannot show yet.
                      type: number
                    headroom:
                      description: Headroom is what the gate can still grant.
                      type: number
                    lower:
                      description: Lower is the least that the value may be now, hysteresis
                        included.
                      type: number
                    message:
                      description: Message explains the state, with the backend's
                        own words if it fails.
                      maxLength: 1024
                      type: string
                    name:
                      description: Name is the gate's name.
                      type: string
                    pause:
                      description: Pause is there for a gate that has one.
                      properties:
                        due:
                          description: Due counts the running Workloads that it is
                            about to pause or, in Shadow mode, would pause now.
                          format: int32
                          type: integer
                        dueWorkloads:
                          description: DueWorkloads are the first of those, as namespace/name,
                            in the order in which they go.
                          items:
                            type: string
                          maxItems: 50
                          type: array
                          x-kubernetes-list-type: atomic
                        message:
                          description: Message says how the gate is over, and until
                            when it cools down. Otherwise it is left out.
                          maxLength: 1024
                          type: string
                        paused:
                          description: Paused counts the Workloads that this gate
                            has paused, and that have not been let through again.
                          format: int32
                          type: integer
                        shortfall:
                          description: Shortfall is how far a headroom stays below
                            0 once all that may be paused has been.
                          type: number
                      type: object
                    readAt:
                      description: ReadAt is when the last good reading was begun.
                      format: date-time
                      type: string
                    state:
                      description: State is Open, Closed or Unknown.
                      type: string
                    upper:
                      description: Upper is the most.
                      type: number
                    value:
                      description: Value is the number that is compared with the bound.
                      type: number
                    waiting:
                      description: Waiting counts the Workloads that this gate holds.
                      format: int32
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                  required:
                  - name
                  - state
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              lastValid:
                description: LastValid is the last version of the spec that compiled.
                  It stands in while the spec is invalid.
                properties:
                  generation:
                    description: Generation is the policy's at that time.
                    format: int64
                    type: integer
                  inForce:
                    description: InForce is set while it stands in.
                    type: boolean
                  spec:
                    description: Spec has the fields of the policy's spec.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  uid:
                    description: UID is the policy's, so that a copy of the status
                      is of no use to another.
                    type: string
                required:
                - generation
                - spec
                - uid
                type: object
              overrides:
                description: 'Overrides are those in force for all of its jobs: its
                  own, and GateOverrides.'
                items:
                  description: OverrideStatus is an override that is in force for
                    all of a policy's jobs, or all those of one namespace.
                  properties:
                    by:
                      description: By is who made the GateOverride.
                      type: string
                    message:
                      description: Message says what it does, and what not.
                      type: string
                    name:
                      description: Name is the GateOverride's. It is empty for the
                        policy's own spec.override.
                      type: string
                    namespace:
                      description: Namespace is the one that it is for, if not all.
                      type: string
                    passes:
                      description: Passes are the gates that it passes now. An Open
                        override with none does nothing.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    reason:
                      description: Reason is the operator's.
                      type: string
                    state:
                      description: State is Open or Closed.
                      type: string
                    until:
                      description: Until is when it ends, if it has an end.
                      format: date-time
                      type: string
                  required:
                  - message
                  - state
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              summary:
                description: Summary is the gates' states in one line.
                type: string
              unavoidableFlavors:
                description: UnavoidableFlavors are those that steer cannot keep a
                  Workload from, as another flavor has all their node labels.
                items:
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              uncoveredFlavors:
                description: UncoveredFlavors are those of its ClusterQueues that
                  a gate cannot judge.
                items:
                  description: UncoveredFlavor is a ResourceFlavor whose jobs a gate
                    does not count.
                  properties:
                    flavor:
                      description: Flavor is its name.
                      type: string
                    gate:
                      description: Gate is the gate's name.
                      type: string
                    message:
                      description: Message says why.
                      maxLength: 1024
                      type: string
                  required:
                  - flavor
                  - gate
                  - message
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              waiting:
                description: Waiting counts the Workloads that this policy holds,
                  with those that are queued, parked, paused or backing off.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 63 characters and no dots, or an
            AdmissionCheck cannot refer to it
          rule: self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      status: {}
