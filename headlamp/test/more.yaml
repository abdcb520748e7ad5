# One gate of every other type, a policy that steers, and one that is broken.
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
metadata: { name: calendar }
spec: { http: { url: SERVER_URL } }
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: everything }
spec:
  steer: true
  # A job that gets the hot flavor before Sluice sees it is steered only after its hold.
  backoff: { hold: 1s }
  gates:
    - name: room-heat
      provider: prometheus
      ttl: 1s
      promql:
        query: room_heat
        match: { flavor: workload.flavors }
        threshold: { below: 35, hysteresis: 7 }
    - name: freeze
      provider: calendar
      http: { path: /bed/freeze, open: '!response.active' }
    - name: nights
      when: workload.requests['nvidia.com/gpu'] > 16
      schedule:
        timeZone: Europe/Berlin
        open:
          - { days: [Mon, Tue, Wed, Thu, Fri], from: '22:00', to: '06:00' }
          - { days: [Sat, Sun] }
    - name: gpu-hours
      budget:
        limits: { nvidia.com/gpu: 500 }
        per: Week
        timeZone: MORNING_ZONE
        assume: 1h
        record: kept
    - name: quota
      provider: azure
      cloud:
        pools: [{ flavor: hot, instanceType: Standard_ND96isr_H100_v5 }]
        uncovered: Pass
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: broken }
spec:
  override: { state: Open, reason: a try }
  gates:
    - { name: lost, provider: missing, promql: { query: up, threshold: { above: 0 } } }
    - { name: tide, plugin: { name: example.com/tide } }
---
{
  apiVersion: kueue.x-k8s.io/v1beta2,
  kind: ResourceFlavor,
  metadata: { name: hot },
  spec: { nodeLabels: { room: hot } },
}
---
{
  apiVersion: kueue.x-k8s.io/v1beta2,
  kind: ResourceFlavor,
  metadata: { name: cool },
  spec: { nodeLabels: { room: cool } },
}
