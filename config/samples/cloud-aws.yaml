# Holds jobs until EC2's vCPU quota, or a Capacity Block, has room for their nodes. See docs/aws.md.
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
metadata: {name: aws}
spec:
  aws: {region: us-east-1}
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: aws-quota}
spec:
  gates:
  - name: quota
    provider: aws
    cloud:
      pools:
      - {flavor: h100, instanceType: p5.48xlarge}
      - {flavor: h100-spot, instanceType: p5.48xlarge, capacityType: Spot}
      - {flavor: h100-block, instanceType: p5.48xlarge, reservation: cr-0123456789abcdef0}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: aws-quota}
spec:
  controllerName: sluice.dev/admission-check
  parameters: {apiGroup: sluice.dev, kind: GatePolicy, name: aws-quota}
