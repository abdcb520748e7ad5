package main

import (
	"errors"
	"fmt"

	"sluice.dev/sluice/test/internal/testbed"
)

func coolFlavor(s *stage) error {
	const name, jobs = "inference", 3
	return steps(
		func() error {
			s.say("The b200 nodes, which Kueue tries first, are at 91 degrees. The a100 nodes are at 60")
			return errors.Join(s.prometheus.Set(s.ctx, `DCGM_FI_DEV_GPU_TEMP{flavor="b200",gpu="0"}`, 91), s.prometheus.Set(s.ctx, `DCGM_FI_DEV_GPU_TEMP{flavor="a100",gpu="0"}`, 60))
		},
		func() error {
			return s.setUp(testbed.Queue{Name: name, Flavor: "b200", SecondFlavor: "a100", GPUs: 8}, "\nsteer: true"+hotPolicy)
		},
		func() error {
			s.say("Submitting %d Jobs", jobs)
			for i := range jobs {
				if err := s.bed.Client.Create(s.ctx, testbed.NewJob(name, fmt.Sprintf("serve-%d", i+1), name, 1)); err != nil {
					return err
				}
			}
			return s.await(s.started(name, jobs))
		},
		func() error {
			return s.await(func() error {
				for job, wl := range s.history.Latest(name) {
					if wl.Status.Admission == nil || wl.Status.Admission.PodSetAssignments[0].Flavors[testbed.GPU] != "a100" {
						return fmt.Errorf("%s is not on a100", job)
					}
				}
				s.say("All three have started, on a100")
				return nil
			})
		},
	)
}
