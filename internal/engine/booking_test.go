package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

func TestAGrantThatTheWatchHasNotShownYetIsStillBooked(t *testing.T) {
	for name, outcome := range map[string]engine.Outcome{"written": engine.Written, "unconfirmed": engine.Unconfirmed, "conflict": engine.Conflict, "refused": engine.Refused} {
		t.Run(name, func(t *testing.T) {
			w := onePolicy(t, seatsGate, "")
			w.read(1)
			w.submit("a", "second", 1, "check")
			w.deliver(1)
			grant := w.plan()[0]
			w.submit("a", "first", 1, "check")
			w.deliver(1)
			if outcome == engine.Written {
				w.complete(grant)
			} else {
				w.engine.Done(grant, outcome, nil, w.now)
			}
			if granted := w.plan()[0].Kind == decide.Grant; granted != (outcome == engine.Refused) {
				t.Errorf("the seat was granted again: %t", granted)
			}
		})
	}
}

func TestAClaimEndsWithAReadingBegunSettleAfterPodsAreReady(t *testing.T) {
	w := onePolicy(t, seatsGate, "backoff: {hold: Forever}")
	w.read(1)
	w.submit("a", "first", 1, "check")
	w.update("first", func(wl *kueue.Workload) {
		meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kueue.WorkloadPodsReady, Status: metav1.ConditionFalse})
	})
	w.submit("a", "second", 1, "check")
	w.settle()
	w.now = w.now.Add(time.Minute)
	w.read(1)
	w.update("first", func(wl *kueue.Workload) { w.setTrue(wl, kueue.WorkloadPodsReady) })
	w.settle()
	w.now = w.now.Add(3900 * time.Millisecond)
	w.read(1)
	w.after(time.Minute)
	w.wantRunning("first")
	w.read(1)
	w.settle()
	w.wantRunning("first", "second")
}

func TestClaimsAreBookedTogetherOrNotAtAll(t *testing.T) {
	w := onePolicy(t, seatsGate+", {name: team, tenantQuota: {limits: {pods: 2}}}", "")
	w.read(4)
	for _, name := range []string{"a1", "a2", "b1"} {
		w.submit(name[:1], name, 2, "check")
	}
	w.settle()
	w.wantRunning("a1", "b1")
}

func TestTwoGatesOnOnePoolAddUpAndTwoChecksOfOnePolicyDoNot(t *testing.T) {
	w := onePolicy(t, seatsGate+", "+strings.Replace(seatsGate, "seats", "more", 1), "")
	w.engine.SetChecks(policy.Checks{"check": w.set.Policies["check"], "twin": w.set.Policies["check"]})
	w.read(5)
	w.submit("a", "large", 3, "check")
	w.submit("a", "small", 2, "check", "twin")
	w.settle()
	w.wantRunning("small")
}

func TestWhatWasGrantedCountsWhateverBecomesOfItsPolicy(t *testing.T) {
	good := "{gates: [" + seatsGate + "]}"
	for name, edited := range map[string]string{
		"invalid":            strings.Replace(good, "workload.pods", "workload.typo", 1),
		"its demand fails":   strings.Replace(good, "workload.pods", `"int(workload.annotations.seats)"`, 1),
		"its demand is 0":    strings.Replace(good, "workload.pods", `"0"`, 1),
		"renamed and broken": strings.NewReplacer("workload.pods", "workload.typo", "name: seats", "name: other").Replace(good),
		"no longer applies":  strings.Replace(good, "provider: p", "provider: p, when: 'false'", 1),
		"deleted":            "",
	} {
		for _, others := range [][]string{{}, {otherCheck}} {
			t.Run(fmt.Sprint(name, others), func(t *testing.T) {
				w := newWorld(t, map[string]string{"one": good, "two": good})
				w.read(1)
				w.submit("a", "first", 1, append([]string{"one"}, others...)...)
				w.settle()
				specs := map[string]string{"one": edited, "two": good}
				if edited == "" {
					delete(specs, "one")
				}
				w.edit(specs)
				w.restart()
				w.read(1)
				w.submit("a", "second", 1, "two")
				w.deliver(1)
				for _, action := range w.plan() {
					if action.Kind == decide.Grant {
						t.Errorf("%s is granted the seat", action.Workload.Name)
					}
				}
			})
		}
	}
}

func TestRunningJobsCountAsSoonAsACheckJoinsTheirQueue(t *testing.T) {
	w := onePolicy(t, "{name: team, hold: Forever, tenantQuota: {limits: {pods: 5}}}", "")
	w.queue(100, 0)
	w.enqueue("a", "before", 4, "")
	w.settle()
	w.wantRunning("before")
	w.queue(100, 0, "check")
	w.enqueue("a", "after", 2, "")
	w.deliver(100)
	for _, action := range w.plan() {
		if action.Kind == decide.Grant {
			t.Errorf("%s is granted what the running job has", action.Workload.Name)
		}
	}
}

func TestPodsThatHaveFinishedFreeTheirPartOfARecordedGrant(t *testing.T) {
	w := onePolicy(t, "{name: team, hold: Forever, tenantQuota: {limits: {pods: 5}}}", "")
	w.submit("a", "first", 5, "check")
	w.settle()
	w.update("first", func(wl *kueue.Workload) { wl.Status.ReclaimablePods = []kueue.ReclaimablePod{{Name: "main", Count: 2}} })
	w.submit("a", "large", 3, "check")
	w.submit("a", "small", 2, "check")
	w.settle()
	w.wantRunning("first", "small")
}

func TestACheckThatJoinsAfterTheGrantTakesNoRoomFromALaterGrant(t *testing.T) {
	w := newWorld(t, map[string]string{"heat": "{gates: [" + coolGate + "]}", "seats": "{gates: [" + seatsGate + "]}"})
	w.read(1)
	w.submit("a", "first", 1, "heat", otherCheck)
	w.submit("a", "second", 1, "seats", otherCheck)
	w.settle()
	w.update("first", func(wl *kueue.Workload) {
		wl.Status.AdmissionChecks = append(wl.Status.AdmissionChecks, w.newWorkload("a", "", 1, "seats").Status.AdmissionChecks...)
	})
	w.settle()
	if first, second := w.entry("first").State, w.entry("second").State; first != kueue.CheckStatePending || second != kueue.CheckStateReady {
		t.Errorf("they are %s and %s", first, second)
	}
}

func TestALeftoverReadyKeepsItsClaimUntilAMomentAfterItIsReset(t *testing.T) {
	w := onePolicy(t, seatsGate, "")
	w.read(1)
	w.submit("a", "first", 1, "check", otherCheck)
	w.submit("a", "second", 1, "check")
	w.settle()
	w.update("first", w.unreserve)
	w.deliver(1)
	actions := w.plan()
	if len(actions) != 1 || actions[0].Kind != decide.Reset {
		t.Fatalf("%+v", actions)
	}
	w.complete(actions[0])
	if actions = w.plan(); len(actions) != 0 {
		t.Fatalf("while Kueue's scheduler may still put the Ready back: %+v", actions)
	}
	w.now = w.now.Add(5 * time.Second)
	if actions = w.plan(); len(actions) != 1 || actions[0].Kind != decide.Grant {
		t.Fatalf("%+v", actions)
	}
}

func TestAReadyKeepsItsClaimWhileItsWorkloadIsInactive(t *testing.T) {
	w := onePolicy(t, seatsGate, "")
	w.read(1)
	w.submit("a", "first", 1, "check", otherCheck)
	w.submit("a", "second", 1, "check")
	w.settle()
	w.update("first", func(wl *kueue.Workload) { wl.Spec.Active = new(false) })
	w.deliver(1)
	if actions := w.plan(); len(actions) != 0 {
		t.Fatalf("before Kueue has reset the Ready: %+v", actions[0])
	}
	w.settle()
	w.wantRunning("second")
}

func TestOnlyTheExcessIsTakenBackWhenAPoolShrinks(t *testing.T) {
	w := onePolicy(t, seatsGate, "")
	w.read(6)
	for name, pods := range map[string]int32{"1st": 1, "2nd": 4, "3rd": 1} {
		w.submit("a", name, pods, "check", otherCheck)
	}
	w.settle()
	w.read(2)
	if writes := w.settle(); writes != 1 || w.entry("2nd").State != kueue.CheckStatePending {
		t.Errorf("%d writes, and the large one is %s", writes, w.entry("2nd").State)
	}
}

func TestAnElasticJobIsCountedWhateverKueueCallsItsOldSlices(t *testing.T) {
	for _, reason := range []string{kueue.WorkloadSliceReplaced, kueue.WorkloadFinishedReasonOutOfSync} {
		w := onePolicy(t, "{name: team, tenantQuota: {limits: {pods: 5}}}", "")
		slice := func(name, replaces, job string, pods int32) {
			w.submit("a", name, pods, "check")
			w.update(name, func(wl *kueue.Workload) {
				wl.OwnerReferences = []metav1.OwnerReference{{UID: "job", Controller: new(job == "same")}}
				wl.Annotations = map[string]string{"kueue.x-k8s.io/workload-slice-replacement-for": "a/" + replaces}
			})
			if job == "same" && w.get(replaces) != nil {
				w.update(replaces, func(wl *kueue.Workload) {
					meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kueue.WorkloadFinished, Status: metav1.ConditionTrue, Reason: reason, LastTransitionTime: w.second()})
				})
			}
			w.settle()
		}
		slice("three", "none", "same", 3)
		slice("four", "three", "same", 4)
		slice("forged", "four", "other", 4)
		w.wantRunning("four")
		slice("six", "four", "same", 6)
		w.submit("a", "two", 2, "check")
		w.submit("a", "one", 1, "check")
		w.settle()
		w.wantRunning("one")
	}
}

func TestRampUpCountsStartsThatHaveEndedAndGrantsThatHaveNotStarted(t *testing.T) {
	w := onePolicy(t, coolGate, "rampUp: {workloads: 3, per: 10s}")
	w.read(0)
	w.submit("a", "1-deleted", 1, "check")
	w.submit("a", "2-evicted", 1, "check")
	w.submit("a", "3-slow", 1, "check", otherCheck)
	w.submit("a", "4", 1, "check")
	w.submit("a", "5", 1, "check")
	w.settle()
	w.remove("1-deleted")
	w.update("2-evicted", w.evict)
	w.after(9900 * time.Millisecond)
	w.wantRunning()
	w.after(200 * time.Millisecond)
	w.wantRunning("2-evicted", "4")
}

func TestAnEditThatFailsOnARunningWorkloadKeepsItsClaims(t *testing.T) {
	for before, after := range map[string]string{
		seatsGate: strings.Replace(seatsGate, "free, headroom: {demand: workload.pods", `other, headroom: {demand: "int(workload.annotations.seats)"`, 1),
		"{name: team, tenantQuota: {limits: {pods: 5}}}": "{name: team, tenantQuota: {tenant: workload.annotations.team, limits: {pods: 5}}}",
	} {
		w := onePolicy(t, before, "")
		w.read(5)
		w.submit("a", "old", 4, "check")
		w.settle()
		w.edit(map[string]string{"check": "{gates: [" + after + "]}"})
		w.read(5)
		for _, pods := range []int32{2, 1} {
			w.submit("a", fmt.Sprint(pods), pods, "check")
			w.update(fmt.Sprint(pods), func(wl *kueue.Workload) { wl.Annotations = map[string]string{"seats": fmt.Sprint(pods), "team": "a"} })
			w.settle()
		}
		w.wantRunning("old", "1")
	}
}

func TestOnlyOurOwnWriteAndTheStartThatFollowsAGrantAreForeseen(t *testing.T) {
	w := onePolicy(t, teamGate, "")
	foreseen := func(what string, want bool) {
		t.Helper()
		if w.engine.Foresaw(workload.DigestOf(w.get("train"))) != want {
			t.Errorf("%s: want %t", what, want)
		}
		w.deliver(len(w.watch))
	}
	w.submit("a", "train", 1, "check")
	foreseen("a new Workload", false)
	w.complete(w.plan()[0])
	foreseen("its grant", true)
	w.kueueStep("train")
	foreseen("its start", true)
	w.update("train", func(wl *kueue.Workload) { wl.Status.ReclaimablePods = []kueue.ReclaimablePod{{Name: "main", Count: 1}} })
	foreseen("a pod's end", false)
}
