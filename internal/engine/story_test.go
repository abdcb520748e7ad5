package engine_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/story"
	"sluice.dev/sluice/internal/workload"
)

// A simulation plays stories in a world whose Kueue takes a second to requeue, as the real one does.
type simulation struct {
	*world
	story story.Setup
	hot   []string
	jobs  map[string]story.Job
	// moves are labels that Kueue has not followed yet.
	moves     map[string]string
	evictions int
	// unheard is set while Kueue acts on a change that Sluice has not heard of.
	unheard bool
	// onChange, if set, is told of each new version of a Workload.
	onChange func(before, after *kueue.Workload)
}

func newSimulation(t testing.TB) *simulation {
	s := &simulation{world: newWorld(t, nil), jobs: map[string]story.Job{}, moves: map[string]string{}}
	s.sim.RequeueDelay = time.Second
	s.sim.StopTime = func(wl *kueue.Workload) time.Duration { return s.jobs[wl.Name].StopTime }
	watch, latest := s.sim.Watch, map[string]*kueue.Workload{}
	s.sim.Watch = func(wl *kueue.Workload, deleted bool) {
		watch(wl, deleted)
		before := latest[wl.Name]
		latest[wl.Name] = wl
		if before == nil || deleted {
			return
		}
		if running(before) && !is(before, kueue.WorkloadEvicted) && is(wl, kueue.WorkloadEvicted) {
			s.evictions++
		}
		if s.onChange != nil {
			s.onChange(before, wl)
		}
	}
	return s
}

func (s *simulation) Configure(setup story.Setup) {
	s.story = setup
	if len(setup.Gates) > 0 {
		s.edit(map[string]string{"check": setup.Policy("p")})
	}
	if setup.NoUrgentClass {
		s.cluster.WorkloadClasses = nil
		s.engine.SetCluster(s.cluster)
	}
	if objects := setup.Objects("", "check"); !reflect.DeepEqual(objects, s.setup) {
		s.setQueues(objects)
	}
	s.readHeat()
	s.kueueGoesFirst()
}

func (s *simulation) Submit(job story.Job) {
	s.jobs[job.Name] = job
	wl := s.workloadOf(job)
	if s.story.PreemptionGate {
		wl.Spec.PreemptionGates = []kueue.PreemptionGate{{Name: v1alpha1.PreemptionGate}}
	}
	s.sim.Create(wl)
	s.kueueGoesFirst()
	s.Wait(time.Second)
}

func (s *simulation) End(job string) {
	s.remove(job)
	s.kueueGoesFirst()
}

// kueueGoesFirst lets its scheduler act on a change before Sluice has heard of it.
func (s *simulation) kueueGoesFirst() {
	s.unheard = true
	s.sim.Schedule()
	s.unheard = false
	s.settle()
}

func (s *simulation) Move(job, queue string) { s.moves[job] = queue }

func (s *simulation) Heat(flavors ...string) {
	s.hot = flavors
	s.readHeat()
	s.settle()
}

func (s *simulation) readHeat() {
	degrees := map[bool]model.SampleValue{true: 91, false: 60}
	s.heat(degrees[slices.Contains(s.hot, story.H100)], degrees[slices.Contains(s.hot, story.A100)])
}

func (s *simulation) Wait(d time.Duration) {
	for range d / time.Second {
		for job, queue := range s.moves {
			// Kueue's job controller looks no further than an eviction.
			if !is(s.get(job), kueue.WorkloadEvicted) {
				s.update(job, func(wl *kueue.Workload) { wl.Spec.QueueName = kueue.LocalQueueName(queue) })
				delete(s.moves, job)
			}
		}
		s.after(time.Second)
	}
}

func (s *simulation) runningNow() (jobs []string) {
	for _, wl := range s.sim.Workloads {
		if running(wl) {
			pods := *wl.Status.Admission.PodSetAssignments[0].Count
			jobs = append(jobs, story.Describe(wl.Name, flavorOf(wl), pods, wl.Spec.PodSets[0].Count))
		}
	}
	slices.Sort(jobs)
	return jobs
}

func (s *simulation) Want(within time.Duration, running ...string) {
	s.Helper()
	s.Wait(within)
	if have := s.runningNow(); !slices.Equal(have, running) {
		s.Fatalf("%q run, want %q\n%s", have, running, s)
	}
}

func (s *simulation) WantNoQuota(jobs ...string) {
	s.Helper()
	s.Wait(story.Soon)
	for _, job := range jobs {
		if !parked(s.get(job)) {
			s.Fatalf("%s is not parked\n%s", job, s)
		}
	}
}

func (s *simulation) WantEvictions(count int) {
	s.Helper()
	if s.evictions != count {
		s.Fatalf("%d evictions, want %d\n%s", s.evictions, count, s)
	}
}

func (s *simulation) WantRest(d time.Duration) {
	s.Helper()
	if writes := s.pass(d); writes > 0 {
		s.Fatalf("%d more writes\n%s", writes, s)
	}
}

// String lists the Workloads, for a failure.
func (s *simulation) String() string {
	var lines []string
	for _, wl := range s.sim.Workloads {
		line := fmt.Sprintf("%+v: quota %q, running %t, parked %t", s.jobs[wl.Name], flavorOf(wl), running(wl), parked(wl))
		if d := workload.FactsOf(wl).Decision; d != nil && len(wl.Status.AdmissionChecks) > 0 {
			line += fmt.Sprintf(", %s: %s", d.Reason, wl.Status.AdmissionChecks[0].Message)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestStories(t *testing.T) {
	for _, each := range slices.Concat(story.OfKueue, story.OfOrder, story.OfPreemption, story.OfThePreemptionGate) {
		for _, oneOfEachShape := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/one of each shape: %t", each.Name, oneOfEachShape), func(t *testing.T) {
				s := newSimulation(t)
				s.sim.OneOfEachShape = oneOfEachShape
				each.Play(s)
			})
		}
	}
}
