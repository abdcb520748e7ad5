package main

import (
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

// pause lowers a power limit by 30% under 32 Jobs, of which every other one may be paused. The metric lags throughout.
func (r *rig) pause() {
	const name, jobs, watts, after = "power", 32, 700, 5 * time.Second
	must(r.prometheus.Set(r.ctx, name, jobs*watts))
	r.apply(`{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: %[1]s}, spec: {gates: [{name: gate, provider: prometheus, ttl: 1s,
  promql: {query: sum(%[1]s), headroom: {demand: %[2]d, settle: 2m}}, pause: {jobs: workload.priority < 100, after: %[3]s}}]}}`, name, watts, after)
	r.apply("%s---\n%s", testbed.CheckManifest(name), testbed.UrgentClass)
	r.queue(name, name)
	running := func() []string {
		started, err := r.bed.Started(r.ctx, name)
		must(err)
		return started
	}
	for i := range jobs {
		next := job(name, i)
		if i%2 == 1 {
			next.Labels["kueue.x-k8s.io/priority-class"] = "urgent"
		}
		must(r.bed.Client.Create(r.ctx, next))
		r.await(func() bool { return len(running()) == i+1 }, "the Job starts")
	}
	before := running()

	must(r.prometheus.Set(r.ctx, name, -jobs*watts*3/10))
	r.await(func() bool { return len(running()) <= jobs-10 }, "ten Jobs are suspended")
	took := time.Since(*r.overAt.Load()) - after
	r.sleep(time.Minute)
	still := running()
	paused := slices.DeleteFunc(before, func(job string) bool { return slices.Contains(still, job) })
	fmt.Printf("the tenth was suspended %.2fs after the end of `after`; a minute later these %d are: %v\n", took.Seconds(), len(paused), paused)
}
