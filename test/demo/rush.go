package main

import (
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

const rushPolicy = `
gates:
- name: licences
  provider: prometheus
  ttl: 1s
  promql:
    query: sum(flexlm_feature_issued) - sum(flexlm_feature_used)
    headroom: {demand: workload.pods, settle: 10m}`

func rush(s *stage) error {
	const name, jobs, urgent, seats = "simulation", 50, 3, 10
	inUse := func(used float64) error {
		return s.prometheus.SetAll(s.ctx, map[string]float64{"flexlm_feature_issued": seats, "flexlm_feature_used": used})
	}
	return steps(
		func() error { return inUse(seats) },
		func() error { return s.setUp(testbed.Queue{Name: name, Flavor: "l4", GPUs: 100}, rushPolicy) },
		func() error { return s.bed.Apply(s.ctx, testbed.UrgentClass) },
		func() error {
			s.say("Desktop users have all %d seats. Submitting %d Jobs, the last %d urgent", seats, jobs, urgent)
			for i := range jobs {
				job := testbed.NewJob(name, fmt.Sprintf("solve-%02d", i+1), name, 1)
				if i >= jobs-urgent {
					job.Labels["kueue.x-k8s.io/priority-class"] = "urgent"
				}
				if err := s.bed.Client.Create(s.ctx, job); err != nil {
					return err
				}
			}
			return s.showHeld(name, jobs, "licences: needs 1, 0 free")
		},
		func() error {
			s.say("The users leave. The metric says 10 free, and will for minutes: a plain threshold would start all %d", jobs)
			return inUse(0)
		},
		func() error { return s.await(s.started(name, seats)) },
		func() error { return s.stays(3*time.Second, s.started(name, seats)) },
		func() error {
			started, err := s.bed.Started(s.ctx, name)
			if err != nil {
				return err
			}
			for i := jobs - urgent; i < jobs; i++ {
				if job := fmt.Sprintf("solve-%02d", i+1); !slices.Contains(started, job) {
					return fmt.Errorf("the urgent Job %s did not start", job)
				}
			}
			s.say("Exactly %d have started, the urgent ones and then the oldest:", seats)
			s.quote(fmt.Sprint(started))
			return s.bed.Finish(s.ctx, name, started[0])
		},
		func() error { return s.await(s.started(name, seats+1)) },
		func() error { s.say("One finishes, and the next takes its seat"); return nil },
	)
}
