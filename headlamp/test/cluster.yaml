# The cluster that the browser tests look at.
{ apiVersion: v1, kind: Namespace, metadata: { name: research } }
---
{ apiVersion: v1, kind: Namespace, metadata: { name: vision } }
---
apiVersion: v1
kind: Secret
metadata: { name: prometheus-token, namespace: sluice-system }
stringData: { token: not-for-the-browser }
---
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
metadata: { name: prometheus }
spec:
  prometheus:
    url: PROMETHEUS_URL
    auth: { bearerToken: { name: prometheus-token, key: token } }
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: training }
spec:
  backoff: { hold: 30m }
  gates:
    - name: temperature
      provider: prometheus
      ttl: 1s
      promql:
        query: max(DCGM_FI_DEV_GPU_TEMP)
        threshold: { below: 85 }
    - name: licences
      provider: prometheus
      ttl: 1s
      promql:
        query: sum(flexlm_seats_free)
        headroom: { demand: workload.pods * 4, settle: 30m }
    - name: team-gpus
      tenantQuota:
        limits: { nvidia.com/gpu: 16 }
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: overnight }
spec:
  backoff: { hold: 1s, initial: 20m, max: 1h }
  gates:
    - name: power-price
      provider: prometheus
      ttl: 1s
      promql:
        query: max(grid_price_cents{zone!="<img src=x onerror=alert(1)>"})
        threshold: { atMost: 12 }
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: { name: training }
spec:
  controllerName: sluice.dev/admission-check
  parameters: { apiGroup: sluice.dev, kind: GatePolicy, name: training }
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: { name: cheap-power }
spec:
  controllerName: sluice.dev/admission-check
  parameters: { apiGroup: sluice.dev, kind: GatePolicy, name: overnight }
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: { name: autoscaler }
spec:
  controllerName: example.com/autoscaler
  parameters: { apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: spot }
---
{ apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: { name: h100 } }
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: { name: gpu-pool }
spec:
  namespaceSelector: {}
  admissionChecksStrategy: { admissionChecks: [{ name: training }] }
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors: [{ name: h100, resources: [{ name: nvidia.com/gpu, nominalQuota: 64 }] }]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: { name: night-pool }
spec:
  namespaceSelector: {}
  admissionChecksStrategy: { admissionChecks: [{ name: cheap-power, onFlavors: [h100] }] }
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors: [{ name: h100, resources: [{ name: nvidia.com/gpu, nominalQuota: 64 }] }]
---
{
  apiVersion: kueue.x-k8s.io/v1beta2,
  kind: LocalQueue,
  metadata: { name: gpu, namespace: research },
  spec: { clusterQueue: gpu-pool },
}
---
{
  apiVersion: kueue.x-k8s.io/v1beta2,
  kind: LocalQueue,
  metadata: { name: gpu, namespace: vision },
  spec: { clusterQueue: gpu-pool },
}
---
{
  apiVersion: kueue.x-k8s.io/v1beta2,
  kind: LocalQueue,
  metadata: { name: night, namespace: vision },
  spec: { clusterQueue: night-pool },
}
---
# The roles are the manual's own, and the chart's.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: job-owner, namespace: vision }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluice-headlamp }
subjects: [{ kind: User, name: job-owner }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: on-call }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice-on-call }
subjects: [{ kind: User, name: on-call }]
