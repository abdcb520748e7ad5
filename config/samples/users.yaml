# Each user may run four jobs at a time, inside a cap of 64 GPUs for their team.
# Kueue copies the user's name to the Workload only if its configuration has
#   integrations: {labelKeysToCopy: [example.com/user]}
# A submitter can type any name there, unless your admission policy sets it. They cannot choose the team.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: users}
spec:
  gates:
  - name: user
    message: Each user may run four jobs at a time.
    tenantQuota:
      # With the namespace in it, a forged name cannot use up the jobs of someone in another.
      tenant: workload.namespace + '/' + workload.labels[?'example.com/user'].orValue('unnamed')
      limits: {jobs: 4}
  - name: team
    tenantQuota:
      tenant: workload.namespaceLabels['team']
      limits: {nvidia.com/gpu: 64}
  # MIG: with the strategy single, a slice counts as a whole GPU. With mixed it would be free, so this gate holds its job.
  # Delete the gate once each of your profiles has a weight above, such as
  #   weights: [{limit: nvidia.com/gpu, resource: nvidia.com/mig-1g.10gb, weight: "0.142"}]
  - name: no-slices
    when: workload.requests.exists(r, r.startsWith('nvidia.com/mig-') && workload.requests[r] > 0)
    message: This policy does not count MIG slices yet, so it allows none.
    tenantQuota: {limits: {jobs: 0}}
