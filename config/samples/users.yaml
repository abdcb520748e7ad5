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
