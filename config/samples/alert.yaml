# Start nothing while an alert with the label hold_jobs="true" fires. To let jobs through, silence the alert.
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
metadata: {name: alertmanager}
spec:
  http:
    url: http://alertmanager-operated.monitoring:9093
---
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: alert}
spec:
  gates:
  - name: no-alert
    provider: alertmanager
    message: An incident is open, and no new jobs start until it is over.
    http:
      path: /api/v2/alerts?filter=hold_jobs="true"&silenced=false&inhibited=false
      open: size(response) == 0
  # Alerts also end when Prometheus stops sending them. Watchdog, of kube-prometheus, fires for as long as it does send.
  - name: alerting-works
    provider: alertmanager
    http:
      path: /api/v2/alerts?filter=alertname="Watchdog"
      open: size(response) > 0
