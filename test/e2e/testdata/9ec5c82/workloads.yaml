# As the release at this commit and Kueue v0.17.8 stored them: one running, one granted, one held and one backing off.
apiVersion: v1
items:
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata:
    annotations:
      sluice.dev/backoff: '{"version":1,"heldSince":"2026-12-25T23:32:04Z","attempts":1,"reservedAt":"2026-12-25T23:32:04Z","requeueAt":"2026-12-26T00:43:28Z","checks":["upgraded"],"admission":{"clusterQueue":"upgraded","podSets":[{"name":"main","count":1,"flavors":{"nvidia.com/gpu":"upgraded"},"usage":{"nvidia.com/gpu":"1"}}]}}'
    creationTimestamp: "2026-12-25T23:32:04Z"
    finalizers:
    - kueue.x-k8s.io/resource-in-use
    generation: 1
    labels:
      kueue.x-k8s.io/job-uid: c988cdf3-26c1-4e3e-a15e-31c62bac9fa1
    name: job-backing-off-8e541
    namespace: upgraded
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: backing-off
      uid: c988cdf3-26c1-4e3e-a15e-31c62bac9fa1
    resourceVersion: "352"
    uid: e49cf2bb-18bd-48ea-88e5-f1fc52f08a1a
  spec:
    active: true
    podSets:
    - count: 1
      name: main
      template:
        metadata:
          annotations:
            hot: "yes"
          labels:
            batch.kubernetes.io/job-name: backing-off
        spec:
          containers:
          - image: busybox
            imagePullPolicy: Always
            name: main
            resources:
              limits:
                nvidia.com/gpu: "1"
              requests:
                nvidia.com/gpu: "1"
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
      topologyRequest:
        podIndexLabel: batch.kubernetes.io/job-completion-index
    priority: 0
    queueName: upgraded
  status:
    admissionChecks:
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: 'licences: needs 1, 0 free at 23:32:04Z (6 measured, less 6 just granted);
        temperature: 91 at 23:32:04Z, needs below 85. Backing off (attempt 1) until
        2026-12-26T00:43:28Z, or until this clears'
      name: upgraded
      retryCount: 1
      state: Pending
    conditions:
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: Sluice gave the quota back while the Workload backs off
      observedGeneration: 1
      reason: Pending
      status: "False"
      type: QuotaReserved
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: Sluice gave the quota back while the Workload backs off
      observedGeneration: 1
      reason: AdmissionCheck
      status: "True"
      type: Evicted
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: Sluice gave the quota back while the Workload backs off
      observedGeneration: 1
      reason: AdmissionCheck
      status: "False"
      type: Requeued
    requeueState:
      requeueAt: "2026-12-26T00:43:28Z"
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata:
    creationTimestamp: "2026-12-25T23:32:04Z"
    finalizers:
    - kueue.x-k8s.io/resource-in-use
    generation: 1
    labels:
      kueue.x-k8s.io/job-uid: 804354c5-12c5-4136-9bf6-fb1fd4618cce
    name: job-granted-303b8
    namespace: upgraded
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: granted
      uid: 804354c5-12c5-4136-9bf6-fb1fd4618cce
    resourceVersion: "351"
    uid: 51de7b90-16d3-4559-a9d1-20d8418de301
  spec:
    active: true
    podSets:
    - count: 2
      name: main
      template:
        metadata:
          labels:
            batch.kubernetes.io/job-name: granted
        spec:
          containers:
          - image: busybox
            imagePullPolicy: Always
            name: main
            resources:
              limits:
                nvidia.com/gpu: "1"
              requests:
                nvidia.com/gpu: "1"
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
      topologyRequest:
        podIndexLabel: batch.kubernetes.io/job-completion-index
    priority: 0
    queueName: upgraded-b
  status:
    admission:
      clusterQueue: upgraded-b
      podSetAssignments:
      - count: 2
        flavors:
          nvidia.com/gpu: upgraded-b
        name: main
        resourceUsage:
          nvidia.com/gpu: "2"
    admissionChecks:
    - lastTransitionTime: "2026-12-25T23:32:05Z"
      message: Every gate that applies is open
      name: upgraded
      state: Ready
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: ""
      name: upgraded-other
      state: Pending
    conditions:
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: Quota reserved in ClusterQueue upgraded-b
      observedGeneration: 1
      reason: QuotaReserved
      status: "True"
      type: QuotaReserved
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata:
    creationTimestamp: "2026-12-25T23:32:05Z"
    finalizers:
    - kueue.x-k8s.io/resource-in-use
    generation: 1
    labels:
      kueue.x-k8s.io/job-uid: 3aaa7eb0-6068-4fde-8b2a-bc8af9e300ec
    name: job-held-7f5fa
    namespace: upgraded
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: held
      uid: 3aaa7eb0-6068-4fde-8b2a-bc8af9e300ec
    resourceVersion: "360"
    uid: d28624e2-4025-4771-871a-f8d5307beb02
  spec:
    active: true
    podSets:
    - count: 3
      name: main
      template:
        metadata:
          labels:
            batch.kubernetes.io/job-name: held
        spec:
          containers:
          - image: busybox
            imagePullPolicy: Always
            name: main
            resources:
              limits:
                nvidia.com/gpu: "1"
              requests:
                nvidia.com/gpu: "1"
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
      topologyRequest:
        podIndexLabel: batch.kubernetes.io/job-completion-index
    priority: 0
    queueName: upgraded
  status:
    admission:
      clusterQueue: upgraded
      podSetAssignments:
      - count: 3
        flavors:
          nvidia.com/gpu: upgraded
        name: main
        resourceUsage:
          nvidia.com/gpu: "3"
    admissionChecks:
    - lastTransitionTime: "2026-12-25T23:32:05Z"
      message: 'licences: needs 3, 0 free at 23:32:04Z (6 measured, less 6 just granted).
        It starts when this clears'
      name: upgraded
      state: Pending
    conditions:
    - lastTransitionTime: "2026-12-25T23:32:05Z"
      message: Quota reserved in ClusterQueue upgraded
      observedGeneration: 1
      reason: QuotaReserved
      status: "True"
      type: QuotaReserved
- apiVersion: kueue.x-k8s.io/v1beta2
  kind: Workload
  metadata:
    creationTimestamp: "2026-12-25T23:32:04Z"
    finalizers:
    - kueue.x-k8s.io/resource-in-use
    generation: 1
    labels:
      kueue.x-k8s.io/job-uid: af29cc7d-1033-4b4e-823f-c5af6641926b
    name: job-running-d4479
    namespace: upgraded
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: running
      uid: af29cc7d-1033-4b4e-823f-c5af6641926b
    resourceVersion: "340"
    uid: 98e779f3-a87f-440c-8895-766eb69b5358
  spec:
    active: true
    podSets:
    - count: 4
      name: main
      template:
        metadata:
          labels:
            batch.kubernetes.io/job-name: running
        spec:
          containers:
          - image: busybox
            imagePullPolicy: Always
            name: main
            resources:
              limits:
                nvidia.com/gpu: "1"
              requests:
                nvidia.com/gpu: "1"
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Never
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
      topologyRequest:
        podIndexLabel: batch.kubernetes.io/job-completion-index
    priority: 0
    queueName: upgraded
  status:
    admission:
      clusterQueue: upgraded
      podSetAssignments:
      - count: 4
        flavors:
          nvidia.com/gpu: upgraded
        name: main
        resourceUsage:
          nvidia.com/gpu: "4"
    admissionChecks:
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: Every gate that applies is open
      name: upgraded
      state: Ready
    conditions:
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: Quota reserved in ClusterQueue upgraded
      observedGeneration: 1
      reason: QuotaReserved
      status: "True"
      type: QuotaReserved
    - lastTransitionTime: "2026-12-25T23:32:04Z"
      message: The workload is admitted
      observedGeneration: 1
      reason: Admitted
      status: "True"
      type: Admitted
kind: List
metadata:
  resourceVersion: ""
