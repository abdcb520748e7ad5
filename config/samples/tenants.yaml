# One GPU ceiling for each team, across all its namespaces and ClusterQueues.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: tenants}
spec:
  gates:
  - name: team
    tenantQuota:
      tenant: workload.namespaceLabels['team']
      limits: {nvidia.com/gpu: 16}
      overrides:
      - {tenant: research, limits: {nvidia.com/gpu: 64}}
