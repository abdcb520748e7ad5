package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
)

func TestAReadyByDeadlineStandsBehindASlowerCheckAndNoOtherReadyEarnsIt(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: Forever}, deadline: {after: 1m, then: Admit}")
	w.read(60)
	w.submit("a", "train", 1, "check", otherCheck)
	w.settle()
	w.now = w.now.Add(10 * time.Minute)
	w.read(91)
	w.settle()
	w.wantMessage("train", "heat: 91")
	w.after(61 * time.Second)
	if writes := w.after(time.Second); writes > 0 || w.entry("train").State != kueue.CheckStateReady {
		t.Errorf("%d more writes, and %+v", writes, w.entry("train"))
	}
}

func TestOnUnknownCountsFromWhenTheSeriesWentAway(t *testing.T) {
	w := onePolicy(t, strings.Replace(seatsGate, "promql", "onUnknown: Admit, maxStale: 1m, promql", 1), "backoff: {hold: Forever}")
	w.read(0)
	w.submit("a", "first", 1, "check")
	w.after(30 * time.Minute)
	w.read(0)
	for range 6 {
		w.readSeries(func(*policy.Gate) model.Vector { return nil })
		w.wantRunning()
		w.after(10 * time.Second)
	}
	w.wantRunning("first")
	w.read(1)
	w.submit("a", "second", 1, "check")
	w.settle()
	w.wantMessage("second", "less 1 just granted")
}

func TestADeadlineRejectsTheOneThatBlocksAndNotThoseBehindIt(t *testing.T) {
	w := onePolicy(t, seatsGate, "queueing: StrictFIFO, backoff: {hold: Forever}, deadline: {after: 1m, then: Reject}")
	w.read(5)
	w.submit("a", "large", 8, "check")
	w.submit("a", "small", 1, "check")
	w.settle()
	w.after(2 * time.Minute)
	w.wantMessage("large", "Rejected")
	w.wantRunning("small")
}

func TestAWorkloadWaitsUntilItsNamespaceIsKnown(t *testing.T) {
	w := onePolicy(t, coolGate, "")
	w.read(60)
	w.submit("new", "train", 1, "check")
	w.settle()
	w.wantMessage("train", "its namespace are not known yet")
	w.cluster.Namespaces = map[string]map[string]string{"new": nil}
	w.engine.SetCluster(w.cluster)
	w.settle()
	w.wantRunning("train")
}
