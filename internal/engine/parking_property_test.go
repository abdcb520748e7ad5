package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// A sharedQueue is a world in which jobs and heat come and go at random, and Sluice crashes between any two writes.
type sharedQueue struct {
	*world
	random *rand.Rand
	hot    map[string]bool
	// inVain counts, by preemptor and victim, the evictions for a preemptor that a gate holds.
	inVain map[[2]string]int
}

func (s *sharedQueue) wouldPass(wl *kueue.Workload, flavor string) bool {
	used := podsOf(wl)
	for _, other := range s.stored {
		if running(other) && other.Namespace == wl.Namespace {
			used += podsOf(other)
		}
	}
	return !s.hot[flavor] && used <= 4
}

func (s *sharedQueue) readHeat() {
	degrees := map[bool]model.SampleValue{true: 91, false: 60}
	s.heat(degrees[s.hot["h100"]], degrees[s.hot["a100"]])
}

func (s *sharedQueue) happen(step int) {
	switch roll := s.random.IntN(10); {
	case roll < 5 || len(s.stored) == 0:
		s.enqueue([]string{"a", "b"}[s.random.IntN(2)], fmt.Sprintf("w%03d", step), 1+s.random.Int32N(5), []string{"high", "none", "none"}[s.random.IntN(3)])
	case roll < 7:
		flavor := flavors[s.random.IntN(2)]
		s.hot[flavor] = !s.hot[flavor]
		s.readHeat()
	default:
		s.remove(s.stored[s.random.IntN(len(s.stored))].Name)
	}
}

func (s *sharedQueue) crashAfterAWrite() {
	s.deliver(len(s.watch))
	if actions := s.plan(); len(actions) > 0 {
		s.land(actions[0])
	}
	s.restart()
	s.readHeat()
	for _, wl := range s.stored {
		s.kueueStep(wl.Name)
	}
}

func (s *sharedQueue) check() error {
	for _, wl := range s.stored {
		if flavorOf(wl) != "" && !running(wl) && s.now.Sub(workload.FactsOf(wl).ReservedAt) > time.Minute {
			return fmt.Errorf("%s keeps its quota idle", wl.Name)
		}
		for i, flavor := range flavors {
			switch {
			case parked(wl) && s.wouldPass(wl, flavor) && s.free(flavor) >= podsOf(wl):
				return fmt.Errorf("%s is parked, and would pass and fit on %s", wl.Name, flavor)
			case flavorOf(wl) == "" && avoids(wl, flavor) && (!s.hot[flavor] || !s.wouldPass(wl, flavors[1-i])):
				return fmt.Errorf("%s is still steered away from %s", wl.Name, flavor)
			}
		}
	}
	for pair, times := range s.inVain {
		if times > 1 {
			return fmt.Errorf("%s evicted %s %d times, and was held", pair[0], pair[1], times)
		}
	}
	return nil
}

func runSharedQueue(t *testing.T, seed uint64, backoff string) error {
	s := &sharedQueue{random: rand.New(rand.NewPCG(seed, 1)), hot: map[string]bool{}, inVain: map[[2]string]int{}}
	s.world = onePolicy(t, flavorGate+", "+teamGate, "steer: true, backoff: {hold: 3s, initial: 10s, max: 20s"+backoff+"}")
	s.queue(3, 3, "check")
	s.readHeat()
	s.scheduler.onPreempt = func(preemptor, victim *kueue.Workload, flavor string) {
		if !s.wouldPass(preemptor, flavor) {
			s.inVain[[2]string{preemptor.Name, victim.Name}]++
		}
	}
	for step := range 40 {
		s.happen(step)
		for range s.random.IntN(4) {
			s.crashAfterAWrite()
		}
		s.settle()
		s.pass(70 * time.Second)
		if err := s.check(); err != nil {
			return fmt.Errorf("step %d: %w", step, err)
		}
	}
	return nil
}

func TestNothingStaysParkedOrSteeredWithoutCauseAndNobodyIsEvictedTwiceInVain(t *testing.T) {
	for seed := range uint64(25) {
		if err := runSharedQueue(t, seed, ""); err != nil {
			t.Fatalf("seed %d, %v", seed, err)
		}
	}
}

func TestThatPropertyFailsWithParkingOff(t *testing.T) {
	if !slices.ContainsFunc([]uint64{0, 1, 2, 3, 4, 5, 6, 7}, func(seed uint64) bool { return runSharedQueue(t, seed, ", park: false") != nil }) {
		t.Error("it holds")
	}
}
