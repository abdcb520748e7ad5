# Batch work waits above 70 percent and production above 90. The class critical is exempt, but only in two namespaces.
# Both gates ask the same question, so they cost one query. They go by the priority class's own value.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: tiers}
spec:
  gates:
  - name: batch
    provider: prometheus
    when: workload.priority < 1000
    promql:
      query: avg(max by (UUID) (avg_over_time(DCGM_FI_DEV_GPU_UTIL[2m]) <= 100))
      threshold: {atMost: 70}
  - name: production
    provider: prometheus
    when: "!(workload.priorityClass == 'critical' && workload.namespace in ['payments', 'oncall'])"
    promql:
      query: avg(max by (UUID) (avg_over_time(DCGM_FI_DEV_GPU_UTIL[2m]) <= 100))
      threshold: {atMost: 90}
