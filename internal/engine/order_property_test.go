package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/story"
)

var orderSeeds = flag.Uint64("order.seeds", 120, "random scenarios for the properties of Kueue's order")

// restsWithin covers the longest hold, the slowest victim, and room that is kept on a guess.
const restsWithin = 25 * time.Second

// A scenario is a random story. The same seed gives the same one, for as long as the same jobs run.
type scenario struct {
	*simulation
	random *rand.Rand
	setup  story.Setup
	// limit, steers and strict are the policy's.
	limit          int32
	steers, strict bool
	// log has what has happened, for a failure.
	log []string
}

func newScenario(t *testing.T, seed uint64) *scenario {
	random := rand.New(rand.NewPCG(seed, 2))
	s := &scenario{simulation: newSimulation(t), random: random, limit: 2 + random.Int32N(4)}
	s.sim.OneOfEachShape, s.steers, s.strict = s.oneIn(2), s.oneIn(3), s.oneIn(4)
	cohort := pick(random, "", "all")
	for _, name := range []string{story.Shared, "second"}[:1+random.IntN(2)] {
		s.setup.Queues = append(s.setup.Queues, story.Queue{
			Name: name, Cohort: cohort, H100: 2 + random.Int32N(5), A100: pick[int32](random, 0, 0, 2, 4),
			Strict: s.oneIn(3), Preempts: s.oneIn(2), Reclaims: s.oneIn(2), CheckOnH100: s.oneIn(5),
		})
	}
	s.setup.PreemptionGate = s.oneIn(3)
	queueing := map[bool]string{true: "StrictFIFO", false: "BestEffortFIFO"}[s.strict]
	s.setup.Settings = fmt.Sprintf("queueing: %s, steer: %t, backoff: {hold: %s, initial: 10h}", queueing, s.steers, pick(random, "0s", "4s"))
	return s
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (s *scenario) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *scenario) note(format string, args ...any) {
	s.log = append(s.log, s.now.Format("04:05 ")+fmt.Sprintf(format, args...))
}

func (s *scenario) randomJob(step int) story.Job {
	job := story.Job{
		Name: fmt.Sprintf("j%02d", step), Team: pick(s.random, "a", "a", "b", "c"), Queue: pick(s.random, s.setup.Queues...).Name,
		Pods: 1 + s.random.Int32N(4), Urgent: s.oneIn(4), Uncovered: s.oneIn(12), StopTime: pick(s.random, 0, 0, 8*time.Second),
	}
	// With no check at all, a job that reclaims a part and then asks for the whole evicts its neighbour for ever.
	reclaims := func(q story.Queue) bool { return q.Name == job.Queue && q.Reclaims && q.Cohort != "" }
	if s.oneIn(8) && !slices.ContainsFunc(s.setup.Queues, reclaims) {
		job.Least = 1
	}
	return job
}

// happen makes one thing happen. Flavors get hot only if mayHeat is set.
func (s *scenario) happen(step int, mayHeat bool) {
	started := slices.DeleteFunc(slices.Clone(s.sim.Workloads), func(wl *kueue.Workload) bool { return !running(wl) })
	switch roll := s.random.IntN(20); {
	case roll < 6 && len(started) > 0:
		name := pick(s.random, started...).Name
		s.note("%s ends", name)
		s.End(name)
	case roll < 9 && mayHeat:
		hot := pick(s.random, nil, nil, []string{story.H100}, []string{story.A100}, []string{story.H100, story.A100})
		s.note("%v are hot", hot)
		s.Heat(hot...)
	case roll == 9:
		queue := &s.setup.Queues[len(s.setup.Queues)-1]
		queue.Stopped = !queue.Stopped
		s.note("%s is stopped: %t", queue.Name, queue.Stopped)
		s.Configure(s.setup)
	case roll == 10:
		s.note("Sluice restarts")
		s.restart()
		s.Heat(s.hot...)
	default:
		job := s.randomJob(step)
		s.note("%+v is submitted", job)
		s.Submit(job)
	}
}

// crashAfterEachWrite leaves whatever Sluice was doing half done, a few times over.
func (s *scenario) crashAfterEachWrite() {
	for range 3 {
		s.now = s.now.Add(time.Second)
		s.deliver(len(s.watch))
		if actions := s.plan(); len(actions) > 0 {
			s.land(actions[0])
		}
		s.restart()
		s.readHeat()
		for _, wl := range s.sim.Workloads {
			s.kueueStep(wl.Name)
		}
	}
	s.settle()
}

func TestWithEveryGateOpenAQueueTakesTheSameJobsInTheSameOrder(t *testing.T) {
	play := func(seed uint64, gates ...string) (events []string) {
		s := newScenario(t, seed)
		// With the preemption gate, a preemptor is a moment later.
		s.setup.Gates, s.setup.PreemptionGate = gates, false
		s.onChange = func(before, after *kueue.Workload) {
			if flavorOf(before) != flavorOf(after) {
				events = append(events, fmt.Sprintf("%s %s has %q", s.now.Format("04:05"), after.Name, flavorOf(after)))
			}
		}
		s.Configure(s.setup)
		for step := range 30 {
			s.happen(step, false)
			s.Wait(pick(s.random, 0, time.Second, 10*time.Second))
		}
		return events
	}
	reservations := 0
	for seed := range *orderSeeds / 3 {
		alone, checked := play(seed), play(seed, story.Limit(1000), story.Heat())
		if !slices.Equal(alone, checked) {
			t.Fatalf("seed %d: with no check\n%q\nand with Sluice\n%q", seed, alone, checked)
		}
		reservations += len(alone)
	}
	if reservations == 0 {
		t.Error("no job had quota")
	}
}

func TestHeldJobsCostTheOthersNothingAndKeepTheirTurn(t *testing.T) {
	for seed := range *orderSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newScenario(t, seed)
			s.setup.Gates = []string{story.Limit(s.limit), story.Heat()}
			referee := newReferee(s)
			s.Configure(s.setup)
			for step := range 30 {
				s.happen(step, true)
				if s.oneIn(10) {
					s.crashAfterEachWrite()
				}
				if s.oneIn(4) {
					continue
				}
				referee.awaitRest()
				referee.wantNobodyHeldForNothing()
			}
		})
	}
}
