version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, exhaustive, gochecknoinits, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    depguard:
      rules:
        api:
          files: ["${base-path}/api/**", "!$test"]
          deny: [{pkg: sluice.dev/sluice, desc: the API imports nothing of ours}]
        gates:
          files: ["${base-path}/providers/**", "${base-path}/prometheus/**", "${base-path}/cloud/**", "!$test"]
          deny:
          - {pkg: sluice.dev/sluice/controller, desc: gates know nothing of the controller}
          - {pkg: sluice.dev/sluice/cmd, desc: gates know nothing of the command line}
          - {pkg: sluice.dev/sluice/internal/engine, desc: gates know nothing of decisions}
          - {pkg: sluice.dev/sluice/internal/judge, desc: gates know nothing of decisions}
          - {pkg: sluice.dev/sluice/internal/policy, desc: gates know nothing of policies}
          - {pkg: sigs.k8s.io/controller-runtime, desc: gates have no Kubernetes client}
          - {pkg: k8s.io/client-go, desc: gates have no Kubernetes client}
        queues:
          files: ["${base-path}/internal/queues/**", "!$test"]
          deny:
          - {pkg: sluice.dev/sluice/internal/policy, desc: the queue model knows nothing of gates}
          - {pkg: sluice.dev/sluice/internal/judge, desc: the queue model knows nothing of gates}
        simkueue:
          files: ["${base-path}/internal/simkueue/**", "!$test"]
          deny: [{pkg: sluice.dev/sluice, desc: the simulated Kueue must not come to agree with Sluice}]
        pause:
          files: ["${base-path}/internal/pause/**", "!$test"]
          deny: [{pkg: sluice.dev/sluice, desc: the choice of whom to pause knows nothing of gates or Workloads}]
        not-prometheus:
          files: ["${base-path}/providers/**", "${base-path}/cloud/**", "${base-path}/controller/**", "${base-path}/internal/**", "!$test"]
          deny: [{pkg: sluice.dev/sluice/prometheus, desc: only the command line names a concrete gate}]
        not-cloud:
          files: ["${base-path}/providers/**", "${base-path}/prometheus/**", "${base-path}/controller/**", "${base-path}/internal/**", "!$test"]
          deny: [{pkg: sluice.dev/sluice/cloud, desc: only the command line names a concrete gate}]
        core:
          files: ["${base-path}/controller/**", "${base-path}/internal/**", "${base-path}/prometheus/**", "${base-path}/cloud/**", "!$test"]
          deny:
          - {pkg: sluice.dev/sluice/providers/http, desc: only the command line names a concrete gate}
          - {pkg: sluice.dev/sluice/providers/budget, desc: only the command line names a concrete gate}
          - {pkg: sluice.dev/sluice/providers/schedule, desc: only the command line names a concrete gate}
          - {pkg: sluice.dev/sluice/providers/tenantquota, desc: only the command line names a concrete gate}
          - {pkg: sluice.dev/sluice/cmd, desc: nothing imports the command line}
formatters:
  enable: [gofmt]
run:
  timeout: 30m
  build-tags: [release]
