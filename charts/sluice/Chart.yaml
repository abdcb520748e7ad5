apiVersion: v2
name: sluice
description: A Kueue AdmissionCheck controller that holds jobs until the world can take them
type: application
# The suffix lets in the versions of managed clusters, such as 1.30.2-gke.100.
kubeVersion: ">=1.30.0-0"
version: 0.1.0
appVersion: 0.1.0
keywords: [kueue, admission-check, batch, gpu, prometheus]
