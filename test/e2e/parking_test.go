package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/test/internal/testbed"
)

// perNamespace limits each namespace's GPUs. Its delays outlast a test, so only a wake-up ends one.
func perNamespace(gpus int) string {
	return fmt.Sprintf("gates: [{name: team, tenantQuota: {limits: {nvidia.com/gpu: %d}}}]\nbackoff: {initial: 10m}\n", gpus)
}

// parked has never had quota.
func parked(wl testbed.Version) error {
	d := workload.FactsOf(wl.Workload).Decision
	return unless(backingOff(wl) == nil && d != nil && d.Reason == workload.Parked, "is not parked")
}

// awaitParked waits until so many have stayed parked for a moment. Kueue's scheduler writes from its own copy of a queued
// Workload, and so can undo a park that has just been made. Sluice then parks it again.
func (s *scenario) awaitParked(count int) {
	s.Helper()
	s.eventually(func() error {
		before := len(history.In(s.namespaces...))
		if err := s.count(parked, count)(); err != nil {
			return err
		}
		time.Sleep(3 * time.Second)
		return unless(len(history.In(s.namespaces...)) == before, "the Workloads are still being written to")
	})
}

func withCPU(job *batchv1.Job) {
	job.Spec.Template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m"), testbed.GPU: resource.MustParse("1")}
}

// submitInOrder makes sure that each is older than the next, or of the same second and before it by name.
func (s *scenario) submitInOrder(count int, options ...jobOption) {
	s.Helper()
	for i := range count {
		s.submit(fmt.Sprintf("job-%03d", i), options...)
		s.workload(fmt.Sprintf("job-%03d", i))
	}
}

func (s *scenario) reservations(job string) (count int) {
	had := false
	for _, wl := range s.versions(job) {
		if !had && wl.Is(kueue.WorkloadQuotaReserved) {
			count++
		}
		had = wl.Is(kueue.WorkloadQuotaReserved)
	}
	return count
}

func TestASweepIsParkedBeforeItTakesQuotaAndWokenInOrder(t *testing.T) {
	t.Parallel()
	for name, queue := range map[string]testbed.Queue{
		"BestEffortFIFO":      {Spec: "queueingStrategy: BestEffortFIFO"},
		"StrictFIFO":          {Spec: "queueingStrategy: StrictFIFO"},
		"onFlavors":           {OnFlavors: true},
		"two resource groups": {CPUs: 8},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			s.policy("NAME", perNamespace(1))
			queue.GPUs, queue.Namespaces = 2, []string{"NAME", "NAME-b", "NAME-c"}
			s.queue(queue)
			var options []jobOption
			if queue.CPUs > 0 {
				options = append(options, withCPU)
			}
			s.submit("first", options...)
			s.submit("filler", s.in("NAME-b", "NAME"))
			s.eventually(s.count(admitted, 2))
			s.submitInOrder(4, options...)
			s.awaitParked(4)
			s.submit("other", s.in("NAME-c", "NAME"))
			s.finishJob("filler")
			s.await("other", admitted)
			s.finishJob("first")
			s.await("job-000", admitted)
			for _, job := range []string{"job-001", "job-002", "job-003"} {
				if s.await(job, parked); s.reservations(job) != 0 {
					t.Errorf("%s has had quota", job)
				}
			}
		})
	}
}

func TestAParkedJobIsAWaitingJobEverywhere(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", perNamespace(2))
	s.queue(testbed.Queue{GPUs: 2})
	s.submit("first", pods(2))
	s.await("first", admitted)
	s.submitInOrder(3, pods(2))
	s.awaitMetric(`sluice_held_workloads{policy="NAME",stage="Parked"} 3`, `sluice_held_resources{policy="NAME",resource="nvidia.com/gpu"} 6`,
		`sluice_gate_held_workloads{gate="team",policy="NAME"} 3`)
	s.awaitEvent("job-000", "Parked", "uses 2 of 2")
	s.asOwner().reads("explain job-001 -n NAME", 0, "Job NAME/job-001: Parked", "(Sluice)", `team: needs 2 nvidia.com/gpu, and tenant "NAME" uses 2 of 2`, "keeps its place")
	s.asAdministrator().reads("status NAME", 0, "3 waiting", "Held by Sluice: 3", "job-002 Parked")
}

func TestAGateClosedToAllParksOnlyOnceAJobOfTheCohortWaits(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 1h}")
	cohort := s.named("cohortName: NAME")
	s.queue(testbed.Queue{GPUs: 1, Spec: cohort})
	s.queue(testbed.Queue{Name: "NAME-b", Flavor: s.name, Checks: []string{}, Spec: cohort})
	s.submitInOrder(4)
	s.await("job-000", s.held())
	s.consistently(2*time.Second, s.count(parked, 0))
	s.submit("neighbour", s.in("NAME", "NAME-b"))
	s.eventually(s.count(parked, 3))
	s.asAdministrator().reads("explain neighbour -n NAME", 0, "Queued", "(Sluice)", "A job that Sluice holds has reserved 1 nvidia.com/gpu of the quota that it waits for")
	s.policy("NAME", thermostat("")+"backoff: {hold: 1s}")
	s.await("neighbour", admitted)
}

func TestAJobThatCanStartSmallerIsParkedOnlyIfItsSmallestSizeIsHeld(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", perNamespace(3))
	s.queue(testbed.Queue{GPUs: 4, Namespaces: []string{"NAME", "NAME-b"}})
	s.submit("first", pods(2))
	s.submit("filler", s.in("NAME-b", "NAME"))
	s.submit("leaves", s.in("NAME-b", "NAME"))
	s.eventually(s.count(admitted, 3))
	atLeast := func(least string) jobOption {
		return func(job *batchv1.Job) {
			job.Annotations = map[string]string{"kueue.x-k8s.io/job-min-parallelism": least}
		}
	}
	s.submit("at-least-two", pods(4), atLeast("2"))
	s.submit("flexible", pods(4), atLeast("1"))
	s.awaitParked(1)
	s.finishJob("leaves")
	if wl := s.await("flexible", admitted); *wl.Status.Admission.PodSetAssignments[0].Count != 1 || slices.ContainsFunc(s.versions("flexible"), func(wl testbed.Version) bool { return parked(wl) == nil }) {
		t.Error("it was parked, or did not start with one pod")
	}
}

func TestParkingLeavesAnotherControllersCheckAlone(t *testing.T) {
	s := parallel(t)
	s.otherCheck()
	s.policy("NAME", perNamespace(1))
	s.queue(testbed.Queue{GPUs: 1, Checks: []string{"NAME", "NAME-other"}})
	s.submit("first")
	s.await("first", s.says("NAME", kueue.CheckStateReady))
	s.submit("second")
	s.await("second", parked)
	s.answer("first", kueue.CheckStateReady, nil)
	s.await("first", admitted)
	s.finishJob("first")
	s.await("second", s.says("NAME", kueue.CheckStateReady))
	s.answer("second", kueue.CheckStateReady, nil)
	s.await("second", admitted)
}

func (s *scenario) submitPod(name string, labels, annotations map[string]string) {
	s.Helper()
	labels[testbed.QueueLabel] = s.name
	s.must(bed.Client.Create(s.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name, Labels: labels, Annotations: annotations}, Spec: s.newJob(name).Spec.Template.Spec,
	}))
}

func (s *scenario) ungated(want int) func() error {
	return func() error {
		var all corev1.PodList
		s.must(bed.Client.List(s.Context(), &all, client.InNamespace(s.name)))
		free := slices.DeleteFunc(all.Items, func(pod corev1.Pod) bool { return len(pod.Spec.SchedulingGates) > 0 })
		return unless(len(free) == want, "%d Pods may be scheduled, want %d", len(free), want)
	}
}

func TestAPodAndAPodGroupAreParkedAndWoken(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", perNamespace(3))
	s.queue(testbed.Queue{GPUs: 3})
	s.submit("first", pods(3))
	s.await("first", admitted)
	s.submitPod("plain", map[string]string{}, nil)
	for _, name := range []string{"member-1", "member-2"} {
		s.submitPod(name, map[string]string{"kueue.x-k8s.io/pod-group-name": "group"}, map[string]string{"kueue.x-k8s.io/pod-group-total-count": "2"})
	}
	s.await("plain", parked)
	s.await("group", parked)
	s.must(s.ungated(0)())
	s.finishJob("first")
	s.eventually(s.ungated(3))
}

func TestAJobThatBacksOffIsWokenWhenItShrinksOrItsCheckLeavesTheQueue(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", perNamespace(2))
	s.queue(testbed.Queue{GPUs: 20})
	for _, job := range []string{"shrinks", "stays-large"} {
		s.submit(job, pods(10))
		s.await(job, backingOff)
	}
	s.must(bed.Client.Patch(s.Context(), s.newJob("shrinks"), merge(`{"spec": {"parallelism": 1}}`)))
	s.await("shrinks", admitted)
	s.queue(testbed.Queue{GPUs: 20, Checks: []string{}})
	s.await("stays-large", admitted)
}

func TestAJobBackFromABackoffEvictsNobodyWhileItsGateIsClosed(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.class("NAME", 100)
	s.policy("NAME", thermostat(onlyHotJobs)+"backoff: {hold: 0s, initial: 5s, max: 5s}")
	s.queue(testbed.Queue{GPUs: 1, Spec: "preemption: {withinClusterQueue: LowerPriority}"})
	s.submit("urgent", hot, priority(s.name))
	s.await("urgent", backingOff)
	s.submit("modest")
	s.await("modest", admitted)
	s.await("urgent", func(wl testbed.Version) error {
		return unless(decisionOn(wl).Renewals >= 3, "has not been renewed three times")
	})
	if s.reservations("modest") != 1 || s.reservations("urgent") != 1 || s.workload("modest").Is(kueue.WorkloadEvicted) {
		t.Error("the urgent Job came back")
	}
	s.heat(60)
	s.await("urgent", admitted)
}

func TestParkedJobsStartOnceSluiceIsGoneAndItsChecksAreOut(t *testing.T) {
	both := map[string]*scenario{"BestEffortFIFO": newScenario(t), "StrictFIFO": newScenario(t)}
	for strategy, s := range both {
		s.policy("NAME", "gates: [{name: team, tenantQuota: {limits: {nvidia.com/gpu: 1}}}]\nbackoff: {initial: 8s, max: 8s}")
		s.queue(testbed.Queue{GPUs: 1, Spec: "queueingStrategy: " + strategy})
		s.submit("first")
		s.await("first", admitted)
		s.submitInOrder(3)
		s.eventually(s.count(parked, 3))
	}
	sluice.Kill()
	defer func() { both["StrictFIFO"].must(sluice.Start(t.Context())) }()
	for strategy, s := range both {
		s.queue(testbed.Queue{GPUs: 4, Checks: []string{}, Spec: "queueingStrategy: " + strategy})
	}
	for _, s := range both {
		s.eventually(s.count(func(wl testbed.Version) error {
			return unless(wl.Check(s.name).Name == "" || admitted(wl) == nil, "has its entry")
		}, 4))
		// Kueue may have refused one a moment before it removed the Retry, and looks again only when quota changes hands.
		s.finishJob("first")
		s.eventually(s.count(admitted, 4))
	}
}
