package main

import (
	"fmt"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

const brownoutPolicy = `
gates:
- name: power
  provider: prometheus
  ttl: 1s
  promql:
    query: site_power_limit_watts - site_power_watts
    headroom: {demand: "workload.requests['nvidia.com/gpu'] * 700", settle: 5s}
  pause: {jobs: workload.priority < 100, after: 1s}
backoff: {initial: 5s}`

func brownout(s *stage) error {
	const name, jobs = "brownout", 6
	meter := func(limit, draw float64) func() error {
		return func() error {
			s.say("The site's limit is %.0f W, and it draws %.0f W", limit, draw)
			return s.prometheus.SetAll(s.ctx, map[string]float64{"site_power_limit_watts": limit, "site_power_watts": draw})
		}
	}
	return steps(
		meter(4200, 0),
		func() error { return s.setUp(testbed.Queue{Name: name, GPUs: jobs}, brownoutPolicy) },
		func() error { return s.startInTurn(name, jobs) },
		meter(2800, 4200),
		func() error { return s.await(s.started(name, jobs-2)) },
		func() error { return s.showPaused(name) },
		func() error { return s.stays(2*time.Second, s.started(name, jobs-2)) },
		func() error { s.say("The metric has not moved yet, and no more were paused"); return nil },
		meter(4200, 2800),
		func() error { return s.await(s.started(name, jobs)) },
		func() error { s.say("Both run again"); return nil },
	)
}

// startInTurn makes the last Job urgent, so that it may not be paused.
func (s *stage) startInTurn(name string, jobs int) error {
	s.say("Starting %d Jobs of 700 W, the last one urgent", jobs)
	if err := s.bed.Apply(s.ctx, testbed.UrgentClass); err != nil {
		return err
	}
	for i := 1; i <= jobs; i++ {
		job := testbed.NewJob(name, fmt.Sprint("train-", i), name, 1)
		if i == jobs {
			job.Labels["kueue.x-k8s.io/priority-class"] = "urgent"
		}
		if err := s.bed.Client.Create(s.ctx, job); err != nil {
			return err
		}
		if err := s.await(s.started(name, i)); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) showPaused(name string) error {
	s.say("Sluice has paused the two youngest that it may:")
	for _, job := range []string{"train-5", "train-4"} {
		var message string
		err := s.await(func() error {
			wl := s.history.Latest(name)[job]
			if wl.Status.RequeueState == nil {
				return fmt.Errorf("%s is not paused", job)
			}
			message = wl.Check(name).Message
			return nil
		})
		if err != nil {
			return err
		}
		s.quote(job + ": " + message)
	}
	return nil
}
