# A policy that rejects, one whose expression fails, and queues that Sluice has no part in.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: impatient }
spec:
  backoff: { hold: Forever }
  deadline: { after: 1s, then: Reject }
  gates:
    - { name: never, provider: prometheus, promql: { query: vector(1), threshold: { below: 0 } } }
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: labelled }
spec:
  gates:
    - name: per-team
      hold: Forever
      tenantQuota: { tenant: "workload.labels['team']", limits: { jobs: 5 } }
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: { name: scaled }
spec:
  namespaceSelector: {}
  admissionChecksStrategy: { admissionChecks: [{ name: autoscaler }] }
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors: [{ name: h100, resources: [{ name: nvidia.com/gpu, nominalQuota: 8 }] }]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: { name: scaled, namespace: vision }
spec: { clusterQueue: scaled }
