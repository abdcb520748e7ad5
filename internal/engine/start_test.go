package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

func runsFor(run time.Duration) func(*kueue.Workload) {
	return func(wl *kueue.Workload) { wl.Spec.MaximumExecutionTimeSeconds = new(int32(run.Seconds())) }
}

func (w *world) submitJob(name string, pods int32, edits ...func(*kueue.Workload)) {
	wl := w.jobOf(name, pods, false)
	for _, edit := range edits {
		edit(wl)
	}
	w.sim.Create(wl)
	w.settle()
}

// startOf is what explain shows.
func (w *world) startOf(name string) workload.Start {
	facts := workload.FactsOf(w.get(name))
	if len(facts.Wait().Holds) == 0 || facts.Decision.Start == nil {
		return workload.Start{}
	}
	return *facts.Decision.Start
}

// The world begins on a Tuesday at 09:00.
func TestWhatAHeldJobIsToldOfItsStart(t *testing.T) {
	const (
		evenings = `{name: evenings, schedule: {open: [{from: "18:00", to: "23:00"}]}}`
		repair   = `{name: repair, schedule: {closed: [{from: "2027-01-05T17:00", to: "2027-01-05T23:30"}]}}`
		cap8     = `{name: cap, tenantQuota: {limits: {nvidia.com/gpu: 8}}}`
		hours    = `{name: hours, budget: {limits: {nvidia.com/gpu: 16}, per: Day}}`
	)
	at := func(day, hour, second int) time.Time { return time.Date(2027, 1, day, hour, 0, second, 0, time.UTC) }
	for name, c := range map[string]struct {
		gates string
		// first has 5 pods, and may run for so long.
		first time.Duration
		want  workload.Start
	}{
		"one schedule":                       {evenings, 0, workload.Start{NotBefore: at(5, 18, 0)}},
		"two together":                       {evenings + "," + repair, 0, workload.Start{NotBefore: at(6, 18, 0)}},
		"no time where it can never fit":     {evenings + `, {name: tiny, tenantQuota: {limits: {pods: 1}}}`, 0, workload.Start{}},
		"the flavor that opens first":        {evenings + `, {name: late, when: "'h100' in workload.flavors", schedule: {open: [{from: "20:00"}]}}`, 0, workload.Start{NotBefore: at(5, 18, 0)}},
		"room whose jobs have run times":     {cap8, 2 * time.Hour, workload.Start{RoomFreeBy: at(5, 11, 1), Smaller: []string{"3 pods"}}},
		"and room whose jobs have none":      {cap8, 0, workload.Start{Smaller: []string{"3 pods"}}},
		"promised hours may come back early": {hours, 2 * time.Hour, workload.Start{Smaller: []string{"3 pods", "a run time of 1h30m"}}},
	} {
		t.Run(name, func(t *testing.T) {
			w := onePolicy(t, c.gates, "")
			w.queue(16, 16, "check")
			w.submitJob("first", 5, func(wl *kueue.Workload) {
				if c.first > 0 {
					runsFor(c.first)(wl)
				}
			})
			w.submitJob("asking", 4, runsFor(2*time.Hour))
			if diff := cmp.Diff(c.want, w.startOf("asking")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func randomTimedGates(random *rand.Rand) string {
	window := func() string {
		return fmt.Sprintf(`{from: "%02d:00", to: "%02d:30"}`, random.IntN(24), random.IntN(24))
	}
	when := func() string {
		return []string{"true", "true", "workload.pods > 2", "'h100' in workload.flavors"}[random.IntN(4)]
	}
	return fmt.Sprintf(`{name: one, when: %q, schedule: {open: [%s, %s]}}, {name: two, when: %q, schedule: {closed: [%s], mustFinish: {}}},
  {name: hours, budget: {limits: {nvidia.com/gpu: %d}, per: Day}}, {name: cap, tenantQuota: {limits: {nvidia.com/gpu: 6}}}`,
		when(), window(), window(), when(), window(), 8+random.IntN(24))
}

func TestNoJobStartsBeforeTheTimeThatItWasGiven(t *testing.T) {
	kept := 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 2))
		w := onePolicy(t, randomTimedGates(random), fmt.Sprintf("steer: %t, backoff: {initial: 1h, max: 1d}", seed%2 == 0))
		w.queue(4, 4, "check")
		given, ends := map[string]time.Time{}, map[string]time.Time{}
		for step := range 3 * 24 * 6 {
			if random.IntN(10) == 0 && len(w.sim.Workloads) < 12 {
				w.submitJob(fmt.Sprint("job", step), 1+random.Int32N(4), runsFor(time.Duration(1+random.IntN(4))*time.Hour))
			}
			for _, wl := range slices.Clone(w.sim.Workloads) {
				given[wl.Name] = workload.Later(given[wl.Name], w.startOf(wl.Name).NotBefore)
				if !running(wl) {
					continue
				}
				if ends[wl.Name].IsZero() && !given[wl.Name].IsZero() {
					kept++
				}
				if w.now.Before(given[wl.Name]) {
					t.Fatalf("seed %d: %s started at %s, and was told %s", seed, wl.Name, w.now, given[wl.Name])
				}
				if ends[wl.Name].IsZero() {
					ends[wl.Name] = w.now.Add(time.Duration(1+random.Int32N(*wl.Spec.MaximumExecutionTimeSeconds)) * time.Second)
				}
				if w.now.After(ends[wl.Name]) {
					w.sim.Delete(wl.Name)
				}
			}
			w.after(10 * time.Minute)
		}
	}
	if kept < 50 {
		t.Errorf("only %d jobs were given a time and then started", kept)
	}
}
