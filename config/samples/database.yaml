# Protect one PostgreSQL server from running out of connections, with postgres_exporter.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: database}
spec:
  gates:
  - name: connections
    provider: prometheus
    promql:
      query: |
        max(pg_settings_max_connections{job="features-db"})
          - max(pg_settings_superuser_reserved_connections{job="features-db"})
          - sum(pg_stat_activity_count{job="features-db"})
      headroom: {demand: workload.pods * 4, settle: 10m}
