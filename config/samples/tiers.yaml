# Batch work waits above 70 percent and production above 90. Critical work is exempt.
# Anyone can name any priority class, so a class counts only in the namespaces that are listed with it.
# Both gates ask the same question, so they cost one query.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: tiers}
spec:
  gates:
  - name: batch
    provider: prometheus
    when: "!(workload.priorityClass in ['production', 'critical'] && workload.namespace in ['search', 'payments', 'oncall'])"
    promql:
      query: avg(max by (UUID) (quantile_over_time(0.5, DCGM_FI_DEV_GPU_UTIL[3m]) <= 100))
      threshold: {atMost: 70}
  - name: production
    provider: prometheus
    when: "!(workload.priorityClass == 'critical' && workload.namespace in ['payments', 'oncall'])"
    promql:
      query: avg(max by (UUID) (quantile_over_time(0.5, DCGM_FI_DEV_GPU_UTIL[3m]) <= 100))
      threshold: {atMost: 90}
