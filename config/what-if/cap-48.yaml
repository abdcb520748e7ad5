# Each team may use 48 GPUs at a time.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: teams}
spec:
  gates:
  - name: cap
    tenantQuota:
      limits: {nvidia.com/gpu: 48}
