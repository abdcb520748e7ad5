# Send a job to a flavor whose machines are in stock, going by the launches that the autoscaler has lately been refused.
# Give the query one term for each GPU flavor of the queue, and each flavor a node label of its own to steer by.
# A flavor with no term, or whose series is missing, holds its jobs. See docs/parking.md#steering for the labels.
# The first two terms are for Karpenter on AWS. The third is for the Cluster Autoscaler, with --emit-per-nodegroup-metrics.
# Jobs wait for the autoscaler to forget a refusal, even if idle Nodes could run them.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: stock-out}
spec:
  steer: true
  gates:
  - name: in-stock
    provider: prometheus
    promql:
      # A flavor is in stock if any of its zones or node groups is. Leave out the zones that its NodePool does not allow.
      query: |
        label_replace(max(min_over_time(
          karpenter_cloudprovider_instance_type_offering_available{instance_type="p5.48xlarge",capacity_type="spot"}[2m]
        )), "flavor", "spot", "", "")
        or label_replace(max(min_over_time(
          karpenter_cloudprovider_instance_type_offering_available{instance_type="p5.48xlarge",capacity_type=~"on-demand|reserved"}[2m]
        )), "flavor", "h100", "", "")
        or label_replace(1 - min(max by (node_group) (max_over_time(
          cluster_autoscaler_node_group_backoff_status{node_group=~".*a100.*"}[2m]
        ))), "flavor", "a100", "", "")
      # MIG: the flavor of a slice is judged like that of a whole GPU.
      match:
        flavor: |
          workload.flavors.filter(f,
            workload.flavorsByResource.exists(r, r.startsWith('nvidia.com/') && f in workload.flavorsByResource[r]))
      threshold: {atLeast: 1}
