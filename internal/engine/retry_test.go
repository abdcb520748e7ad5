package engine_test

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/decide"
)

func TestAnAdmissionResetsTheDeadlineAndTheAttempts(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: 0s, initial: 1m, max: 1m, park: false}, deadline: {after: 150s, then: Admit}")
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

func TestAnEditedRecordGrantsNothing(t *testing.T) {
	for name, record := range map[string]string{
		"garbage":    "{",
		"ancient":    `{"version": 1, "heldSince": "2001-01-01T00:00:00Z", "attempts": 1}`,
		"far future": `{"version": 1, "heldSince": "2400-01-01T00:00:00Z", "attempts": 1}`,
		"endless":    `{"version": 1, "heldSince": "2027-01-05T09:00:00Z", "attempts": 9223372036854775807}`,
	} {
		for retries := range int32(2) {
			t.Run(fmt.Sprintf("%s, after %d retries", name, retries), func(t *testing.T) {
				w := onePolicy(t, coolGate, "backoff: {hold: 0s}, deadline: {after: 1h, then: Admit}")
				w.read(91)
				w.submit("a", "train", 1, "check")
				w.update("train", func(wl *kueue.Workload) {
					wl.Annotations = map[string]string{v1alpha1.BackoffAnnotation: record}
					wl.Status.AdmissionChecks[0].RetryCount = &retries
				})
				w.settle()
				w.wantRunning()
				if left := w.get("train").Status.RequeueState.RequeueAt.Sub(w.now); left < 24*time.Second || left > 10*time.Minute {
					t.Errorf("backing off for %s", left)
				}
			})
		}
	}
}

func TestAnAnnotationCountsForNothingUnlessTheStatusShowsARetry(t *testing.T) {
	w := onePolicy(t, coolGate, "backoff: {hold: Forever}, deadline: {after: 1h, then: Admit}")
	w.read(91)
	wl := w.newWorkload("a", "train", 1, "check")
	wl.Annotations = map[string]string{v1alpha1.BackoffAnnotation: `{"version": 1, "heldSince": "2027-01-05T09:00:00Z", "attempts": 1}`}
	w.now = w.now.Add(2 * time.Hour)
	w.read(91)
	w.reserve(wl)
	w.sim.Create(wl)
	w.settle()
	w.wantRunning()
}

func TestARecordOfALaterFormatIsNotReadAsThisOne(t *testing.T) {
	const record = `{"version": %d, "heldSince": "2027-01-05T09:00:00Z", "attempts": 7}`
	for version, attempt := range map[int]string{1: "attempt 8", 2: "attempt 1"} {
		for _, store := range []func(*kueue.Workload, string){
			func(wl *kueue.Workload, record string) {
				wl.Annotations = map[string]string{v1alpha1.BackoffAnnotation: record}
				wl.Status.AdmissionChecks[0].RetryCount = new(int32(1))
			},
			func(wl *kueue.Workload, record string) {
				wl.Status.Conditions = append(wl.Status.Conditions, metav1.Condition{Type: v1alpha1.DecisionCondition, Reason: "AwaitingQuota", Message: record})
			},
		} {
			w := onePolicy(t, coolGate, "backoff: {hold: 0s}")
			w.read(91)
			w.submit("a", "train", 1, "check")
			w.update("train", func(wl *kueue.Workload) { store(wl, fmt.Sprintf(record, version)) })
			w.settle()
			w.wantMessage("train", attempt)
		}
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
		for _, wl := range w.sim.Workloads {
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
	// Up to 15 of Kueue's requests each, a margin of 3, and ten a second to spend.
	if more := backingOff() - burst; more < 10 || more*18 > 20*10 {
		t.Errorf("%d more in 20 seconds", more)
	}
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
