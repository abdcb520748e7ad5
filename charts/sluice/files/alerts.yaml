# A Prometheus rule file, which the chart wraps in a PrometheusRule. The runbooks are in docs/monitoring.md.
# Rules drop the pod's labels, so that a change of leader is not a new alert, and keep cluster where it exists.
groups:
- name: sluice
  rules:
  - alert: SluiceNoLeader
    expr: max by (cluster) (sluice_leader) == 0 or absent(sluice_leader)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of Sluice is deciding.
      runbook: docs/on-call.md#take-sluice-out-of-the-path
      description: Jobs in gated queues cannot start, or Prometheus cannot scrape Sluice. Look at its pods and their logs.

  - alert: SluiceCheckInactive
    expr: min by (cluster, check, policy) (sluice_check_active) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: An AdmissionCheck is inactive, which halts its ClusterQueues.
      runbook: docs/monitoring.md#sluicecheckinactive
      description: 'Check {{ $labels.check }} has no valid policy. Run: kubectl describe admissioncheck {{ $labels.check }}'

  - alert: SluicePolicyInvalid
    expr: max by (cluster, policy) (sluice_last_valid_in_force) == 1
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A policy is invalid, and goes on as its last valid version.
      runbook: docs/on-call.md#close-a-policy
      description: 'The last edit to policy {{ $labels.policy }} is not in force. Run: kubectl describe gatepolicy {{ $labels.policy }}'

  - alert: SluiceGateUnknown
    expr: max by (cluster, policy, gate) (sluice_gate_state{state="Unknown"}) == 1
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: A gate has no usable reading.
      runbook: docs/monitoring.md#sluicegateunknown
      description: 'Gate {{ $labels.gate }} of policy {{ $labels.policy }} is Unknown. Run: kubectl describe gatepolicy {{ $labels.policy }}'

  # The two-minute windows carry the hour across a change of leader, when for a moment nobody exports these.
  - alert: SluiceGateClosedTooLong
    expr: |-
      max by (cluster, policy, gate) (max_over_time(sluice_gate_held_workloads[2m])) > 0
      unless max by (cluster, policy, gate) (min_over_time(sluice_gate_state{state="Unknown"}[2m])) == 1
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: A gate has held work for over an hour.
      runbook: docs/on-call.md#let-one-job-through
      description: 'Gate {{ $labels.gate }} of policy {{ $labels.policy }} holds {{ $value }} Workloads. Run: kubectl describe gatepolicy {{ $labels.policy }}'

  - alert: SluicePauseFallsShort
    expr: |-
      max by (cluster, policy, gate) (sluice_pause_shortfall) > 0
      unless on (cluster, policy) sluice_policy_info{mode="Shadow"}
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: A gate is over, and too little may be paused to cover that.
      runbook: docs/pausing.md#when-too-little-may-be-paused
      description: 'Gate {{ $labels.gate }} of policy {{ $labels.policy }} stays over by {{ $value }}. Run: sluice status {{ $labels.policy }}'

  - alert: SluiceBudgetRunningOut
    expr: |-
      max by (cluster, policy, gate, tenant, limit) (sluice_budget_spent_seconds / (sluice_budget_limit_seconds > 0))
      - on (cluster, policy, gate) group_left max by (cluster, policy, gate) (sluice_budget_period_elapsed_ratio) > 0.2
    for: 1h
    labels: {severity: info}
    annotations:
      summary: A tenant will run out of hours before its budget renews.
      runbook: docs/on-call.md#top-up-a-budget
      description: 'Tenant {{ $labels.tenant }} spends its {{ $labels.limit }} in gate {{ $labels.gate }} too fast. Run: sluice status {{ $labels.policy }}'

  - alert: SluiceAdmittingBlind
    expr: sum by (cluster, policy) (increase(sluice_waived_admissions_total{by="OnUnknown"}[10m])) > 0
    labels: {severity: warning}
    annotations:
      summary: Jobs are starting without a reading.
      runbook: docs/on-call.md#close-a-policy
      description: 'Policy {{ $labels.policy }} lets jobs through an Unknown gate. Run: kubectl describe gatepolicy {{ $labels.policy }}'

  - alert: SluiceOverrideForgotten
    expr: max by (cluster, policy) (max_over_time(sluice_endless_overrides[5m])) > 0
    for: 1d
    labels: {severity: warning}
    annotations:
      summary: An override with no end has been in force for a day.
      runbook: docs/on-call.md#account-for-it-afterwards
      description: 'Policy {{ $labels.policy }} is opened or closed by hand. Run: sluice status {{ $labels.policy }}'

  - alert: SluiceQueueBypassed
    expr: max by (cluster, cluster_queue) (max_over_time(sluice_queue_bypassed[2m])) == 1
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: A ClusterQueue has been bypassed for an hour.
      runbook: docs/on-call.md#take-sluice-out-of-the-path
      description: 'No gate holds the jobs of ClusterQueue {{ $labels.cluster_queue }}. Run: sluice bypass --undo'
