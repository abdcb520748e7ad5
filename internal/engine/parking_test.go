package engine_test

import (
	"fmt"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/workload"
)

const (
	teamGate   = `{name: team, tenantQuota: {limits: {` + gpu + `: 4}}}`
	flavorGate = `{name: heat, provider: p, promql: {query: heat, match: {flavor: "workload.flavorsByResource['` + gpu + `']"}, threshold: {below: 85}}}`
	// hotGate holds only tenant a, for a reason that all whom it applies to share.
	hotGate = `{name: heat, provider: p, when: "workload.namespace == 'a'", promql: {query: heat, threshold: {below: 85}}}`
)

func (w *world) sweep(count int, pods int32) {
	for i := range count {
		w.enqueue("a", fmt.Sprintf("a%04d", i), pods, "none")
	}
}

func TestASweepIsParkedCountedAndWokenInOrder(t *testing.T) {
	w := onePolicy(t, teamGate, "")
	w.queue(24, 0, "check")
	w.sweep(60, 2)
	w.enqueue("b", "other", 4, "none")
	w.pass(3 * time.Second)
	w.wantRunning("a0000", "a0001", "other")
	w.wantCount("parked", parked, 58)
	w.wantMessage("a0059", `tenant "a" uses 4 of 4`, "Parked until this clears")
	if r := w.engine.Round().Report()["check"]; r.Waiting != 58 || r.Parked != 48 || r.BackingOff != 10 || r.Requests[gpu] != 116 || r.Gates[0].Waiting != 58 {
		t.Errorf("the report is %+v", r)
	}
	w.remove("a0000")
	w.settle()
	w.wantRunning("a0001", "a0002", "other")
	w.wantCount("parked", parked, 57)
}

func TestRoomThatIsOnlyKeptIsNotReportedAsUsed(t *testing.T) {
	w := onePolicy(t, teamGate, "")
	w.queue(4, 0, "check")
	w.enqueue("b", "other", 3, "none")
	w.sweep(3, 2)
	w.settle()
	w.wantCount("parked", parked, 1)
	w.wantMessage("a0002", "counting the Workloads ahead of this one")
	if gate := w.engine.Round().Report()["check"].Gates[0]; gate.Message != `tenant "b" uses 3 of 4 `+gpu {
		t.Errorf("the gate says: %s", gate.Message)
	}
}

func TestAGateClosedToAllParksNobodyUntilThatHelps(t *testing.T) {
	w := onePolicy(t, hotGate, "backoff: {hold: 1m}")
	w.queue(2, 0, "check")
	w.read(60)
	w.sweep(32, 1)
	w.settle()
	w.read(91)
	w.remove("a0000")
	w.remove("a0001")
	if writes := w.pass(30 * time.Second); writes != 2 {
		t.Errorf("%d writes, with two Workloads reserved", writes)
	}
	w.enqueue("b", "other", 1, "none")
	w.now = w.now.Add(time.Second)
	w.enqueue("a", "behind", 1, "none")
	w.pass(3 * time.Second)
	w.wantCount("parked", parked, 28)
	w.pass(30 * time.Second)
	w.wantRunning("other")
}

func TestWhatTurnsParkingOff(t *testing.T) {
	for _, settings := range []string{"mode: Shadow, steer: true", "backoff: {park: false}", "backoff: {releaseQuota: false}", "backoff: {hold: Forever}"} {
		w := onePolicy(t, flavorGate, settings)
		w.queue(1, 0, "check")
		w.heat(91, 60)
		w.sweep(3, 1)
		w.pass(5 * time.Second)
		if workload.FactsOf(w.get("a0002")).Decision != nil || w.get("a0002").Spec.PodSets[0].Template.Spec.Affinity != nil {
			t.Errorf("with %s, a queued Workload was written to", settings)
		}
	}
}

func TestAParkedWorkloadIsWokenWhenItsCauseEnds(t *testing.T) {
	for name, change := range map[string]func(*world){
		"it shrinks":                func(w *world) { w.update("large", func(wl *kueue.Workload) { wl.Spec.PodSets[0].Count = 1 }) },
		"its check leaves":          func(w *world) { w.queue(10, 0) },
		"its check is deleted":      func(w *world) { delete(w.checks, "check"); w.configure(); w.queue(10, 0) },
		"the policy goes to Shadow": func(w *world) { w.edit(map[string]string{"check": "{mode: Shadow, gates: [" + teamGate + "]}"}) },
	} {
		for _, hadQuota := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", having had quota: ", hadQuota), func(t *testing.T) {
				w := onePolicy(t, teamGate, "backoff: {initial: 1h}")
				if w.queue(10, 0, "check"); !hadQuota {
					w.enqueue("b", "first", 1, "none")
				}
				w.enqueue("a", "large", 10, "none")
				w.settle()
				if !hadQuota {
					w.remove("first")
				}
				w.pass(time.Minute)
				w.wantCount("parked", parked, 1)
				change(w)
				w.settle()
				w.wantRunning("large")
			})
		}
	}
}

func TestADeadlineCountsParkedTime(t *testing.T) {
	for then, want := range map[string]workload.Reason{"Admit": workload.Granted, "Reject": workload.Rejected} {
		w := onePolicy(t, flavorGate, "deadline: {after: 5m, then: "+then+"}")
		w.queue(1, 0, "check")
		w.heat(60, 60)
		w.sweep(2, 1)
		w.settle()
		w.heat(91, 60)
		w.settle()
		w.remove("a0000")
		w.pass(299 * time.Second)
		w.wantCount("parked", parked, 1)
		w.pass(3 * time.Second)
		if have := workload.FactsOf(w.get("a0001")).Decision.Reason; have != want {
			t.Errorf("past a deadline that says %s, it is %s", then, have)
		}
	}
}

func TestAHeldPreemptorEvictsOnceAndAgainOnlyWhenItWouldPass(t *testing.T) {
	w := onePolicy(t, hotGate, "backoff: {hold: 5s, initial: 5s, max: 20s}")
	w.queue(4, 0, "check")
	w.read(91)
	w.enqueue("b", "victim", 4, "none")
	w.settle()
	w.enqueue("a", "urgent", 4, "high")
	w.pass(10 * time.Minute)
	w.wantRunning("victim")
	if restarted := workload.FactsOf(w.get("victim")).AdmittedAt; w.now.Sub(restarted) < 9*time.Minute {
		t.Fatalf("the victim last started at %s", restarted)
	}
	w.read(60)
	w.settle()
	w.wantRunning("urgent")
}

func TestRenewalsStayUnderTwoASecond(t *testing.T) {
	const count = 300
	w := onePolicy(t, teamGate, "backoff: {initial: 10s, max: 20s}")
	w.queue(4, 0, "check")
	w.sweep(count, 4)
	w.pass(30 * time.Second)
	for range 5 {
		if writes := w.pass(time.Minute); writes == 0 || writes >= 2*60 {
			t.Errorf("%d writes in a minute", writes)
		}
		w.wantCount("parked", parked, count-1)
	}
}

func TestStrictFIFOKeepsThePlaceOfAParkedWorkloadUnlessItsQueueIsTooSmallForIt(t *testing.T) {
	for gpus, want := range map[int32][]string{8: {"first"}, 5: {"first"}, 3: {"first", "small"}} {
		w := onePolicy(t, teamGate, "queueing: StrictFIFO")
		w.queue(gpus, 0, "check")
		for _, job := range []struct {
			name string
			pods int32
		}{{"first", 2}, {"large", 4}, {"small", 1}} {
			w.enqueue("a", job.name, job.pods, "none")
			w.pass(time.Minute)
		}
		w.wantRunning(want...)
	}
}

func TestPoliciesTakeTurnsAtRetries(t *testing.T) {
	w := newWorld(t, map[string]string{"heat": "{gates: [" + coolGate + "], backoff: {hold: 5s, initial: 1h}}", "tenant": "{gates: [" + teamGate + "], backoff: {initial: 1h}}"})
	w.read(91)
	for i := range 200 {
		w.submit("a", fmt.Sprint("a", i), 5, "tenant")
	}
	w.submit("b", "z", 1, "heat")
	if w.pass(10 * time.Second); !parked(w.get("z")) {
		t.Error("it still has its quota")
	}
}

func TestARetryThatLetsAJobStartIsNotRationedLikeTheOthers(t *testing.T) {
	w := onePolicy(t, teamGate, "")
	w.queue(64, 0, "check")
	w.sweep(64, 1)
	w.settle()
	w.edit(map[string]string{"check": "{gates: [{name: team, tenantQuota: {limits: {" + gpu + ": 4}, overrides: [{tenant: b, limits: {" + gpu + ": 60}}]}}]}"})
	w.enqueue("b", "other", 60, "none")
	w.pass(3 * time.Second)
	w.wantCount("running", running, 5)
}

func TestSteeringMovesAtOnceAndIsUndoneWhenItsReasonEnds(t *testing.T) {
	w := onePolicy(t, flavorGate, "steer: true")
	w.queue(4, 2, "check")
	w.heat(91, 60)
	w.sweep(6, 1)
	w.settle()
	w.wantRunning("a0004", "a0005")
	w.remove("a0004")
	w.settle()
	w.wantRunning("a0000", "a0005")
	w.pass(3 * time.Minute)
	w.wantCount("steered and queued", func(wl *kueue.Workload) bool { return avoids(wl, "h100") && flavorOf(wl) == "" }, 3)
	w.heat(60, 60)
	w.settle()
	w.wantCount("on h100, with no affinity", func(wl *kueue.Workload) bool {
		return running(wl) && flavorOf(wl) == "h100" && wl.Spec.PodSets[0].Template.Spec.Affinity == nil
	}, 3)
}

func TestWithoutSteeringAJobHeldOnItsFlavorWaitsOutEachDelay(t *testing.T) {
	w := onePolicy(t, flavorGate, "backoff: {hold: 0s, initial: 1m, max: 1m}")
	w.queue(1, 1, "check")
	w.heat(91, 60)
	w.sweep(1, 1)
	w.pass(125 * time.Second)
	w.wantMessage("a0000", "attempt 3")
}

func TestARefusedSteerDoesNotKeepAWorkloadParked(t *testing.T) {
	w := onePolicy(t, flavorGate, "steer: true, backoff: {hold: 0s, initial: 1h}")
	w.queue(1, 1, "check")
	w.heat(91, 91)
	w.sweep(1, 1)
	w.settle()
	w.heat(60, 91)
	w.engine.Done(w.plan()[0], engine.Refused, nil, w.now)
	w.after(time.Second)
	w.wantRunning("a0000")
	if avoids(w.get("a0000"), "a100") {
		t.Error("it was steered at once, in spite of the refusal")
	}
}
