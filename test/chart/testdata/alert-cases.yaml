# For `promtool test rules`. A case with no exp_alerts wants quiet.
rule_files: [rules.yaml]
tests:
- name: a failover is quiet, standbys alone fire, and so does silence
  interval: 1m
  input_series:
  - {series: 'sluice_leader{pod="a"}', values: 1x9 stale}
  - {series: 'sluice_leader{pod="b"}', values: 0x11 1x7 0x9 stale}
  alert_rule_test:
  - {alertname: SluiceNoLeader, eval_time: 9m}
  - {alertname: SluiceNoLeader, eval_time: 11m}
  - {alertname: SluiceNoLeader, eval_time: 24m}
  - alertname: SluiceNoLeader
    eval_time: 26m
    exp_alerts: &no-leader
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No replica of Sluice is deciding.
        runbook: docs/on-call.md#take-sluice-out-of-the-path
        description: Jobs in gated queues cannot start, or Prometheus cannot scrape Sluice. Look at its pods and their logs.
  - {alertname: SluiceNoLeader, eval_time: 45m, exp_alerts: *no-leader}

- name: a check that stays inactive fires, and one applied just before its policy does not
  interval: 1m
  input_series:
  - {series: 'sluice_check_active{check="gpu", policy="training"}', values: 0x9 1x5}
  - {series: 'sluice_check_active{check="new", policy="new"}', values: 1x3 0x2 1x9}
  alert_rule_test:
  - {alertname: SluiceCheckInactive, eval_time: 4m}
  - alertname: SluiceCheckInactive
    eval_time: 6m
    exp_alerts:
    - exp_labels: {severity: critical, check: gpu, policy: training}
      exp_annotations:
        summary: An AdmissionCheck is inactive, which halts its ClusterQueues.
        runbook: docs/monitoring.md#sluicecheckinactive
        description: 'Check gpu has no valid policy. Run: kubectl describe admissioncheck gpu'
  - {alertname: SluiceCheckInactive, eval_time: 11m}

- name: a policy that stays invalid fires, and one that is mended at once does not
  interval: 1m
  input_series:
  - {series: 'sluice_last_valid_in_force{policy="training"}', values: 1x9 0x5}
  - {series: 'sluice_last_valid_in_force{policy="mended"}', values: 0x3 1x2 0x9}
  alert_rule_test:
  - {alertname: SluicePolicyInvalid, eval_time: 4m}
  - alertname: SluicePolicyInvalid
    eval_time: 6m
    exp_alerts:
    - exp_labels: {severity: warning, policy: training}
      exp_annotations:
        summary: A policy is invalid, and goes on as its last valid version.
        runbook: docs/on-call.md#close-a-policy
        description: 'The last edit to policy training is not in force. Run: kubectl describe gatepolicy training'
  - {alertname: SluicePolicyInvalid, eval_time: 11m}

- name: a gate that stays Unknown fires across a change of pod, and a blip or a Closed gate does not
  interval: 1m
  input_series:
  - {series: 'sluice_gate_state{pod="a", policy="training", gate="heat", state="Unknown"}', values: 1x5 stale}
  - {series: 'sluice_gate_state{pod="b", policy="training", gate="heat", state="Unknown"}', values: _x6 1x9 0x5}
  - {series: 'sluice_gate_state{policy="training", gate="blip", state="Unknown"}', values: 0x7 1x5 0x9}
  - {series: 'sluice_gate_state{policy="training", gate="shut", state="Closed"}', values: 1x20}
  alert_rule_test:
  - {alertname: SluiceGateUnknown, eval_time: 9m}
  - alertname: SluiceGateUnknown
    eval_time: 11m
    exp_alerts:
    - exp_labels: {severity: warning, policy: training, gate: heat}
      exp_annotations:
        summary: A gate has no usable reading.
        runbook: docs/monitoring.md#sluicegateunknown
        description: 'Gate heat of policy training is Unknown. Run: kubectl describe gatepolicy training'
  - {alertname: SluiceGateUnknown, eval_time: 17m}

- name: an hour with work held fires despite a gap, and an idle, Unknown or draining gate does not
  interval: 1m
  input_series:
  - {series: 'sluice_gate_held_workloads{pod="a", policy="training", gate="heat"}', values: 7x29 stale}
  - {series: 'sluice_gate_held_workloads{pod="b", policy="training", gate="heat"}', values: _x31 7x39 0x9}
  - {series: 'sluice_gate_held_workloads{policy="training", gate="idle"}', values: 0x80}
  - {series: 'sluice_gate_state{policy="training", gate="idle", state="Closed"}', values: 1x80}
  - {series: 'sluice_gate_held_workloads{policy="training", gate="broken"}', values: 3x80}
  - {series: 'sluice_gate_state{policy="training", gate="broken", state="Unknown"}', values: 1x80}
  - {series: 'sluice_gate_held_workloads{policy="training", gate="draining"}', values: 3x30 0x5 3x43}
  alert_rule_test:
  - {alertname: SluiceGateClosedTooLong, eval_time: 59m}
  - alertname: SluiceGateClosedTooLong
    eval_time: 61m
    exp_alerts:
    - exp_labels: {severity: warning, policy: training, gate: heat}
      exp_annotations:
        summary: A gate has held work for over an hour.
        runbook: docs/on-call.md#let-one-job-through
        description: 'Gate heat of policy training holds 7 Workloads. Run: kubectl describe gatepolicy training'
  - {alertname: SluiceGateClosedTooLong, eval_time: 75m}

- name: a shortfall that lasts fires, and a brief one or one in Shadow mode does not
  interval: 1m
  input_series:
  - {series: 'sluice_pause_shortfall{policy="power", gate="watts"}', values: 0 900 0 600x5 0x5}
  - {series: 'sluice_pause_shortfall{policy="trial", gate="watts"}', values: 600x14}
  - {series: 'sluice_policy_info{policy="power", mode="Enforce"}', values: 1x14}
  - {series: 'sluice_policy_info{policy="trial", mode="Shadow"}', values: 1x14}
  alert_rule_test:
  - {alertname: SluicePauseFallsShort, eval_time: 4m}
  - alertname: SluicePauseFallsShort
    eval_time: 6m
    exp_alerts:
    - exp_labels: {severity: critical, policy: power, gate: watts}
      exp_annotations:
        summary: A gate is over, and too little may be paused to cover that.
        runbook: docs/pausing.md#when-too-little-may-be-paused
        description: 'Gate watts of policy power stays over by 600. Run: sluice status power'
  - {alertname: SluicePauseFallsShort, eval_time: 11m}

- name: a tenant that is far ahead of the period fires, and one that keeps pace does not
  interval: 1m
  input_series:
  - {series: 'sluice_budget_period_elapsed_ratio{policy="teams", gate="hours"}', values: 0.5x70}
  - {series: 'sluice_budget_spent_seconds{policy="teams", gate="hours", tenant="red", limit="gpu"}', values: 80x70}
  - {series: 'sluice_budget_limit_seconds{policy="teams", gate="hours", tenant="red", limit="gpu"}', values: 100x65 200x5}
  - {series: 'sluice_budget_spent_seconds{policy="teams", gate="hours", tenant="blue", limit="gpu"}', values: 60x70}
  - {series: 'sluice_budget_limit_seconds{policy="teams", gate="hours", tenant="blue", limit="gpu"}', values: 100x70}
  alert_rule_test:
  - {alertname: SluiceBudgetRunningOut, eval_time: 59m}
  - alertname: SluiceBudgetRunningOut
    eval_time: 61m
    exp_alerts:
    - exp_labels: {severity: info, policy: teams, gate: hours, tenant: red, limit: gpu}
      exp_annotations:
        summary: A tenant will run out of hours before its budget renews.
        runbook: docs/on-call.md#top-up-a-budget
        description: 'Tenant red spends its gpu in gate hours too fast. Run: sluice status teams'
  - {alertname: SluiceBudgetRunningOut, eval_time: 68m}

- name: one blind admission fires for a while, and a deadline's does not
  interval: 1m
  input_series:
  - {series: 'sluice_waived_admissions_total{policy="training", by="OnUnknown"}', values: 0x5 1x20}
  - {series: 'sluice_waived_admissions_total{policy="other", by="Deadline"}', values: 0+1x26}
  alert_rule_test:
  - {alertname: SluiceAdmittingBlind, eval_time: 5m}
  - alertname: SluiceAdmittingBlind
    eval_time: 7m
    exp_alerts:
    - exp_labels: {severity: warning, policy: training}
      exp_annotations:
        summary: Jobs are starting without a reading.
        runbook: docs/on-call.md#close-a-policy
        description: 'Policy training lets jobs through an Unknown gate. Run: kubectl describe gatepolicy training'
  - {alertname: SluiceAdmittingBlind, eval_time: 20m}

- name: an override with no end fires after a day, also across a change of leader, and one that was ended does not
  interval: 1m
  input_series:
  - {series: 'sluice_endless_overrides{policy="training", pod="a"}', values: 1x600 stale}
  - {series: 'sluice_endless_overrides{policy="training", pod="b"}', values: _x603 1x900}
  - {series: 'sluice_endless_overrides{policy="ended"}', values: 1x1400 0x100}
  alert_rule_test:
  - {alertname: SluiceOverrideForgotten, eval_time: 23h59m}
  - alertname: SluiceOverrideForgotten
    eval_time: 24h1m
    exp_alerts:
    - exp_labels: {severity: warning, policy: training}
      exp_annotations:
        summary: An override with no end has been in force for a day.
        runbook: docs/on-call.md#account-for-it-afterwards
        description: 'Policy training is opened or closed by hand. Run: sluice status training'

- name: a bypass fires after an hour, and one that was undone does not
  interval: 1m
  input_series:
  - {series: 'sluice_queue_bypassed{cluster_queue="training"}', values: 1x70}
  - {series: 'sluice_queue_bypassed{cluster_queue="undone"}', values: 1x50 stale}
  alert_rule_test:
  - {alertname: SluiceQueueBypassed, eval_time: 59m}
  - alertname: SluiceQueueBypassed
    eval_time: 61m
    exp_alerts:
    - exp_labels: {severity: warning, cluster_queue: training}
      exp_annotations:
        summary: A ClusterQueue has been bypassed for an hour.
        runbook: docs/on-call.md#take-sluice-out-of-the-path
        description: 'No gate holds the jobs of ClusterQueue training. Run: sluice bypass --undo'
