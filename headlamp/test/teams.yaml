# Weights, teams with limits of their own, and a calendar.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: { name: teams }
spec:
  gates:
    - name: hours
      budget:
        limits: { gpu: 100 }
        overrides:
          - { tenant: research, limits: { gpu: 2000 } }
          - { tenant: vision, limits: { gpu: 10 } }
        weights:
          - { limit: gpu, resource: nvidia.com/gpu, flavor: h100, weight: 3 }
        per: Month
        timeZone: MORNING_ZONE
        assume: 1h
    - name: at-once
      tenantQuota:
        limits: { jobs: 5 }
        overrides: [{ tenant: research, limits: { jobs: 50 } }]
    - name: calendar
      when: workload.pods > 100
      schedule:
        timeZone: Europe/Berlin
        open:
          - { days: [Sat, Sun] }
          - { dates: ['2027-01-01'], from: '08:00', to: '18:00' }
        closed:
          - { days: [Tue], week: 2, from: '08:00', to: '14:00', reason: patching }
          - { from: '03:00', to: '03:30', reason: backup }
        mustFinish: { withinOpen: true }
