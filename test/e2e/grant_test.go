package e2e

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// sharedPool makes a second policy and queue, NAME-b, on the seats that the scenario's own policy hands out.
func (s *scenario) sharedPool(seats float64, settle string, checks ...string) {
	s.Helper()
	s.free(seats)
	for _, name := range []string{"NAME", "NAME-b"} {
		s.policy(name, licences("workload.pods", settle)+"backoff: {hold: Forever}")
	}
	s.queue(testbed.Queue{GPUs: 100, Checks: append([]string{"NAME"}, checks...)})
	s.queue(testbed.Queue{Name: "NAME-b", GPUs: 100, Checks: []string{"NAME-b"}})
}

// answered waits for Sluice's first answer on a Job of queue NAME-b, and wants the Job held with the given words.
func (s *scenario) answered(job, words string) {
	s.Helper()
	wl := s.await(job, func(wl testbed.Version) error {
		return unless(admitted(wl) == nil || anyHeld("licences: needs")(wl) == nil, "has no answer")
	})
	if err := described(wl, anyHeld(words)(wl)); err != nil {
		s.Error(err)
	}
}

func (s *scenario) setActive(job, active string) {
	s.Helper()
	s.must(bed.Client.Patch(s.Context(), s.workload(job).DeepCopy(), merge(`{"spec": {"active": `+active+`}}`)))
}

func TestNoEditToAPolicyAndNoRestartGrantsItsSeatsAgain(t *testing.T) {
	invalid := licences("workload.typo", "1h")
	edit := func(s *scenario, spec string, ready metav1.ConditionStatus) {
		s.policy("NAME", spec)
		s.eventually(s.policyIs("NAME", ready))
	}
	remove := func(s *scenario) {
		s.must(bed.Client.Delete(t.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
		s.eventually(s.checkIs(metav1.ConditionFalse))
	}
	all := map[string]*scenario{}
	for name, change := range map[string]func(*scenario){
		"invalid":            func(s *scenario) { edit(s, invalid, metav1.ConditionFalse) },
		"deleted":            remove,
		"demand-fails":       func(s *scenario) { edit(s, licences(seatsAnnotation, "1h"), metav1.ConditionTrue) },
		"demand-is-0":        func(s *scenario) { edit(s, licences("0", "1h"), metav1.ConditionTrue) },
		"renamed-and-broken": func(s *scenario) { edit(s, strings.Replace(invalid, "licences", "seats", 1), metav1.ConditionFalse) },
		"recreated-invalid":  func(s *scenario) { remove(s); edit(s, invalid, metav1.ConditionFalse) },
		"off-its-queue": func(s *scenario) {
			s.queue(testbed.Queue{GPUs: 100, Checks: []string{}})
			s.await("ten", func(wl testbed.Version) error { return unless(len(wl.Status.AdmissionChecks) == 0, "keeps its entry") })
		},
	} {
		s := newScenario(t)
		s.sharedPool(10, "1h")
		s.submit("ten", pods(10))
		s.await("ten", admitted)
		change(s)
		s.submit(name, s.in("NAME", "NAME-b"))
		s.answered(name, "10 measured, less 10 just granted")
		all[name] = s
	}
	all["deleted"].restartSluice(sluice.Kill)
	for name, s := range all {
		s.submit(name+"-after-a-restart", s.in("NAME", "NAME-b"))
		s.answered(name+"-after-a-restart", "10 measured, less 10 just granted")
	}
}

func TestAReadyKeepsItsSeatsWhileItsWorkloadIsInactiveAndKueueLags(t *testing.T) {
	s := newScenario(t)
	s.needsNoConversion()
	s.otherCheck()
	s.sharedPool(10, "1h", "NAME-other")
	s.submit("first", pods(10))
	s.await("first", s.says("NAME", kueue.CheckStateReady))
	s.submit("second", pods(10), s.in("NAME", "NAME-b"))
	s.answered("second", "less 10 just granted")

	thaw, err := bed.FreezeKueue(t.Context(), s.name)
	s.must(err)
	defer thaw()
	s.setActive("first", "false")
	s.answer("first", kueue.CheckStateReady, nil)
	s.remains("second", 2*time.Second, anyHeld("less 10 just granted"))
	s.setActive("first", "true")
	thaw()
	s.eventually(s.count(admitted, 1))
	s.consistently(time.Second, s.count(admitted, 1))
}

func TestReadiesLeftByAStoppedQueueKeepTheirSeatsAcrossARestart(t *testing.T) {
	s := newScenario(t)
	s.otherCheck()
	s.sharedPool(30, "1h", "NAME-other")
	s.submitMany(30, nil)
	s.eventually(s.count(s.says("NAME", kueue.CheckStateReady), 30))
	left := s.matching(s.says("NAME", kueue.CheckStateReady))
	s.submit("eight", pods(8), s.in("NAME", "NAME-b"))
	s.answered("eight", "less 30 just granted")

	sluice.Kill()
	defer func() { s.must(sluice.Start(t.Context())) }()
	queue := testbed.Queue{GPUs: 100, Checks: []string{"NAME", "NAME-other"}, Spec: "stopPolicy: Hold"}
	s.inactiveQueue(queue)
	for _, job := range left {
		s.await(job, func(wl testbed.Version) error { return unless(!wl.Is(kueue.WorkloadQuotaReserved), "is reserved") })
		s.answer(job, kueue.CheckStateReady, nil)
	}
	// Kueue is to be quicker than the writes that reset them.
	restarted, err := bed.StartSluice(t.Context(), bed.SluiceBinary(), "--kubeconfig="+s.laggingAPI("writes to numbered Jobs").kubeconfig)
	s.must(err)
	defer restarted.Stop()
	s.eventually(deciding(restarted))
	s.remains("eight", 2*time.Second, anyHeld("less 30 just granted"))
	queue.Spec = "stopPolicy: None"
	s.queue(queue)
	s.eventually(s.count(admitted, 30))
	s.remains("eight", time.Second, anyHeld("less 30 just granted"))
}
