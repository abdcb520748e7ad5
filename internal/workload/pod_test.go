package workload

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/providers"
)

func TestAPodsNeedsSurviveTheDigest(t *testing.T) {
	var wl kueue.Workload
	if err := yaml.UnmarshalStrict([]byte(`
spec:
  podSets:
  - name: main
    count: 2
    template:
      spec:
        nodeSelector: {team: a}
        tolerations: [{key: own}]
        overhead: {cpu: 100m}
        initContainers:
        - {name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 1}}}
        - {name: fetch, resources: {requests: {ephemeral-storage: 1e999999999}}}
        containers:
        - {name: main, env: [{name: LARGE}], ports: [{containerPort: 80, hostPort: 80}], resources: {requests: {cpu: 2}, limits: {cpu: 4, nvidia.com/gpu: 8}}}
status:
  admission: {clusterQueue: q, podSetAssignments: [{name: main, flavors: {cpu: f}, resourceUsage: {memory: "64"}}]}
`), &wl); err != nil {
		t.Fatal(err)
	}
	cluster := Cluster{Flavors: map[string]map[string]string{"f": nil}, Tolerations: map[string][]corev1.Toleration{"f": {{Key: "flavor"}}}}
	want := providers.Pod{
		Requests:     providers.Resources{"cpu": 3100, "memory": 32000, "nvidia.com/gpu": 8000, "ephemeral-storage": largestAmount * 1000, "pods": 1000},
		NodeSelector: map[string]string{"team": "a"}, Tolerations: []corev1.Toleration{{Key: "own"}, {Key: "flavor"}}, Solitary: true,
	}
	digest := DigestOf(&wl)
	view, err := cluster.View(digest, digest.Assignment)
	if have := view.PodSets[0].Pod(); err != nil || !reflect.DeepEqual(have, want) {
		t.Errorf("%+v, %v", have, err)
	}
	// A Workload with the same template shares its needs, and must not get what this one's admission added.
	wl.Status.Admission.PodSetAssignments[0].Flavors, wl.Status.Admission.PodSetAssignments[0].ResourceUsage = nil, nil
	want.Tolerations = want.Tolerations[:1]
	delete(want.Requests, corev1.ResourceMemory)
	digest = DigestOf(&wl)
	view, err = cluster.View(digest, digest.Assignment)
	if have := view.PodSets[0].Pod(); err != nil || !reflect.DeepEqual(have, want) {
		t.Errorf("%+v, %v", have, err)
	}
}
