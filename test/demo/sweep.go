package main

import (
	"fmt"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

const teamPolicy = `
gates:
- name: team
  tenantQuota:
    limits: {nvidia.com/gpu: 8}`

func sweep(s *stage) error {
	const name, other, jobs = "vision", "speech", 30
	return steps(
		func() error {
			return s.setUp(testbed.Queue{Name: name, Namespaces: []string{other}, GPUs: 24}, teamPolicy)
		},
		func() error {
			s.say("Team %s submits %d Jobs of 4 GPUs, and then team %s one of 8", name, jobs, other)
			for i := range jobs {
				if err := s.bed.Client.Create(s.ctx, testbed.NewJob(name, fmt.Sprintf("sweep-%02d", i+1), name, 4)); err != nil {
					return err
				}
			}
			return s.bed.Client.Create(s.ctx, testbed.NewJob(other, "train", name, 8))
		},
		func() error { return s.await(s.started(other, 1)) },
		func() error {
			s.say("The Job of team %s has started", other)
			return s.await(s.started(name, 2))
		},
		func() error {
			return s.await(func() error {
				for job, wl := range s.history.Latest(name) {
					if !wl.Is(kueue.WorkloadAdmitted) && (wl.Is(kueue.WorkloadQuotaReserved) || wl.Status.RequeueState == nil) {
						return fmt.Errorf("%s is not parked", job)
					}
				}
				return nil
			})
		},
		func() error {
			s.say("Two Jobs of the sweep run. The other %d are parked or backing off, and keep no quota:", jobs-2)
			last := fmt.Sprint("sweep-", jobs)
			s.quote(last + ": " + s.history.Latest(name)[last].Check(name).Message)
			return nil
		},
	)
}
