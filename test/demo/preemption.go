package main

import (
	"errors"
	"fmt"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

func urgentJobs(s *stage) error {
	const name, capped, other, urgent = "robotics", "search", "maps", 3
	submit := func(team, class string, gpus int, jobs ...string) (err error) {
		for _, each := range jobs {
			job := testbed.NewJob(team, each, name, gpus)
			if class != "" {
				job.Labels["kueue.x-k8s.io/priority-class"] = class
			}
			err = errors.Join(err, s.bed.Client.Create(s.ctx, job))
		}
		return err
	}
	queue := testbed.Queue{Name: name, Namespaces: []string{capped, other}, GPUs: 16, Spec: testbed.Preempts}
	return steps(
		func() error { return s.setUp(queue, teamPolicy) },
		func() error { return s.bed.Apply(s.ctx, testbed.UrgentClass) },
		func() error {
			s.say("In this queue urgent Jobs preempt others, and the chart's preemption gate is on")
			return errors.Join(s.bed.GatePreemption(s.ctx, capped), s.bed.GatePreemption(s.ctx, other))
		},
		func() error {
			s.say("Team %s runs an urgent Job of 8 GPUs, its limit. Team %s fills the queue with two ordinary Jobs of 4", capped, name)
			return errors.Join(submit(capped, "urgent", 8, "index"), submit(name, "", 4, "grasp", "walk"))
		},
		func() error { return errors.Join(s.await(s.started(capped, 1)), s.await(s.started(name, 2))) },
		func() error {
			s.say("Team %s submits %d more urgent Jobs. Kueue alone would evict for them, and only then ask Sluice", capped, urgent)
			return submit(capped, "urgent", 4, "rank-1", "rank-2", "rank-3")
		},
		func() error { return s.await(s.parked(capped, urgent)) },
		func() error { return s.evicted(name, 0) },
		func() error {
			s.say("All %d are parked, and nobody was evicted:", urgent)
			s.quote("rank-1: " + s.history.Latest(capped)["rank-1"].Check(name).Message)
			s.say("Team %s, which is within its limit, submits an urgent Job", other)
			return submit(other, "urgent", 4, "route")
		},
		func() error { return s.await(s.started(other, 1)) },
		func() error { return s.evicted(name, 1) },
		func() error {
			s.say("It has preempted one Job, and started")
			return nil
		},
	)
}

func (s *stage) parked(team string, want int) func() error {
	return func() error {
		have := 0
		for _, wl := range s.history.Latest(team) {
			if !wl.Is(kueue.WorkloadQuotaReserved) && wl.Status.RequeueState != nil {
				have++
			}
		}
		if have != want {
			return fmt.Errorf("%d Jobs are parked, not %d", have, want)
		}
		return nil
	}
}

// evicted wants exactly so many of a team's Jobs to have been evicted at any time.
func (s *stage) evicted(team string, want int) error {
	evicted := map[string]bool{}
	for _, wl := range s.history.In(team) {
		if wl.Is(kueue.WorkloadEvicted) {
			evicted[wl.Name] = true
		}
	}
	if len(evicted) != want {
		return fmt.Errorf("%d Jobs were evicted, not %d", len(evicted), want)
	}
	return nil
}
