# The comment above each value is also its entry in values.schema.json and in the reference: run `make generate`.

image:
  # Where you pushed the image, such as registry.example.com/sluice. Required.
  repository: ""
  # The image's tag. Empty means the chart's appVersion.
  tag: ""
  # A digest, sha256:..., which takes the place of the tag.
  digest: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # Secrets for a private registry, each as {name: ...}.
  pullSecrets: []

# GateProviders: each key is a name, and its value is the spec.
providers: {}
# GatePolicies: each key is a name, and its value is the spec. Each gets an AdmissionCheck of the same name.
policies: {}
# Secrets for providers to refer to, as name: {key: value}. A Secret that already exists needs no entry.
secrets: {}

serviceAccount:
  # Annotations of the ServiceAccount `sluice`, for IRSA or Workload Identity.
  annotations: {}

crds:
  # Upgrade the CRDs with a hook Job, whenever the cluster's differ from the chart's.
  upgrade: true

overrides:
  # Refuse a GateOverride whose `by` is not the user who makes it, or that has an owner, with a ValidatingAdmissionPolicy.
  verifyUser: true

deletionGuard:
  # Refuse to delete a check, policy or provider that a ClusterQueue depends on, with a ValidatingAdmissionPolicy.
  enabled: true

preemptionGate:
  # Keep a job that Sluice would hold from preempting others, with a MutatingAdmissionPolicy. While Sluice is down, no job preempts.
  enabled: false
  # A label selector for the namespaces whose Workloads get the gate. Empty means all.
  namespaceSelector: {}

# One replica decides, and the others stand by.
replicas: 2
# Log every decision.
verbose: false
# The container's requests and limits. Memory grows with the number of Workloads.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 1Gi}
# Environment variables, such as HTTPS_PROXY.
env: []
# More volumes for the pod, such as a projected token.
volumes: []
# Where the container mounts those volumes.
volumeMounts: []
# More labels for the pods.
podLabels: {}
# Annotations for the pods.
podAnnotations: {}
# The pods' security context. The image runs as user 65532, unless the platform assigns another.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
# The container's security context.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
# The pods' PriorityClass. Choose one that the gated jobs cannot preempt.
priorityClassName: ""
# Labels of the nodes to run on.
nodeSelector: {}
# Taints that the pods tolerate.
tolerations: []
# The pods' affinity. Empty prefers a different node for each replica.
affinity: {}
# More rules for spreading the replicas.
topologySpreadConstraints: []

podDisruptionBudget:
  # Let a drain take only one replica at a time.
  enabled: true

metrics:
  # Serve metrics over HTTPS, to callers bound to the ClusterRole `sluice-metrics-reader`. False is plain HTTP, open to all.
  secure: true

serviceMonitor:
  # Create a ServiceMonitor for the Prometheus Operator, and a token with which it scrapes.
  enabled: false
  # Labels by which your Prometheus selects ServiceMonitors.
  labels: {}
  # The time between scrapes.
  interval: 30s

prometheusRule:
  # Create a PrometheusRule with Sluice's alerts.
  enabled: false
  # Labels by which your Prometheus selects PrometheusRules.
  labels: {}
  # More labels for every alert, for routing. They win over the alert's own.
  alertLabels: {}
  # Where your copy of this repository can be browsed. Each alert then has a runbook_url that leads to docs/on-call.md.
  docsURL: ""
  # Names of alerts to leave out.
  disabled: []

dashboard:
  # Create a ConfigMap with the Grafana dashboard.
  enabled: false
  # The namespace in which Grafana's sidecar looks. Empty means the release's.
  namespace: ""
  # Labels by which the sidecar finds dashboards.
  labels: {grafana_dashboard: "1"}
  # Annotations of the ConfigMap, such as the sidecar's folder.
  annotations: {}

networkPolicy:
  # Create a NetworkPolicy that lets in nothing but scrapes.
  enabled: false
  # The peers that may scrape. Empty means any.
  metricsFrom: []
  # Egress rules, which must allow DNS, the API server and every provider. Empty leaves egress open.
  egress: []
