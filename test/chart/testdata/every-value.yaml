image:
  tag: ignored
  digest: sha256:abababababababababababababababababababababababababababababababab
  pullPolicy: Always
  pullSecrets: [{name: registry}]
providers:
  prometheus: {prometheus: {url: "https://prometheus.example.com", tls: {ca: {name: tls, key: ca.crt}}}}
policies:
  gone: null
  "007":
    rampUp: {workloads: 1000000, per: 1m}
    gates:
    - name: spend
      provider: prometheus
      promql:
        query: |
          sum(spend{team="a: b", note="{{ x }}"})
            # café
        default: 0
        threshold: {above: 0.000001, below: 1e9}
    - {name: seats, provider: prometheus, promql: {query: free, headroom: {demand: 0.5, settle: 1m}}}
    - {name: team, tenantQuota: {limits: {cpu: 2.5, pods: 3}, overrides: [{tenant: a, limits: {cpu: 0.1}}]}}
secrets:
  tls: {ca.crt: "one\ntwo\n"}
serviceAccount:
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::123456789012:role/sluice"}
crds: {upgrade: false}
overrides: {verifyUser: false}
replicas: 3
verbose: true
resources: {limits: {memory: 2Gi, cpu: 1}}
env: [{name: NO_PROXY, value: .svc}]
volumes: [{name: scratch, emptyDir: {}}]
volumeMounts: [{name: scratch, mountPath: /scratch}]
podLabels: {team: platform, app.kubernetes.io/name: other}
podAnnotations: {note: "1"}
podSecurityContext: {runAsUser: 1000000}
securityContext: {readOnlyRootFilesystem: false}
priorityClassName: high
nodeSelector: {pool: system}
tolerations: [{key: system, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: DoesNotExist}]}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}]
podDisruptionBudget: {enabled: false}
metrics: {secure: false}
serviceMonitor: {enabled: true, labels: {release: monitoring}, interval: 1m}
prometheusRule: {enabled: true, labels: {release: monitoring}, alertLabels: {team: platform}, disabled: [SluiceGateClosedTooLong], docsURL: "https://git.example.com/sluice/"}
dashboard: {enabled: true, namespace: default, annotations: {grafana_folder: Batch}}
networkPolicy:
  enabled: true
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  egress: [{ports: [{port: 443}, {port: 53, protocol: UDP}]}]
