package decide_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

const coolGate = `{name: heat, provider: p, promql: {query: heat, threshold: {below: 85}}}`

func onePolicy(t *testing.T, gates, settings string) *world {
	return newWorld(t, map[string]string{"check": "{gates: [" + gates + "], " + settings + "}"})
}

func (w *world) wantMessage(name string, words ...string) {
	w.Helper()
	for _, word := range words {
		if entry := w.entry(name); !strings.Contains(entry.Message, word) {
			w.Fatalf("%s is %s with %q, want %q", name, entry.State, entry.Message, word)
		}
	}
}

func TestAGrantThatTheWatchHasNotShownYetIsStillBooked(t *testing.T) {
	for name, outcome := range map[string]decide.Outcome{"written": decide.Written, "in doubt": decide.InDoubt, "outdated": decide.Outdated, "refused": decide.Refused} {
		t.Run(name, func(t *testing.T) {
			w := onePolicy(t, seatsGate, "")
			w.read(1)
			w.submit("a", "second", 1, "check")
			w.deliver(1)
			grant := w.plan()[0]
			w.submit("a", "first", 1, "check")
			w.deliver(1)
			if outcome == decide.Written {
				w.complete(grant)
			} else {
				w.engine.Done(grant, outcome, nil, w.now)
			}
			if granted := w.plan()[0].Kind == decide.Grant; granted != (outcome == decide.Refused) {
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
	w.update("first", func(wl *kueue.Workload) { w.setCondition(wl, kueue.WorkloadPodsReady, true) })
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
	w.engine.SetChecks(decide.Checks{"check": w.set.Policies["check"], "twin": w.set.Policies["check"]})
	w.read(5)
	w.submit("a", "large", 3, "check")
	w.submit("a", "small", 2, "check", "twin")
	w.settle()
	w.wantRunning("small")
}

func TestAPolicyThatBreaksGoesOnCountingAgainstASharedPool(t *testing.T) {
	good := "{gates: [" + seatsGate + "]}"
	w := newWorld(t, map[string]string{"one": good, "two": good})
	w.read(1)
	w.submit("a", "first", 1, "one")
	w.settle()
	w.edit(map[string]string{"one": strings.Replace(good, "workload.pods", "workload.typo", 1), "two": good})
	w.submit("a", "second", 1, "two")
	w.settle()
	w.wantRunning("first")
}

func TestALeftoverReadyKeepsItsClaimUntilItIsReset(t *testing.T) {
	w := onePolicy(t, seatsGate, "")
	w.read(1)
	w.submit("a", "first", 1, "check", otherCheck)
	w.submit("a", "second", 1, "check")
	w.settle()
	w.update("first", w.unreserve)
	w.deliver(1)
	actions := w.plan()
	if len(actions) != 1 || actions[0].Kind != decide.Repair {
		t.Fatalf("%+v", actions)
	}
	w.complete(actions[0])
	if actions = w.plan(); len(actions) != 1 || actions[0].Kind != decide.Grant {
		t.Fatalf("%+v", actions)
	}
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
			if job == "same" && w.index(replaces) >= 0 {
				w.update(replaces, func(wl *kueue.Workload) {
					meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kueue.WorkloadFinished, Status: metav1.ConditionTrue, Reason: reason})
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

func TestAnAdmissionResetsTheDeadlineAndTheAttempts(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: 0s, initial: 1m, max: 1m}, deadline: {after: 150s, then: Admit}")
	w.read(91)
	w.submit("a", "train", 1, "check")
	w.settle()
	w.after(time.Minute)
	w.wantMessage("train", "attempt 2")
	w.after(time.Minute)
	w.wantRunning()
	w.after(32 * time.Second)
	w.wantRunning("train")
	w.update("train", w.evict)
	w.after(time.Second)
	w.wantRunning()
	w.wantMessage("train", "attempt 1")
}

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

func TestAnEditedRecordGrantsNothing(t *testing.T) {
	for name, record := range map[string]string{
		"garbage":        "{",
		"ancient":        `{"version": 1, "heldSince": "2001-01-01T00:00:00Z", "attempts": 1}`,
		"endless":        `{"version": 1, "heldSince": "2027-01-05T09:00:00Z", "attempts": 9223372036854775807}`,
		"a later format": `{"version": 2, "heldSince": "2001-01-01T00:00:00Z", "attempts": 1}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := onePolicy(t, coolGate, "backoff: {hold: 0s}, deadline: {after: 1h, then: Admit}")
			w.read(91)
			w.submit("a", "train", 1, "check")
			w.update("train", func(wl *kueue.Workload) { wl.Annotations = map[string]string{v1alpha1.BackoffAnnotation: record} })
			w.settle()
			w.wantRunning()
			if left := w.get("train").Status.RequeueState.RequeueAt.Sub(w.now); left < 24*time.Second || left > 10*time.Minute {
				t.Errorf("backing off for %s", left)
			}
		})
	}
}

func TestRetriesArePacedAndThoseOfATenantGoFirst(t *testing.T) {
	w := newWorld(t, map[string]string{
		"heat":   "{gates: [" + coolGate + "], backoff: {hold: 1s, initial: 1h}}",
		"tenant": "{gates: [{name: team, hold: 1s, tenantQuota: {limits: {pods: 0}}}], backoff: {initial: 1h}}",
	})
	w.read(91)
	for i := range 100 {
		w.submit("a", fmt.Sprintf("a%03d", i), 1, "heat")
	}
	w.submit("a", "z", 1, "tenant")
	w.settle()
	backingOff := func() (count int) {
		for _, wl := range w.stored {
			if wl.Status.Admission == nil {
				count++
			}
		}
		return count
	}
	w.after(2 * time.Second)
	burst := backingOff()
	if burst == 0 || burst > 25 || w.get("z").Status.Admission != nil {
		t.Fatalf("%d back off at once, the tenant's among them: %t", burst, w.get("z").Status.Admission == nil)
	}
	for range 20 {
		w.after(time.Second)
	}
	// Six of Kueue's writes each, and ten a second to spend.
	if more := backingOff() - burst; more < 10 || more*6 > 20*10 {
		t.Errorf("%d more in 20 seconds", more)
	}
}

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

type judging func() providers.Verdict

func (judging) Key() string                                     { return "" }
func (judging) Read(context.Context) (providers.Reading, error) { return nil, nil }
func (j judging) Judge(providers.Reading, *providers.Workload, providers.Ledger) providers.Verdict {
	return j()
}

func TestAGateThatPanicsHangsOrSaysNothingIsUnknownAndHarmsNoOther(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for words, judge := range map[string]judging{
		"the gate crashed":         func() providers.Verdict { panic("boom") },
		"takes too long to decide": func() providers.Verdict { <-release; return providers.Verdict{State: providers.Open} },
		"unknown":                  func() providers.Verdict { return providers.Verdict{} },
	} {
		w := newWorld(t, map[string]string{"bad": "{gates: [{name: g, onUnknown: Admit, maxStale: 0s, plugin: {name: bad}}]}", "good": "{gates: [" + coolGate + "]}"})
		w.registry.Plugins = []providers.Type{{Name: "bad", New: func(providers.Config) (providers.Gate, error) { return judge, nil }}}
		w.restart()
		w.read(60)
		for i := range 20 {
			w.submit("a", fmt.Sprint(i), 1, "bad")
		}
		w.submit("a", "other", 1, "good")
		w.settle()
		w.wantRunning("other")
		w.wantMessage("19", words)
	}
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

func TestARetryDoesNotWaitBehindAFloodOfMessages(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: 1s}")
	w.read(91)
	w.submit("a", "old", 1, "check")
	w.settle()
	w.now = w.now.Add(time.Minute)
	for i := range 50 {
		w.submit("a", fmt.Sprint(i), 1, "check")
	}
	w.deliver(50)
	if first := w.plan()[0]; first.Kind != decide.Retry {
		t.Errorf("the first write is of kind %d", first.Kind)
	}
}
