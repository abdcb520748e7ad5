package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func TestARunningJobIsNeverTouched(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.queue(testbed.Queue{GPUs: 8, Checks: []string{}})
	s.submit("before-the-check")
	s.await("before-the-check", admitted)
	s.policy("NAME", thermostat("maxStale: 0s,")+"backoff: {hold: 0s}\ndeadline: {after: 1s, then: Reject}")
	s.gateIs(v1alpha1.GateOpen)
	s.queue(testbed.Queue{GPUs: 8})
	s.await("before-the-check", s.says("NAME", kueue.CheckStatePending))
	s.submit("after-the-check")
	s.await("after-the-check", admitted)

	running := time.Now()
	s.heat(91)
	s.gateIs(v1alpha1.GateClosed)
	s.backend.misbehave(unavailable)
	s.gateIs(v1alpha1.GateUnknown)
	s.must(bed.Client.Delete(t.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.eventually(s.checkIs(metav1.ConditionFalse))
	s.consistently(time.Second, s.count(admitted, 2))
	s.must(s.unsuspended("before-the-check")())
	s.must(s.unsuspended("after-the-check")())
	for _, write := range s.writes(time.Time{}) {
		if write.At.After(running) || strings.Contains(write.Object.Name, "before") {
			t.Errorf("wrote to a running Workload: %+v", write)
		}
	}
}

func TestAWorkloadThatLosesItsReservationIsJudgedAfresh(t *testing.T) {
	t.Parallel()
	unreserved := func(wl testbed.Version) error { return unless(!wl.Is(kueue.WorkloadQuotaReserved), "is reserved") }
	checks := []string{"NAME", "NAME-other"}
	for cause, loseAndRegain := range map[string]func(*scenario, func()){
		"the queue is stopped": func(s *scenario, meanwhile func()) {
			s.inactiveQueue(testbed.Queue{GPUs: 1, Checks: checks, Spec: "stopPolicy: Hold"})
			meanwhile()
			s.queue(testbed.Queue{GPUs: 1, Checks: checks, Spec: "stopPolicy: None"})
		},
		"it is deactivated": func(s *scenario, meanwhile func()) {
			s.must(bed.Client.Patch(s.Context(), s.workload("train").DeepCopy(), merge(`{"spec": {"active": false}}`)))
			meanwhile()
			s.must(bed.Client.Patch(s.Context(), s.workload("train").DeepCopy(), merge(`{"spec": {"active": true}}`)))
		},
		"it is preempted": func(s *scenario, meanwhile func()) {
			s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME}, value: 100}`)
			s.submit("urgent", priority(s.name))
			meanwhile()
			s.finishJob("urgent")
		},
	} {
		t.Run(cause, func(t *testing.T) {
			s := parallel(t)
			s.heat(60)
			s.otherCheck()
			s.policy("NAME", thermostat(""))
			s.queue(testbed.Queue{GPUs: 1, Checks: checks, Spec: "preemption: {withinClusterQueue: LowerPriority}"})
			s.submit("train")
			s.await("train", s.says("NAME", kueue.CheckStateReady))
			loseAndRegain(s, func() {
				s.await("train", unreserved)
				s.await("train", func(wl testbed.Version) error {
					return unless(wl.Check(s.name).State == kueue.CheckStatePending, "keeps its verdict")
				})
				s.heat(91)
				s.gateIs(v1alpha1.GateClosed)
			})
			s.await("train", s.held("temperature: 91"))
			s.answer("train", kueue.CheckStateReady, nil)
			s.remains("train", time.Second, s.held("temperature: 91"))
			s.heat(60)
			s.await("train", admitted)
		})
	}
}

func TestALeftoverRetryIsRepaired(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1, Spec: "queueingStrategy: StrictFIFO"})
	s.submit("first")
	s.await("first", admitted)
	s.submit("second")
	s.await("second", func(wl testbed.Version) error { return unless(wl.Check(s.name).Name != "", "has no entry") })
	// Kueue resets a Retry by itself, unless the Workload is already evicted.
	s.must(s.editWorkload("second", func(wl *kueue.Workload) {
		wl.Status.AdmissionChecks[0].State = kueue.CheckStateRetry
		meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{
			Type: kueue.WorkloadEvicted, Status: metav1.ConditionTrue, Reason: kueue.WorkloadEvictedByAdmissionCheck,
		})
	}))
	s.awaitEvent("second", "VerdictReset")
	s.finishJob("first")
	s.await("second", admitted)
}

func TestNoVerdictIsWrittenDuringAnEviction(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.eventually(s.unsuspended("train"))
	// While the Job shows an active pod, Kueue cannot finish evicting it.
	activePods := func(count int) {
		s.must(bed.Client.Status().Patch(t.Context(), s.newJob("train"), merge(fmt.Sprintf(`{"status": {"active": %d}}`, count))))
	}
	activePods(1)
	s.inactiveQueue(testbed.Queue{GPUs: 1, Spec: "stopPolicy: HoldAndDrain"})
	evicting := func(wl testbed.Version) error {
		return unless(wl.Is(kueue.WorkloadEvicted) && wl.Is(kueue.WorkloadQuotaReserved) && wl.Check(s.name).State == kueue.CheckStatePending, "is not being evicted")
	}
	began := s.await("train", evicting).At
	s.remains("train", 3*time.Second, evicting)
	if writes := s.writes(began); len(writes) > 0 {
		t.Errorf("writes during the eviction: %+v", writes)
	}
	activePods(0)
	s.await("train", func(wl testbed.Version) error { return unless(!wl.Is(kueue.WorkloadQuotaReserved), "is reserved") })
	s.queue(testbed.Queue{GPUs: 1})
	s.await("train", s.says("NAME", kueue.CheckStateReady))
}

func TestTwoChecksOfOursAndSomeoneElsesShareAWorkload(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.set(`load{test="NAME"}`, 9)
	s.otherCheck()
	s.policy("NAME", thermostat(""))
	s.policy("NAME-load", `gates: [{name: load, provider: NAME, ttl: 1s, promql: {query: 'scalar(load{test="NAME"})', threshold: {atLeast: 0, atMost: 5}}}]`)
	s.queue(testbed.Queue{GPUs: 1, Checks: []string{"NAME", "NAME-load", "NAME-other"}})
	s.submit("train")
	s.await("train", s.says("NAME-load", kueue.CheckStatePending, "load: 9", "needs at least 0 and at most 5"))
	if open := s.workload("train").Check(s.name); open.State != kueue.CheckStatePending || open.Message != "" {
		t.Errorf("the open policy's check is %+v", open)
	}

	s.set(`load{test="NAME"}`, 5)
	s.await("train", s.says("NAME", kueue.CheckStateReady))
	s.heat(91)
	s.await("train", s.held("temperature: 91"))
	s.answer("train", kueue.CheckStateReady, nil)
	s.heat(60)
	if wl := s.await("train", admitted); wl.Check(s.named("NAME-other")).Message != "said by another" {
		t.Errorf("the other check's entry is now %+v", wl.Check(s.named("NAME-other")))
	}
	for _, wl := range s.versions("train") {
		if (wl.Check(s.name).State == kueue.CheckStateReady) != (wl.Check(s.named("NAME-load")).State == kueue.CheckStateReady) {
			t.Error(described(wl, unless(false, "had only one of our checks Ready")))
		}
	}
}
