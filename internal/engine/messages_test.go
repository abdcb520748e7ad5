package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
)

func TestAMessageIsRewrittenWhenItsReasonChangesAndFitsItsLimit(t *testing.T) {
	var gates []string
	for i := range 32 {
		gates = append(gates, strings.Replace(coolGate, "name: heat", fmt.Sprintf("name: gate-%d", i), 1))
	}
	w := onePolicy(t, strings.Join(gates, ", "), "")
	w.readSeries(func(*policy.Gate) model.Vector {
		return model.Vector{{Metric: model.Metric{"node": model.LabelValue(strings.Repeat("é%\x1b", 500))}, Value: 91}}
	})
	w.submit("a", "train", 1, "check")
	w.settle()
	w.wantMessage("train", "gate-0: 91", "more gates", "backs off after 2m")
	if message := w.entry("train").Message; len(message) > 1024 || strings.ContainsAny(message, "%\x1b") {
		t.Errorf("%d bytes: %q", len(message), message)
	}
	w.read(99)
	if writes := w.settle(); writes != 0 {
		t.Errorf("%d writes for a new value", writes)
	}
	w.edit(map[string]string{"check": "{gates: [" + strings.Replace(coolGate, "85", "80", 1) + "]}"})
	w.read(99)
	w.settle()
	w.wantMessage("train", "needs below 80")
	w.edit(map[string]string{"check": "{gates: [" + strings.Replace(coolGate, "85", "75", 1) + "]}"})
	w.read(99)
	w.settle()
	w.wantMessage("train", "needs below 75")
}

func TestNothingIsWrittenWhileTheFirstReadingIsAMomentAway(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: 0s}")
	w.snapshots[w.set.Policies["check"].Gates[0]] = readings.Snapshot{Since: w.now}
	w.submit("a", "train", 1, "check")
	if writes := w.after(time.Second); writes != 0 {
		t.Errorf("%d writes", writes)
	}
	w.after(time.Minute)
	w.wantMessage("train", "has not answered yet. It starts when this clears")
}

func TestAWorkloadThatIsBackingOffShowsWhatHoldsItNow(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: 0s, initial: 1h}, rampUp: {workloads: 1, per: 1h}")
	w.read(91)
	w.submit("a", "first", 1, "check")
	w.submit("a", "second", 1, "check")
	w.settle()
	w.read(95)
	if writes := w.after(time.Second); writes != 0 {
		t.Errorf("%d writes for a new value", writes)
	}
	w.read(60)
	w.settle()
	w.wantRunning("first")
	w.wantMessage("second", "rampUp: at most 1", "Backing off (attempt 1)")
}

func TestAShadowCheckBesideItLeavesTheReasonsOfABackoffCurrent(t *testing.T) {
	w := newWorld(t, map[string]string{
		"check":  "{gates: [" + coolGate + "], backoff: {hold: 0s, initial: 1h}}",
		"shadow": "{gates: [" + coolGate + "], mode: Shadow}",
	})
	w.read(91)
	w.submit("a", "train", 1, "check", "shadow")
	w.settle()
	w.readSeries(func(*policy.Gate) model.Vector { return nil })
	if writes := w.after(time.Second); writes != 1 || entryIn(w.get("train"), kueue.CheckStateReady) != nil {
		t.Errorf("%d writes gave %+v", writes, w.get("train").Status.AdmissionChecks)
	}
	w.wantMessage("train", "heat: unknown", "Backing off (attempt 1)")
}

func TestAFirstReasonDoesNotWaitBehindABacklogOfNewOnes(t *testing.T) {
	for _, before := range []string{"", "Reset to Pending after eviction. Previously: Ready"} {
		w := onePolicy(t, coolGate, "")
		w.read(91)
		for i := range 300 {
			w.submit("a", fmt.Sprint(i), 1, "check")
		}
		w.settle()
		w.now = w.now.Add(time.Second)
		w.restart()
		w.readSeries(func(*policy.Gate) model.Vector { return nil })
		w.submit("a", "newest", 1, "check")
		w.update("newest", func(wl *kueue.Workload) { wl.Status.AdmissionChecks[0].Message = before })
		w.deliver(2)
		w.engine.Decide(w.now)
		if first, _ := w.engine.Next(w.now); first.Workload.Name != "newest" {
			t.Errorf("the first write is to %s", first.Workload.Name)
		}
		if writes := w.settle(); writes != 300 {
			t.Errorf("%d writes gave the backlog its new reason", writes)
		}
		w.wantMessage("299", "heat: unknown")
	}
}

func TestARestartWithASlowFirstReadingRewritesNothingThatWasNotWrittenMeanwhile(t *testing.T) {
	w := onePolicy(t, coolGate, "")
	w.read(91)
	w.submit("a", "train", 1, "check")
	w.settle()
	w.now = w.now.Add(time.Minute)
	w.restart()
	w.engine.Decide(w.now)
	w.read(92)
	if writes := w.settle(); writes != 0 {
		t.Errorf("%d writes", writes)
	}
}

func TestAWorkloadBackFromItsDelayNoLongerSaysThatItBacksOff(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: 1m, initial: 10s, park: false}")
	w.read(91)
	w.submit("a", "train", 1, "check")
	w.settle()
	w.after(61 * time.Second)
	w.wantMessage("train", "Backing off (attempt 1)")
	w.after(15 * time.Second)
	w.wantMessage("train", "It starts when this clears")
}
