package engine_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/prometheus"
	"sluice.dev/sluice/providers"
)

const (
	poolSeats   = 10
	tenantLimit = 7
	metricLag   = 4 * time.Second
	seeds       = 60
	seatsGate   = `{name: seats, provider: p, promql: {query: free, headroom: {demand: workload.pods, settle: 4s}}}`
)

var errOverrun = errors.New("more runs than there is room for")

// A storm is a world in which everything happens at random, and the metric trails the truth.
type storm struct {
	*world
	random *rand.Rand
	// specs are the policies as they should be.
	specs    map[string]string
	arrivals int
	inFlight []*engine.Action
	// zombies are writes that timed out, and may land yet.
	zombies []*engine.Action
	past    []usage
}

type usage struct {
	at    time.Time
	seats int32
}

func newStorm(t *testing.T, seed uint64) *storm {
	random := rand.New(rand.NewPCG(seed, 0))
	settings := fmt.Sprintf("queueing: %s, backoff: {hold: %s, initial: 5s, releaseQuota: %t}",
		[]string{"BestEffortFIFO", "StrictFIFO"}[random.IntN(2)], []string{"0s", "3s", "Forever"}[random.IntN(3)], random.IntN(4) > 0)
	specs := map[string]string{
		"shared": "{gates: [" + seatsGate + "], " + settings + "}",
		"tenant": fmt.Sprintf("{gates: [%s, {name: team, tenantQuota: {limits: {%s: %d}}}], %s}", seatsGate, gpu, tenantLimit, settings),
	}
	s := &storm{random: random, specs: specs, world: newWorld(t, specs)}
	if seed%2 == 1 {
		// With less quota than is asked for, Workloads are parked, and preempt.
		s.queue(14, 0, "tenant")
	}
	return s
}

// meddle mends both policies, and then harms one. No harm lets a new Workload through uncounted.
func (s *storm) meddle() {
	specs, name := maps.Clone(s.specs), []string{"shared", "tenant"}[s.random.IntN(2)]
	edit := func(pairs ...string) { specs[name] = strings.NewReplacer(pairs...).Replace(specs[name]) }
	switch s.random.IntN(12) {
	case 0:
		delete(specs, name)
	case 1:
		edit("workload.pods", "workload.typo")
	case 2:
		edit("workload.pods", `"int(workload.annotations.seats)"`)
	case 3:
		edit("workload.pods", `"0"`, "queueing:", "override: {state: Closed}, queueing:")
	case 4:
		edit("name: seats", "name: renamed")
	case 5:
		edit("name: seats", "name: renamed", "workload.pods", "workload.typo")
	}
	s.edit(specs)
}

func (s *storm) used(counts func(*kueue.Workload) bool) (seats int32) {
	for _, wl := range s.sim.Workloads {
		if running(wl) && (counts == nil || counts(wl)) {
			seats += wl.Spec.PodSets[0].Count
		}
	}
	return seats
}

func (s *storm) checkRoom() error {
	s.past = append(s.past, usage{s.now, s.used(nil)})
	if used := s.used(nil); used > poolSeats {
		return fmt.Errorf("%w: %d seats", errOverrun, used)
	}
	for _, tenant := range []string{"a", "b"} {
		if used := s.used(func(wl *kueue.Workload) bool {
			return wl.Namespace == tenant && wl.Status.AdmissionChecks[0].Name == "tenant"
		}); used > tenantLimit {
			return fmt.Errorf("%w: %d for tenant %s", errOverrun, used, tenant)
		}
	}
	return nil
}

func (s *storm) readLagging() {
	var shown int32
	for _, u := range s.past {
		if !u.at.After(s.now.Add(-metricLag)) {
			shown = u.seats
		}
	}
	s.read(float64(poolSeats - shown))
}

func (s *storm) arrive() {
	s.arrivals++
	name, checks := fmt.Sprintf("w%03d", s.arrivals), []string{[]string{"shared", "tenant"}[s.random.IntN(2)]}
	if s.setup.ClusterQueues != nil && checks[0] == "tenant" {
		s.enqueue([]string{"a", "b"}[s.random.IntN(2)], name, 1+s.random.Int32N(6), "none")
		return
	}
	if s.random.IntN(3) == 0 {
		checks = append(checks, otherCheck)
	}
	s.submit([]string{"a", "b"}[s.random.IntN(2)], name, 1+s.random.Int32N(6), checks...)
}

// otherSays answers for someone else's check, or as its controller takes back a Retry that has lost its reservation.
func (s *storm) otherSays(name string, state kueue.CheckState) {
	wl := s.get(name)
	if len(wl.Status.AdmissionChecks) < 2 {
		return
	}
	switch was := wl.Status.AdmissionChecks[1].State; {
	case was == kueue.CheckStateRetry && wl.Status.Admission == nil:
		state = kueue.CheckStatePending
	case was != kueue.CheckStatePending || wl.Status.Admission == nil:
		return
	}
	s.update(name, func(wl *kueue.Workload) {
		entry := &wl.Status.AdmissionChecks[1]
		entry.State, entry.LastTransitionTime, entry.RequeueAfterSeconds = state, s.second(), new(s.random.Int32N(8))
	})
}

func (s *storm) setActive(name string, active bool) {
	if was := s.get(name).Spec.Active; active != (was == nil || *was) {
		s.update(name, func(wl *kueue.Workload) { wl.Spec.Active = &active })
	}
}

func (s *storm) finish(name string) {
	if running(s.get(name)) {
		s.update(name, func(wl *kueue.Workload) { s.setTrue(wl, kueue.WorkloadFinished) })
	}
}

func (s *storm) befall(wl *kueue.Workload) {
	switch roll := s.random.IntN(100); {
	case is(wl, kueue.WorkloadFinished) || roll < 2:
		s.remove(wl.Name)
	case roll < 6 && wl.Status.Admission != nil:
		s.update(wl.Name, s.evict)
	case roll < 9 && !running(wl):
		// As when a queue is stopped: the checks are left as they are.
		s.update(wl.Name, s.unreserve)
	case roll < 15:
		s.update(wl.Name, func(wl *kueue.Workload) {
			wl.Spec.PriorityClassRef = kueue.NewWorkloadPriorityClassRef([]string{"high", "none"}[s.random.IntN(2)])
		})
	case roll < 25:
		s.finish(wl.Name)
	case roll < 37:
		s.otherSays(wl.Name, kueue.CheckStateReady)
	case roll < 40:
		s.otherSays(wl.Name, kueue.CheckStateRetry)
	case roll < 52:
		s.setActive(wl.Name, roll >= 43)
	default:
		s.kueueStep(wl.Name)
		s.sim.Schedule()
	}
}

func take(random *rand.Rand, list *[]*engine.Action) *engine.Action {
	at := random.IntN(len(*list))
	action := (*list)[at]
	*list = slices.Delete(*list, at, at+1)
	return action
}

func (s *storm) endWrite() {
	switch action, roll := take(s.random, &s.inFlight), s.random.IntN(10); roll {
	case 0:
		s.engine.Done(action, engine.Refused, nil, s.now)
	case 1, 2:
		s.zombies = append(s.zombies, action)
		s.engine.Done(action, engine.Unconfirmed, nil, s.now)
	default:
		s.complete(action)
	}
}

func (s *storm) step() {
	switch roll := s.random.IntN(200); {
	case roll < 1:
		// The lease outlasts a write, so what a dead leader began has ended one way or the other.
		for _, action := range slices.Concat(s.inFlight, s.zombies) {
			if s.random.IntN(2) == 0 {
				s.land(action)
			}
		}
		s.inFlight, s.zombies = nil, nil
		s.restart()
	case roll < 3:
		s.meddle()
	case roll < 10:
		s.arrive()
	case roll < 18:
		s.readLagging()
	case roll < 32:
		s.now = s.now.Add(time.Duration(s.random.IntN(900)) * time.Millisecond)
	case roll < 52:
		s.deliver(s.random.IntN(12))
	case roll < 72:
		s.inFlight = append(s.inFlight, s.plan()...)
	case roll < 76 && len(s.zombies) > 0:
		s.land(take(s.random, &s.zombies))
	case roll < 110 && len(s.inFlight) > 0:
		s.endWrite()
	case len(s.sim.Workloads) > 0:
		s.befall(s.sim.Workloads[s.random.IntN(len(s.sim.Workloads))])
	}
}

// run rages for a while, and then lets all that waits run to its end.
func (s *storm) run() error {
	for range 1200 {
		if s.step(); s.checkRoom() != nil {
			return s.checkRoom()
		}
	}
	for _, action := range s.inFlight {
		s.complete(action)
	}
	s.edit(s.specs)
	for range 400 {
		s.readLagging()
		s.after(time.Second)
		if err := s.checkRoom(); err != nil {
			return err
		}
		for _, wl := range slices.Clone(s.sim.Workloads) {
			s.setActive(wl.Name, true)
			if s.otherSays(wl.Name, kueue.CheckStateReady); is(wl, kueue.WorkloadAdmitted) {
				s.remove(wl.Name)
			}
		}
		if len(s.sim.Workloads) == 0 {
			return nil
		}
	}
	return fmt.Errorf("%d Workloads never started, the first %+v", len(s.sim.Workloads), s.sim.Workloads[0].Status)
}

// The third property, that a running Workload never gets a write, is checked by land.
func TestGrantsNeverExceedAPoolAndWhatFitsIsInTheEndAdmitted(t *testing.T) {
	for seed := range uint64(seeds) {
		if err := newStorm(t, seed).run(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// unbooked is a gate that judges as usual, and books nothing.
type unbooked struct {
	providers.Gate
	providers.Preparer
}

func TestThePropertyFailsWithTheLedgerSwitchedOff(t *testing.T) {
	for seed := range uint64(10) {
		s := newStorm(t, seed)
		s.registry.Builtin[0].New = func(config providers.Config) (providers.Gate, error) {
			gate, err := prometheus.Type().New(config)
			return unbooked{gate, gate.(providers.Preparer)}, err
		}
		s.restart()
		if err := s.run(); !errors.Is(err, errOverrun) {
			t.Errorf("seed %d: want an overrun, have %v", seed, err)
		}
	}
}
