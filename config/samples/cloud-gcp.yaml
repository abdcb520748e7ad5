# Holds jobs until Compute Engine's quotas, or a reservation, have room for their nodes. See docs/gcp.md.
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
metadata: {name: gcp}
spec:
  gcp: {project: my-project, region: us-central1}
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: gcp-quota}
spec:
  gates:
  - name: quota
    provider: gcp
    cloud:
      pools:
      - {flavor: h100, instanceType: a3-highgpu-8g}
      - {flavor: t4-spot, instanceType: n1-standard-16, capacityType: Spot, accelerator: {type: nvidia-tesla-t4, count: 2}}
      - {flavor: b200, instanceType: a4-highgpu-8g, zone: us-central1-b, reservation: training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: gcp-quota}
spec:
  controllerName: sluice.dev/admission-check
  parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: gcp-quota}
