package main

import (
	"fmt"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

const hotPolicy = `
gates:
- name: temperature
  provider: prometheus
  ttl: 1s
  promql:
    query: max by (flavor) (DCGM_FI_DEV_GPU_TEMP)
    match: {flavor: "workload.flavorsByResource['nvidia.com/gpu']"}
    threshold: {below: 85, hysteresis: 7}`

func hotGPUs(s *stage) error {
	const name, jobs = "training", 3
	temperature := func(degrees float64, story string) func() error {
		return func() error {
			s.say(story, degrees)
			return s.prometheus.Set(s.ctx, `DCGM_FI_DEV_GPU_TEMP{flavor="h100",gpu="0"}`, degrees)
		}
	}
	return steps(
		temperature(91, "The GPUs are at %.0f degrees"),
		func() error { return s.setUp(testbed.Queue{Name: name, Flavor: "h100", GPUs: 8}, hotPolicy) },
		func() error {
			s.say("Submitting %d Jobs, which all fit the quota", jobs)
			for i := range jobs {
				if err := s.bed.Client.Create(s.ctx, testbed.NewJob(name, fmt.Sprintf("train-%d", i+1), name, 1)); err != nil {
					return err
				}
			}
			return s.showHeld(name, jobs, "temperature: 91")
		},
		temperature(82, "They cool to %.0f: under the limit, but not yet by 7"),
		func() error { return s.stays(2*time.Second, s.started(name, 0)) },
		temperature(70, "The Jobs still wait. The GPUs cool to %.0f"),
		func() error { return s.await(s.started(name, jobs)) },
		temperature(93, "All three Jobs have started, and heat the GPUs to %.0f"),
		func() error { return s.stays(2*time.Second, s.started(name, jobs)) },
		func() error { s.say("They run on, since the policy has no pause"); return nil },
	)
}
