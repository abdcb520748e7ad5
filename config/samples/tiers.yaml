# Batch work waits above 70 percent and production above 90. Critical work is exempt.
# Anyone can name any priority class, so a class counts only in the namespaces that are listed with it.
# Both gates ask the same question, so they cost one query.
# MIG: a sliced GPU has no true DCGM_FI_DEV_GPU_UTIL. It counts as its busiest slice, or as 100 with profiling metrics off.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: tiers}
spec:
  gates:
  - name: batch
    provider: prometheus
    when: "!(workload.priorityClass in ['production', 'critical'] && workload.namespace in ['search', 'payments', 'oncall'])"
    promql:
      query: &utilisation |
        avg(
          100 * max by (UUID) (quantile_over_time(0.5, DCGM_FI_PROF_GR_ENGINE_ACTIVE{GPU_I_ID!=""}[3m]) <= 1)
          or 100 * group by (UUID) (last_over_time(DCGM_FI_DEV_GPU_TEMP{GPU_I_ID!=""}[3m]))
          or max by (UUID) (quantile_over_time(0.5, DCGM_FI_DEV_GPU_UTIL{GPU_I_ID=""}[3m]) <= 100)
        )
      threshold: {atMost: 70}
  - name: production
    provider: prometheus
    when: "!(workload.priorityClass == 'critical' && workload.namespace in ['payments', 'oncall'])"
    promql:
      query: *utilisation
      threshold: {atMost: 90}
