# Protect one PostgreSQL server from running out of connections, with postgres_exporter.
apiVersion: sluice.dev/v1alpha1
kind: GatePolicy
metadata: {name: database}
spec:
  gates:
  - name: connections
    provider: prometheus
    promql:
      # Each term is its worst of the last two minutes. The inner sum is of one exporter, so a second is not added in.
      query: |
        min(min_over_time(pg_settings_max_connections{job="features-db"}[2m]))
          - max(max_over_time(pg_settings_superuser_reserved_connections{job="features-db"}[2m]))
          - max(max_over_time(sum by (instance) (pg_stat_activity_count{job="features-db"})[2m:15s]))
      headroom: {demand: workload.pods * 4, settle: 10m}
