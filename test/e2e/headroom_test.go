package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

const seatsAnnotation = `"double(workload.podSets[0].annotations['seats'])"`

// licences is a gate on the series that s.free sets.
func licences(demand, settle string) string {
	return `gates: [{name: licences, provider: NAME, ttl: 1s, promql: {query: 'sum(free{test="NAME"})', headroom: {demand: ` + demand + `, settle: ` + settle + `}}}]` + "\n"
}

func (s *scenario) free(seats float64) { s.Helper(); s.set(`free{test="NAME"}`, seats) }

func seats(count int) jobOption { return annotated("seats", strconv.Itoa(count)) }

func (s *scenario) class(name string, value int) {
	s.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: %s}, value: %d}`, name, value))
}

// anyHeld wants a Workload that some check holds, with its quota or without.
func anyHeld(words ...string) func(testbed.Version) error {
	return func(wl testbed.Version) error {
		return unless(slices.ContainsFunc(wl.Status.AdmissionChecks, func(entry kueue.AdmissionCheckState) bool {
			holds := entry.State == kueue.CheckStatePending || entry.State == kueue.CheckStateRetry
			return holds && containsAll(entry.Message, words...)
		}), "is not held with %q", words)
	}
}

// mostAtOnce is the most Workloads that were ever admitted and unfinished together.
func (s *scenario) mostAtOnce(counts func(testbed.Version) bool) int {
	running, most := map[types.UID]bool{}, 0
	for _, wl := range history.In(s.namespaces...) {
		if delete(running, wl.UID); wl.Is(kueue.WorkloadAdmitted) && !wl.Is(kueue.WorkloadFinished) && !wl.Deleted && (counts == nil || counts(wl)) {
			running[wl.UID] = true
		}
		most = max(most, len(running))
	}
	return most
}

// rush has 200 Jobs wait for seats, every twentieth of them urgent, and checks who starts once open has freed ten.
func (s *scenario) rush(queues []string, open func()) {
	s.free(0)
	s.class("NAME", 100)
	for _, name := range queues {
		s.policy(name, licences("1", "1h")+"backoff: {hold: Forever}")
		s.queue(testbed.Queue{Name: name, GPUs: 1000, Checks: []string{name}})
	}
	var urgent []string
	s.submitMany(200, func(i int) []jobOption {
		options := []jobOption{s.in("NAME", queues[i/20%len(queues)])}
		if i%20 == 19 {
			urgent, options = append(urgent, fmt.Sprintf("job-%03d", i)), append(options, priority(s.name))
		}
		return options
	})
	s.eventually(s.count(anyHeld("licences: needs 1, 0 free"), 200))
	open()
	s.eventually(s.count(admitted, 10))
	s.consistently(3*time.Second, s.count(admitted, 10))
	started, err := bed.Started(s.Context(), s.name)
	if s.must(err); cmp.Diff(urgent, started) != "" {
		s.Errorf("started %v, want %v", started, urgent)
	}
	if gate := s.gateIs(v1alpha1.GateClosed, "10 just granted"); *gate.Value != 10 || *gate.Claimed != 10 {
		s.Errorf("the status shows %+v", gate)
	}
}

func TestTenSeatsStartExactlyTenOf200JobsTheMostImportantFirst(t *testing.T) {
	t.Run("one policy", func(t *testing.T) {
		s := newScenario(t)
		s.rush([]string{"NAME"}, func() { s.free(10) })
	})
	t.Run("two policies on two queues, and Sluice killed in mid-release", func(t *testing.T) {
		s := newScenario(t)
		s.rush([]string{"NAME", "NAME-b"}, func() {
			// Four seats come first, so that the kill surely falls between the first grant and the last.
			s.free(4)
			s.eventually(func() error { return unless(len(s.matching(admitted)) > 0, "nothing has started") })
			s.restartSluice(func() { sluice.Kill(); s.free(10) })
			s.eventually(func() error { return unless(len(s.matching(admitted)) > 4, "nothing more has started") })
			s.restartSluice(sluice.Kill)
		})
	})
}

func TestTheRestFollowAsTheMetricCatchesUpAndJobsFinish(t *testing.T) {
	s := newScenario(t)
	s.free(0)
	s.policy("NAME", licences("1", "3s"))
	s.queue(testbed.Queue{GPUs: 100})
	s.submitMany(12, nil)
	s.eventually(s.count(s.held(), 12))
	s.free(4)
	s.eventually(s.count(admitted, 4))
	finished := map[string]bool{}
	finishOne := func() {
		job := slices.DeleteFunc(s.matching(admitted), func(job string) bool { return finished[job] })[0]
		finished[job] = true
		s.finishJob(job)
		s.await(job, func(wl testbed.Version) error { return unless(wl.Is(kueue.WorkloadFinished), "has not finished") })
	}
	for started := 4; started < 12; started += 4 {
		// The metric now shows all four, so their claims and the reading count them twice until they settle.
		s.free(0)
		finishOne()
		s.free(1)
		s.eventually(s.count(admitted, started+1))
		for range 3 {
			finishOne()
		}
		s.free(4)
		s.eventually(s.count(admitted, started+4))
	}
	if most := s.mostAtOnce(nil); most != 4 {
		t.Errorf("%d ran at once on 4 seats", most)
	}
}

func TestAClaimLastsBehindAnotherCheckAndEndsWithItsWorkload(t *testing.T) {
	s := parallel(t)
	s.free(1)
	s.otherCheck()
	s.policy("NAME", licences("1", "0s"))
	s.queue(testbed.Queue{GPUs: 100, Checks: []string{"NAME", "NAME-other"}})
	ready := s.says("NAME", kueue.CheckStateReady)
	s.submit("a")
	s.await("a", ready)
	s.submit("b")
	s.submit("c")
	s.await("b", s.held("1 just granted"))
	s.remains("b", 3*time.Second, s.held())
	s.must(bed.Client.Patch(t.Context(), s.workload("a").DeepCopy(), merge(`{"spec": {"active": false}}`)))
	s.await("b", ready)
	s.remains("c", time.Second, s.held())
	s.must(bed.Client.Delete(t.Context(), s.newJob("b"), client.PropagationPolicy(metav1.DeletePropagationBackground)))
	s.must(client.IgnoreNotFound(bed.Client.Delete(t.Context(), s.workload("b").DeepCopy())))
	s.await("c", ready)
}

func TestABadDemandHoldsItsJobAndAddsNoHeadroom(t *testing.T) {
	s := parallel(t)
	s.free(2)
	s.policy("NAME", licences(seatsAnnotation, "1h")+"queueing: StrictFIFO\nbackoff: {park: false}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("missing")
	s.await("missing", s.held("demand failed: no such key: seats"))
	for job, bad := range map[string]struct{ demand, reason string }{
		"negative": {"-100", "demand is negative: -100"},
		"huge":     {"1e300", "demand is too large"},
		"infinite": {"Inf", "demand is too large"},
		"nan":      {"NaN", "demand is not a number"},
		"words":    {"100%s many", "demand failed: type conversion error"},
	} {
		s.submit(job, annotated("seats", bad.demand))
		s.await(job, s.held(bad.reason))
	}
	s.submitMany(3, func(int) []jobOption { return []jobOption{seats(1)} })
	s.eventually(s.count(s.held("needs 1, 0 free"), 1))
	s.eventually(s.count(admitted, 2))
	s.consistently(2*time.Second, s.count(admitted, 2))
}

func TestUnderStrictFIFOALargeJobGetsItsSeatsInSpiteOfBackoffAndSmallOnes(t *testing.T) {
	s := parallel(t)
	s.free(10)
	s.policy("NAME", licences(seatsAnnotation, "1h")+"queueing: StrictFIFO\nbackoff: {hold: 1s, initial: 10m}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submitMany(6, func(int) []jobOption { return []jobOption{seats(1)} })
	s.eventually(s.count(admitted, 6))
	s.submit("large", seats(8))
	s.await("large", backingOff)
	for i := range 4 {
		small := fmt.Sprintf("small-%d", i)
		s.submit(small, seats(1))
		s.await(small, anyHeld("kept for a Workload ahead"))
		s.must(s.count(admitted, 6)())
		s.finishJob(fmt.Sprintf("job-%03d", i))
	}
	s.await("large", admitted)
	s.consistently(time.Second, s.count(admitted, 7))
	s.finishJob("large")
	s.eventually(s.count(admitted, 11))
}

func TestUnderBestEffortFIFOSmallJobsPassAndOnlyAsManyAreWokenAsFit(t *testing.T) {
	s := parallel(t)
	s.free(0)
	s.policy("NAME", licences(seatsAnnotation, "1h")+"backoff: {hold: 0s, initial: 10m}")
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("a-large", seats(8))
	s.await("a-large", backingOff)
	s.submitMany(5, func(int) []jobOption { return []jobOption{seats(1)} })
	s.eventually(s.count(backingOff, 6))
	s.free(2)
	s.eventually(s.count(admitted, 2))
	opened := time.Now()
	s.consistently(3*time.Second, s.count(backingOff, 4))
	if writes := s.writes(opened); len(writes) > 0 {
		t.Errorf("writes to those that do not fit: %+v", writes)
	}
}

func TestAHeldJobThatPreemptedAnotherDoesSoOnce(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.class("NAME", 100)
	s.policy("NAME", thermostat(onlyHotJobs)+"backoff: {hold: 0s, initial: 4s, max: 4s}")
	s.queue(testbed.Queue{GPUs: 1, Spec: "preemption: {withinClusterQueue: LowerPriority}"})
	s.submit("victim")
	s.await("victim", admitted)
	s.submit("urgent", hot, priority(s.name))
	s.eventually(func() error { return unless(s.reservations("victim") == 2, "the victim has not got its quota back") })
	s.await("victim", admitted)
	s.await("urgent", func(wl testbed.Version) error {
		return unless(decisionOn(wl).Renewals >= 3, "has not been renewed three times")
	})
	if evictions := s.workload("victim").Status.SchedulingStats.Evictions; len(evictions) != 1 || evictions[0].Count != 1 {
		t.Errorf("the victim's evictions: %+v", evictions)
	}
	s.heat(60)
	s.await("urgent", admitted)
}

func TestPriorityIsTheClassesOwnAndCountsAgainWhenItChanges(t *testing.T) {
	s := parallel(t)
	s.free(0)
	s.class("NAME-low", 1)
	s.class("NAME-mid", 50)
	s.class("NAME-high", 100)
	s.policy("NAME", licences("1", "1h"))
	s.queue(testbed.Queue{GPUs: 100})
	s.submit("forged", priority(s.named("NAME-low")))
	s.submit("middling", priority(s.named("NAME-mid")))
	s.submit("promoted", priority(s.named("NAME-low")))
	s.eventually(s.count(s.held(), 3))
	s.must(bed.Client.Patch(t.Context(), s.workload("forged").DeepCopy(), merge(`{"spec": {"priority": 9999}}`)))
	s.must(bed.Client.Patch(t.Context(), s.newJob("promoted"), merge(s.named(`{"metadata": {"labels": {"kueue.x-k8s.io/priority-class": "NAME-high"}}}`))))
	s.await("promoted", func(wl testbed.Version) error { return unless(*wl.Spec.Priority == 100, "has its old priority") })
	for i, job := range []string{"promoted", "middling", "forged"} {
		s.free(float64(i + 1))
		s.await(job, admitted)
		s.must(s.count(admitted, i+1)())
	}
}
