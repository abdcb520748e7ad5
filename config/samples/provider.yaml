# The other samples here ask this provider.
apiVersion: sluice.dev/v1alpha1
kind: GateProvider
metadata: {name: prometheus}
spec:
  prometheus:
    url: http://prometheus-operated.monitoring:9090
