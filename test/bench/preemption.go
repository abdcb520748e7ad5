package main

import (
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

// preemption times urgent Jobs from their submission to their start, one at a time, in full queues with and without the gate.
func (r *rig) preemption() {
	const tries = 15
	queues := []struct {
		name           string
		checked, gated bool
	}{{"checked", true, false}, {"checked-with-gate", true, true}, {"unchecked", false, false}, {"unchecked-with-gate", false, true}}
	history, err := r.bed.Record(r.ctx)
	must(err)
	must(r.bed.InstallPreemptionGate(r.ctx))
	must(r.prometheus.Set(r.ctx, "passes", open))
	r.policy("passes", threshold, "2m")
	r.apply(testbed.UrgentClass)
	for _, q := range queues {
		queue := testbed.Queue{Name: q.name, Namespaces: []string{q.name}, GPUs: tries, Spec: testbed.Preempts}
		if q.checked {
			queue.Checks = []string{"passes"}
		}
		must(r.bed.CreateQueue(r.ctx, queue))
		if q.gated {
			must(r.bed.GatePreemption(r.ctx, q.name))
		}
		r.inParallel(tries, func(i int) error { return r.bed.Client.Create(r.ctx, job(q.name, i)) })
		r.awaitAll(history, q.name, tries, admitted)
	}
	r.sleep(quiet)
	took := map[string][]time.Duration{}
	for i := tries; i < 2*tries; i++ {
		for _, q := range queues {
			urgent, began := job(q.name, i), time.Now()
			urgent.Labels["kueue.x-k8s.io/priority-class"] = "urgent"
			must(r.bed.Client.Create(r.ctx, urgent))
			took[q.name] = append(took[q.name], r.awaitAll(history, q.name, i+1, admitted)[i].At.Sub(began))
		}
	}
	for _, q := range queues {
		times := slices.Sorted(slices.Values(took[q.name]))
		fmt.Printf("%s: median %.2fs, from %.2fs to %.2fs\n", q.name, times[tries/2].Seconds(), times[0].Seconds(), times[tries-1].Seconds())
	}
}
