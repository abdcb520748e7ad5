package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/engine"
)

var pauseSeeds = flag.Uint64("pause.seeds", 24, "how many scenarios the property test of pausing plays")

// A brownout is a site whose limit moves at random, while jobs come and go, writes fail, and Sluice restarts.
type brownout struct {
	*site
	random   *rand.Rand
	arrivals int
	// limits has the limit of each second.
	limits []float64
	// late are writes that timed out, and land within the next second or never.
	late []*engine.Action
}

func newBrownout(t *testing.T, seed uint64) *brownout {
	random := rand.New(rand.NewPCG(seed, 1))
	pick := func(of ...string) string { return of[random.IntN(len(of))] }
	gates := powerGate("power", lowOnly+pick("", ", rate: {workloads: 2, per: 20s}")) + pick("", ","+powerGate("also", lowOnly+", after: 40s"))
	settings := fmt.Sprintf("queueing: %s, backoff: {hold: %s, max: 2m, park: %s}",
		pick("BestEffortFIFO", "StrictFIFO"), pick("0s", "2m", "Forever"), pick("true", "true", "false"))
	b := &brownout{site: newSite(t, 24, gates, settings), random: random}
	b.sim.StopTime = func(wl *kueue.Workload) time.Duration {
		return time.Duration(wl.Spec.PodSets[0].Count-1) * 25 * time.Second
	}
	b.onPause = func(wl *kueue.Workload) {
		if err := b.referee(wl); err != nil {
			t.Fatalf("seed %d, at %s: %s was paused, though %v", seed, b.now.Format(time.TimeOnly), wl.Name, err)
		}
	}
	return b
}

// referee goes by what truly runs, which no gate sees. A pause is needless if the jobs that go on would fit with this one.
func (b *brownout) referee(paused *kueue.Workload) error {
	if paused.Spec.PriorityClassRef != nil || paused.OwnerReferences[0].Kind != "Job" {
		return fmt.Errorf("it may not be")
	}
	watts := float64(paused.Spec.PodSets[0].Count * wattsPerPod)
	for _, wl := range b.sim.Workloads {
		if running(wl) && !is(wl, kueue.WorkloadEvicted) && wl.Name != paused.Name {
			watts += float64(wl.Spec.PodSets[0].Count * wattsPerPod)
		}
	}
	// The limit may have risen since the last reading, and a write may land a second late.
	recent := b.limits[len(b.limits)-int(siteTTL.Seconds())-2:]
	if watts <= slices.Min(recent) {
		return fmt.Errorf("%v W fit under %v", watts, recent)
	}
	return nil
}

func (b *brownout) arrive() {
	b.arrivals++
	wl := b.jobOf(fmt.Sprintf("w%03d", b.arrivals), 1+b.random.Int32N(4), b.random.IntN(4) == 0)
	if b.random.IntN(8) == 0 {
		wl.OwnerReferences[0].APIVersion, wl.OwnerReferences[0].Kind = "v1", "Pod"
	}
	b.sim.Create(wl)
}

func (b *brownout) befall() {
	runs := slices.DeleteFunc(slices.Clone(b.sim.Workloads), func(wl *kueue.Workload) bool { return !running(wl) })
	switch roll := b.random.IntN(400); {
	case roll < 5:
		b.limit = float64(2+b.random.IntN(4)*7) * wattsPerPod
	case roll < 8:
		b.restart()
	case roll < 40 && len(b.sim.Workloads)-b.ended() < 16:
		b.arrive()
	case roll >= 390 && len(runs) > 0:
		b.end(runs[b.random.IntN(len(runs))].Name)
	}
}

func (b *brownout) ended() (count int) {
	for _, wl := range b.sim.Workloads {
		if is(wl, kueue.WorkloadFinished) {
			count++
		}
	}
	return count
}

// write makes one pass, some of whose writes go wrong.
func (b *brownout) write() {
	b.deliver(len(b.watch))
	for _, action := range b.plan() {
		switch b.random.IntN(12) {
		case 0:
			b.engine.Done(action, engine.Refused, nil, b.now)
		case 1:
			b.engine.Done(action, engine.Unconfirmed, nil, b.now)
		case 2:
			b.engine.Done(action, engine.Unconfirmed, nil, b.now)
			b.late = append(b.late, action)
		default:
			b.complete(action)
		}
	}
}

func (b *brownout) play() {
	for range 900 {
		b.befall()
		b.limits = append(b.limits, b.limit)
		b.tick()
		b.write()
		b.settle()
		for _, action := range b.late {
			b.land(action)
		}
		b.late = nil
	}
	b.limit = 1000 * wattsPerPod
	for second := 0; second < 1800 && b.ended() < len(b.sim.Workloads); second++ {
		b.limits = append(b.limits, b.limit)
		b.run(time.Second)
		for _, wl := range slices.Clone(b.sim.Workloads) {
			if running(wl) && !is(wl, kueue.WorkloadEvicted) {
				b.end(wl.Name)
			}
		}
	}
}

func TestNoJobOutsidePauseJobsIsStoppedNoPauseIsNeedlessAndEveryPausedJobResumes(t *testing.T) {
	pauses := 0
	for seed := range *pauseSeeds {
		b := newBrownout(t, seed)
		b.play()
		for _, wl := range b.sim.Workloads {
			if !is(wl, kueue.WorkloadFinished) {
				t.Fatalf("seed %d: %s never came to its end: %+v", seed, wl.Name, wl.Status)
			}
		}
		pauses += len(b.pauses)
	}
	t.Logf("%d pauses", pauses)
	if pauses < 2*int(*pauseSeeds) {
		t.Errorf("there were only %d pauses", pauses)
	}
}
