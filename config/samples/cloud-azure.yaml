# Holds jobs until Azure's vCPU quotas, or a capacity reservation, have room for their nodes. See docs/azure.md.
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
metadata: {name: azure}
spec:
  azure: {subscriptionID: 00000000-0000-0000-0000-000000000000, region: eastus2}
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: azure-quota}
spec:
  gates:
  - name: quota
    provider: azure
    cloud:
      pools:
      - {flavor: h100, instanceType: Standard_ND96isr_H100_v5}
      - {flavor: a100-spot, instanceType: Standard_NC24ads_A100_v4, capacityType: Spot}
      - {flavor: t4-reserved, instanceType: Standard_NC16as_T4_v3, zone: eastus2-1, reservation: training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: azure-quota}
spec:
  controllerName: sluice.dev/admission-check
  parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: azure-quota}
