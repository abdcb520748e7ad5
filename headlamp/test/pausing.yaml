# It begins in Shadow mode, so that a job can start while both gates are over.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: site }
spec:
  mode: Shadow
  gates:
    - name: repairs
      schedule:
        timeZone: UTC
        closed: [{ from: '2020-01-01', to: '2099-01-01', reason: new <b>chillers</b> & pumps }]
      pause: { jobs: 'true', after: 0s }
    - name: watts
      provider: prometheus
      ttl: 1s
      # It applies to no job here, so it can pause none.
      when: workload.pods > 100
      promql:
        query: vector(-700)
        headroom: { demand: workload.pods * 700, settle: 1m }
      pause: { jobs: workload.priority < 0, after: 0s, rate: { workloads: 10, per: 1m } }
