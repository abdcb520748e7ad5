# Stay under a row's power cap of 120 kW, with ipmi_exporter.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: power}
spec:
  gates:
  - name: watts
    provider: prometheus
    promql:
      query: 120000 - sum(max by (instance) (max_over_time(ipmi_dcmi_power_consumption_watts{row="a"}[2m])))
      # The draw of a whole row is never steady, so a value that is has frozen.
      mustChangeWithin: 30m
      headroom:
        # MIG: a slice such as nvidia.com/mig-3g.40gb draws 3 sevenths of a GPU's 700 W.
        # With the strategy single, each slice counts as a whole GPU until you lower the 700.
        demand: |
          workload.requests['nvidia.com/gpu'] * 700 + workload.requests.filter(r, r.startsWith('nvidia.com/mig-'))
            .map(r, workload.requests[r] * double(r.charAt(size('nvidia.com/mig-'))) * 100).sum()
        settle: 15m
  # Each silent BMC makes the headroom look larger than it is.
  - name: coverage
    provider: prometheus
    promql:
      query: |
        count(max by (instance) (max_over_time(ipmi_dcmi_power_consumption_watts{row="a"}[2m])) > 0)
          / count(max by (instance) (up{job="ipmi",row="a"}))
      threshold: {atLeast: 0.95}
