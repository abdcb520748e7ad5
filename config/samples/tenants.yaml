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
  # MIG: with the strategy single, a slice counts as a whole GPU. With mixed it would be free, so this gate holds its job.
  # Delete the gate once each of your profiles has a weight above, such as
  #   weights: [{limit: nvidia.com/gpu, resource: nvidia.com/mig-1g.10gb, weight: "0.142"}]
  - name: no-slices
    when: workload.requests.exists(r, r.startsWith('nvidia.com/mig-') && workload.requests[r] > 0)
    message: This policy does not count MIG slices yet, so it allows none.
    tenantQuota: {limits: {jobs: 0}}
