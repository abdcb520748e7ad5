package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const (
	dailyHours = 40
	budgetGate = `{name: hours, budget: {limits: {nvidia.com/gpu: 40}, per: Day, assume: 10h}}`
	nightsGate = `{name: nights, when: workload.pods > 2, schedule: {open: [{from: "22:00", to: "06:00"}]}}`
)

func (w *world) end(name string) {
	w.update(name, func(wl *kueue.Workload) { w.setTrue(wl, kueue.WorkloadFinished) })
}

func (w *world) wantHours(spent, promised float64) {
	w.Helper()
	var have [2]float64
	for _, tenant := range w.engine.Budgets()[0].Status.Tenants {
		have[0] += tenant.Resources[gpu].Spent
		have[1] += tenant.Resources[gpu].Promised
	}
	if math.Abs(have[0]-spent) > 1e-6 || math.Abs(have[1]-promised) > 1e-6 {
		w.Fatalf("%v are spent and %v promised, want %v and %v", have[0], have[1], spent, promised)
	}
}

func TestABudgetIsChargedWhatAJobReallyUses(t *testing.T) {
	for name, c := range map[string]struct {
		then            func(w *world)
		spent, promised float64
	}{
		"it runs":                 {func(*world) {}, 2, 18},
		"it ends early":           {func(w *world) { w.end("job"); w.after(time.Hour) }, 2, 0},
		"it is deleted":           {func(w *world) { w.remove("job"); w.settle(); w.restart(); w.after(time.Hour) }, 2, 0},
		"it runs longer":          {func(w *world) { w.after(11 * time.Hour); w.wantRunning("job") }, 24, 0},
		"it runs past midnight":   {func(w *world) { w.after(16 * time.Hour) }, 4, 0},
		"Sluice is down":          {func(w *world) { w.now = w.now.Add(time.Hour); w.restart() }, 4, 16},
		"it ends while Sluice is": {func(w *world) { w.now = w.now.Add(time.Hour); w.end("job"); w.now = w.now.Add(time.Hour); w.restart() }, 4, 0},
		"it is evicted, and starts again": {func(w *world) {
			w.update("job", w.evict)
			w.settle()
			w.after(time.Hour)
		}, 4, 18},
		"the gate's tenant is edited": {func(w *world) {
			w.edit(map[string]string{"check": "{gates: [" + strings.Replace(budgetGate, "per:", `tenant: "'other'", per:`, 1) + "]}"})
			w.after(time.Hour)
		}, 4, 16},
		"the policy is deleted and made again": {func(w *world) {
			w.edit(nil)
			w.after(time.Hour)
			w.restart()
			w.after(time.Hour)
			w.edit(map[string]string{"check": "{gates: [" + budgetGate + "]}"})
		}, 6, 14},
	} {
		t.Run(name, func(t *testing.T) {
			w := onePolicy(t, budgetGate, "")
			w.submit("a", "job", 2, "check")
			w.settle()
			w.wantHours(0, 20)
			w.after(time.Hour)
			c.then(w)
			w.settle()
			w.wantHours(c.spent, c.promised)
		})
	}
}

func TestAParkedJobStartsAtTheOpeningAndADeadlinePassesNeitherGate(t *testing.T) {
	w := onePolicy(t, nightsGate+","+budgetGate, "deadline: {after: 1h, then: Admit}")
	w.queue(100, 0, "check")
	w.enqueue("a", "large", 3, "none")
	w.enqueue("b", "first", 2, "none")
	w.enqueue("b", "second", 2, "none")
	w.enqueue("b", "third", 1, "none")
	w.settle()
	w.wantMessage("large", "nights: opens Tue 22:00 UTC")
	w.wantMessage("third", "has 0 of 40 left; it renews Wed 00:00 UTC")
	w.after(13*time.Hour - time.Second)
	w.wantRunning("first", "second")
	w.after(time.Second)
	w.wantRunning("large", "first", "second")
}

// Time moves in whole steps, so the test counts each tenant's hours by itself.
func TestNoBudgetIsOverdrawnByJobsThatKeepToTheirRunTime(t *testing.T) {
	const step = 30 * time.Minute
	specs, fullest := map[string]string{"check": "{gates: [" + nightsGate + "," + budgetGate + "]}"}, 0.0
	for seed := range uint64(6) {
		random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t, specs)
		w.queue(12, 0, "check")
		used, ran := map[string]float64{}, map[string]time.Duration{}
		for arrival := range 4 * 48 {
			if name := fmt.Sprint("w", arrival); len(w.sim.Workloads) < 12 {
				w.enqueue([]string{"a", "b"}[random.IntN(2)], name, 1+random.Int32N(4), "none")
				w.update(name, func(wl *kueue.Workload) { wl.Spec.MaximumExecutionTimeSeconds = new((1 + random.Int32N(20)) * 1800) })
			}
			w.settle()
			switch random.IntN(12) {
			case 0:
				w.restart()
			case 1:
				w.edit(nil)
				w.settle()
				w.edit(specs)
			}
			w.settle()
			day, hour := w.now.Format(time.DateOnly), w.now.Hour()
			w.now = w.now.Add(step)
			for _, wl := range append([]*kueue.Workload(nil), w.sim.Workloads...) {
				if !running(wl) {
					continue
				}
				if ran[wl.Name] == 0 && wl.Spec.PodSets[0].Count > 2 && hour >= 6 && hour < 22 {
					t.Fatalf("seed %d: %s started by day", seed, wl.Name)
				}
				account := wl.Namespace + " on " + day
				used[account] += float64(wl.Spec.PodSets[0].Count) * step.Hours()
				if fullest = max(fullest, used[account]); used[account] > dailyHours {
					t.Fatalf("seed %d: %s has used %v hours", seed, account, used[account])
				}
				if ran[wl.Name] += step; ran[wl.Name].Seconds() >= float64(*wl.Spec.MaximumExecutionTimeSeconds) || random.IntN(20) == 0 {
					w.remove(wl.Name)
				}
			}
		}
	}
	if fullest < dailyHours-1 {
		t.Errorf("no tenant got more than %v hours in a day", fullest)
	}
}
