package objects

import (
	"fmt"
	"runtime"
	"testing"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

func leanOf[T any](t testing.TB, format string, args ...any) any {
	object, _ := lean(new(gatetest.Parse[T](t, fmt.Sprintf(format, args...))))
	return object
}

const (
	nodeYAML = `{metadata: {name: %s, labels: {%s}}, status: {allocatable: {cpu: 8, memory: 1Ti, pods: 110, nvidia.com/gpu: 8}, conditions: [{type: Ready, status: "True", message: %s}]}}`
	podYAML  = `{metadata: {name: %s, namespace: ml, %s}, spec: {nodeName: %s, containers: [{name: c, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}`
	ofTrain  = "annotations: {kueue.x-k8s.io/workload: train}, labels: {kueue.x-k8s.io/podset: workers}"
)

func TestFleet(t *testing.T) {
	wakes := 0
	w := newFleetWatch(func() { wakes++ })
	worker, node := leanOf[corev1.Pod](t, podYAML, "worker", ofTrain, "n1"), leanOf[corev1.Node](t, nodeYAML, "n1", "", "first")
	if w.replace(nil, worker); len(w.Fleet().Nodes) != 0 {
		t.Fatal("a Pod showed before its Node")
	}
	w.replace(nil, node)
	w.replace(nil, leanOf[corev1.Pod](t, podYAML, "agent", "ownerReferences: [{kind: DaemonSet, controller: true}]", "n1"))
	w.replace(nil, leanOf[corev1.Pod](t, podYAML, "ending", ofTrain+`, deletionTimestamp: "2027-01-05T09:00:00Z"`, "n1"))
	fleet := w.Fleet()
	if n := fleet.Nodes[0]; !n.Usable || n.Requested["cpu"] != 3000 || n.Requested["pods"] != 3000 || n.Daemons["cpu"] != 1000 ||
		len(n.Members) != 1 || n.Members[0] != (providers.Member{Namespace: "ml", Group: "train", PodSet: "workers"}) {
		t.Errorf("%+v", n)
	}
	if w.replace(node, leanOf[corev1.Node](t, nodeYAML, "n1", "", "heartbeat")); wakes != 4 || w.Fleet() != fleet {
		t.Error("a heartbeat counted as a change")
	}
	w.replace(toolscache.DeletedFinalStateUnknown{Obj: worker}, nil)
	if before, after := fleet.Nodes[0], w.Fleet().Nodes[0]; before.Requested["cpu"] != 3000 || after.Requested["cpu"] != 2000 || len(after.Members) != 0 {
		t.Errorf("before: %+v, after: %+v", before, after)
	}
	if w.replace(node, nil); len(w.Fleet().Nodes) != 0 {
		t.Error("a deleted Node stayed")
	}
}

// BenchmarkFleet holds 2,000 Nodes of 30 labels and 20,000 Pods, and takes a snapshot after one Pod has changed.
func BenchmarkFleet(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	labels, before, w := "", heap(), newFleetWatch(func() {})
	for i := range 30 {
		labels += fmt.Sprintf("example.com/a-typical-label-%d: a-typical-value, ", i)
	}
	var pod any
	for i := range 20000 {
		if i%10 == 0 {
			w.replace(nil, leanOf[corev1.Node](b, nodeYAML, fmt.Sprint("node-", i/10), labels, "up"))
		}
		pod = leanOf[corev1.Pod](b, podYAML, fmt.Sprint("pod-", i), ofTrain, fmt.Sprint("node-", i/10))
		w.replace(nil, pod)
	}
	w.Fleet()
	held := heap() - before
	for b.Loop() {
		w.replace(nil, pod)
		w.Fleet()
	}
	b.ReportMetric(held, "MiB-held")
}
