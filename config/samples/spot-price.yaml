# Use Spot only below a price. The metrics are those of banzaicloud's spot-price-exporter, which is old: adapt them.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: spot-price}
spec:
  gates:
  - name: price
    provider: prometheus
    ttl: 1m
    when: "'spot' in workload.flavors"
    promql:
      query: |
        max(quantile_over_time(0.5, aws_spot_current_price{instance_type="p4d.24xlarge",region="us-east-1",product_description="Linux/UNIX"}[3m]))
        and on () (max(last_over_time(aws_spot_scrape_error[3m])) == 0)
      threshold: {atMost: 12}
