apiVersion: v2
name: sluice
description: A Kueue AdmissionCheck controller that holds jobs until the world can take them
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [kueue, admission-check, batch, gpu, prometheus]
