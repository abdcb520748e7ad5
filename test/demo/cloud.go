package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/test/internal/autoscaler"
	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

const cloudPolicy = `
gates:
- name: quota
  provider: aws
  ttl: 1s
  cloud:
    pools: [{flavor: p5, instanceType: p5.48xlarge}]`

// cloudQuota comes last, as it starts the job controller, which would take over the other scenes' Jobs.
func cloudQuota(s *stage) error {
	const name, jobs, machines = "pretraining", 8, 2
	cloud := fakecloud.NewAWS("us-east-1")
	// With -keep it must go on answering after the scene.
	context.AfterFunc(s.ctx, cloud.Close)
	cloud.Edit(func(state *fakecloud.State) { state.Limits[fakecloud.OnDemandP] = machines * 192 })
	group := &autoscaler.Group{Client: s.bed.Client, Cloud: cloud, Namespace: name, Template: fakecloud.Instance{Machine: "p5.48xlarge"}}
	scaler := make(chan error, 1)
	go func() { scaler <- group.Run(s.ctx) }()
	running := func() error {
		select {
		case err := <-scaler:
			return fmt.Errorf("the autoscaler stopped: %w", errors.Join(err, s.ctx.Err()))
		default:
		}
		pods, err := group.Running(s.ctx)
		if err == nil && len(pods) != machines {
			return fmt.Errorf("%d Jobs are on Nodes, not %d", len(pods), machines)
		}
		return errors.Join(append(cloud.Refused(), err)...)
	}
	return steps(
		func() error { return errors.Join(s.bed.StartPods(s.ctx), s.bed.Apply(s.ctx, cloud.Manifests("aws"))) },
		func() error { return s.setUp(testbed.Queue{Name: name, Flavor: "p5", GPUs: 64}, cloudPolicy) },
		func() error { return s.bed.Apply(s.ctx, group.Flavor("p5", "")) },
		func() error {
			s.say("A stand-in for AWS allows 384 vCPUs: %d machines, 16 GPUs. Submitting %d Jobs of 8 GPUs", machines, jobs)
			for i := range jobs {
				if err := s.bed.Client.Create(s.ctx, testbed.NewJob(name, fmt.Sprintf("model-%d", i+1), name, 8)); err != nil {
					return err
				}
			}
			return s.showHeld(name, jobs-machines, "quota: needs 1 more p5.48xlarge")
		},
		func() error { return s.await(running) },
		func() error { return s.stays(2*time.Second, s.started(name, machines)) },
		func() error {
			s.say("%d have started, and the scheduler has put them on the %d new Nodes", machines, machines)
			pods, err := group.Running(s.ctx)
			if err != nil {
				return err
			}
			return group.Succeed(s.ctx, pods[slices.Min(slices.Collect(maps.Keys(pods)))])
		},
		func() error { return s.await(s.started(name, machines+1)) },
		func() error { return s.await(running) },
		func() error {
			s.say("One finishes. The quota is still all used, but its Node is free, so the next starts. No launch was refused")
			return nil
		},
	)
}
