# As the release at this commit stored them.
apiVersion: v1
items:
- apiVersion: sluice.dev/v1alpha1
  kind: GateProvider
  metadata:
    creationTimestamp: "2026-12-25T23:31:59Z"
    generation: 2
    name: upgraded
    resourceVersion: "293"
    uid: c8576ce9-75ee-4460-b6d7-4bd9db321c9f
  spec:
    prometheus:
      url: http://prometheus.monitoring:9090
    timeout: 2s
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T23:32:02Z"
      message: The provider can be used
      observedGeneration: 2
      reason: Valid
      status: "True"
      type: Ready
    type: prometheus
- apiVersion: sluice.dev/v1alpha1
  kind: GatePolicy
  metadata:
    creationTimestamp: "2026-12-25T23:32:03Z"
    generation: 1
    name: upgraded
    resourceVersion: "368"
    uid: b07ab7bd-bf1c-479e-b457-4a9359606891
  spec:
    backoff:
      hold: Forever
      initial: 1h
      max: 4h
    gates:
    - name: licences
      promql:
        headroom:
          demand: workload.pods
          settle: 1h
        query: sum(free{test="upgraded"})
      provider: upgraded
      ttl: 1s
    - hold: 0s
      name: temperature
      promql:
        query: max(temp{test="upgraded"})
        threshold:
          below: 85
      provider: upgraded
      ttl: 1s
      when: '''hot'' in workload.podSets[0].annotations'
    mode: Enforce
    queueing: BestEffortFIFO
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T23:32:03Z"
      message: The policy is in use
      observedGeneration: 1
      reason: Valid
      status: "True"
      type: Ready
    gates:
    - bound: at least claims plus demand
      claimed: 6
      message: 0 free at 23:32:06Z (6 measured, less 6 just granted)
      name: licences
      readAt: "2026-12-25T23:32:06Z"
      state: Closed
      value: 6
      waiting: 2
    - bound: below 85
      message: 91 at 23:32:06Z, needs below 85
      name: temperature
      readAt: "2026-12-25T23:32:06Z"
      state: Closed
      value: 91
      waiting: 1
    summary: licences Closed, temperature Closed
    waiting: 2
kind: List
metadata:
  resourceVersion: ""
