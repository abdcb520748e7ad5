# Follow a power limit that the site can lower, and pause jobs of low priority when it does.
# The draw is from ipmi_exporter. You publish the limit yourself, as site_power_limit_watts.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: power-cap}
spec:
  gates:
  - name: watts
    provider: prometheus
    promql:
      query: |
        min(min_over_time(site_power_limit_watts[2m]))
          - sum(max by (instance) (max_over_time(ipmi_dcmi_power_consumption_watts[2m])))
      mustChangeWithin: 30m
      headroom:
        # MIG: a slice such as nvidia.com/mig-3g.40gb draws 3 sevenths of a GPU's 700 W.
        # With the strategy single, each slice counts as a whole GPU until you lower the 700.
        demand: |
          workload.requests['nvidia.com/gpu'] * 700 + workload.requests.filter(r, r.startsWith('nvidia.com/mig-'))
            .map(r, workload.requests[r] * double(r.charAt(size('nvidia.com/mig-'))) * 100).sum()
        settle: 15m
    pause:
      jobs: workload.priority < 0
      # Longer than the query's range, so that one false sample pauses nothing.
      after: 3m
  # Each silent BMC makes the headroom look larger than it is.
  - name: coverage
    provider: prometheus
    promql:
      query: |
        count(max by (instance) (max_over_time(ipmi_dcmi_power_consumption_watts[2m])) > 0)
          / count(max by (instance) (up{job="ipmi"}))
      threshold: {atLeast: 0.95}
