package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/test/internal/testbed"
)

const powerCap = `
gates:
- name: power
  provider: NAME
  ttl: 1s
  promql: {query: 'sum(watts{test="NAME"})', headroom: {demand: workload.pods * 700, settle: 2s}}
  pause: {jobs: workload.priority < 100, after: 1s}
backoff: {initial: 2s}
`

func (s *scenario) freeWatts(watts float64) { s.Helper(); s.set(`watts{test="NAME"}`, watts) }

// slowToStop gives a grace period that outlasts the test, so a metric that stands still is one that lags.
func slowToStop(job *batchv1.Job) {
	job.Spec.Template.Spec.TerminationGracePeriodSeconds = new(int64(3600))
}

func paused(wl testbed.Version) error {
	return unless(!wl.Is(kueue.WorkloadQuotaReserved) && decisionOn(wl).Reason == workload.Paused, "is not paused")
}

func (s *scenario) runExactly(jobs ...string) func() error {
	return func() error {
		started, err := bed.Started(s.Context(), s.name)
		s.must(err)
		return unless(slices.Equal(started, jobs), "want %v to run, have %v", jobs, started)
	}
}

// runUnderACap starts two Jobs of low priority, and then an urgent one.
func (s *scenario) runUnderACap(more string) {
	s.Helper()
	s.freeWatts(10_000)
	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME}, value: 100}`)
	s.policy("NAME", powerCap+more)
	s.queue(testbed.Queue{GPUs: 3})
	for _, job := range []string{"old", "young"} {
		s.submit(job, slowToStop)
		s.await(job, admitted)
	}
	s.submit("urgent", priority(s.name))
	s.eventually(s.runExactly("old", "urgent", "young"))
}

func TestAPausedJobSaysSoEverywhereAndResumesAheadOfALaterOne(t *testing.T) {
	s := parallel(t)
	s.runUnderACap("")
	s.freeWatts(-600)
	s.await("young", paused)
	s.submit("later")
	s.consistently(3*time.Second, s.runExactly("old", "urgent"))

	s.awaitEvent("young", "Paused", "power: over by 600")
	s.eventually(func() error {
		events, err := bed.Kubectl(s.Context(), "", "get", "events", "-n", s.name, "--field-selector", "involvedObject.name=young", "-o", "jsonpath={.items[*].message}")
		s.must(err)
		return unless(strings.Contains(events, "Paused by Sluice, for gate power"), "the Job's events are %q", events)
	})
	s.asOwner().isTold("young", "young: Paused", "Gate power of policy NAME paused it at", "over by 600")
	s.asAdministrator().reads("status NAME", 0, "Gate power has paused 1", "young Paused")
	s.awaitMetric(
		`sluice_decisions_total{policy="NAME",reason="Over",state="Paused"} 1`,
		`sluice_held_workloads{policy="NAME",stage="Paused"} 1`,
		`sluice_paused_workloads{gate="power",policy="NAME"} 1`)

	s.freeWatts(10_000)
	s.eventually(s.runExactly("old", "urgent", "young"))
	s.awaitMetric(`sluice_paused_workloads{gate="power",policy="NAME"} 0`)
	if slices.ContainsFunc(s.versions("later"), func(wl testbed.Version) bool { return wl.Is(kueue.WorkloadAdmitted) }) {
		t.Error("the later Job took the paused one's place")
	}
}

func TestShadowListsWhomItWouldPauseAndAPassProtectsOrResumesAJob(t *testing.T) {
	s := parallel(t)
	s.runUnderACap("mode: Shadow")
	s.freeWatts(-2000)
	s.asAdministrator().reads("status NAME", 0, "would pause 2, in this order: NAME/young, NAME/old", "too little may be paused, which leaves it over by 600")
	s.awaitMetric(`sluice_pause_due_workloads{gate="power",policy="NAME"} 2`, `sluice_pause_shortfall{gate="power",policy="NAME"} 600`)
	s.must(s.runExactly("old", "urgent", "young")())

	operator := s.asOnCall()
	operator.isTold("old", "old: Running", "has picked it to be paused")
	operator.reads("pass old -n NAME --reason deadline", 0, "those gates do not pause it")
	s.awaitMetric(`sluice_pause_due_workloads{gate="power",policy="NAME"} 1`)

	s.policy("NAME", powerCap)
	s.await("young", paused)
	s.eventually(s.runExactly("old", "urgent"))
	operator.reads("pass young -n NAME --reason deadline", 0, "Made GateOverride pass-young-")
	s.eventually(s.runExactly("old", "urgent", "young"))
	s.consistently(3*time.Second, s.runExactly("old", "urgent", "young"))
}

func TestAPausedJobKeepsItsQuotaUntilItsPodsStopAndIsThenChargedNoMore(t *testing.T) {
	s := parallel(t)
	s.budgeted()
	s.submit("train", runsFor(time.Hour))
	began := s.timeOf("train", kueue.WorkloadAdmitted)
	s.setActivePods("train", 1)

	const maintenance = `{name: maintenance, pause: {jobs: "true", after: 0s}, schedule: {timeZone: UTC, closed: [{from: "2020-01-01", to: "2100-01-01"}]}}`
	s.policy("NAME", strings.Replace(monthly("NAME"), "[", "["+maintenance+", ", 1))
	s.eventually(s.runExactly())
	s.asOwner().isTold("train", "train: Paused", "Its pods are stopping")
	s.awaitMetric(`sluice_held_workloads{policy="NAME",stage="Paused"} 1`)
	s.remains("train", time.Second, admitted)
	s.setActivePods("train", 0)
	wl := s.await("train", paused)

	ended := meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadAdmitted).LastTransitionTime.Unix()
	time.Sleep(2 * time.Second)
	s.spentIs(ended - began)
	s.policy("NAME", monthly("NAME"))
	s.eventually(s.runExactly("train"))
}

func (s *scenario) setActivePods(job string, count int) {
	s.Helper()
	target := &batchv1.Job{}
	s.eventually(func() error {
		s.must(bed.Client.Get(s.Context(), client.ObjectKey{Namespace: s.name, Name: job}, target))
		return unless(count == 0 || !*target.Spec.Suspend, "%s is suspended", job)
	})
	s.must(bed.Client.Status().Patch(s.Context(), target, merge(fmt.Sprintf(`{"status": {"active": %d}}`, count))))
}
