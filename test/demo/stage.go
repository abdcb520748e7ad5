package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// A stage is what scenes share. Each scene has one name for its namespace, queue, policy and check.
type stage struct {
	ctx        context.Context
	began      time.Time
	bed        *testbed.Bed
	prometheus *testbed.Prometheus
	history    *testbed.History
}

func (s *stage) say(format string, args ...any) {
	fmt.Printf("%3.0fs  %s\n", time.Since(s.began).Seconds(), fmt.Sprintf(format, args...))
}

func (s *stage) quote(text string) {
	for line := range strings.Lines(strings.Trim(text, "\n")) {
		fmt.Println("        " + strings.TrimRight(line, "\n"))
	}
}

// steps runs each in turn, up to the first that fails.
func steps(all ...func() error) error {
	for _, step := range all {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// setUp shows and applies a policy's spec, and gives it a check and a queue.
func (s *stage) setUp(queue testbed.Queue, spec string) error {
	s.say("The queue has quota for %d GPUs, and this policy:", queue.GPUs)
	s.quote(spec)
	queue.Namespaces, queue.Checks = append(queue.Namespaces, queue.Name), []string{queue.Name}
	policy := "apiVersion: sluice.dev/v1alpha1\nkind: GatePolicy\nmetadata: {name: " + queue.Name + "}\nspec:" + strings.ReplaceAll(spec, "\n", "\n  ")
	return errors.Join(s.bed.Apply(s.ctx, policy+"\n---"+testbed.CheckManifest(queue.Name)), s.bed.CreateQueue(s.ctx, queue))
}

func (s *stage) await(check func() error) error {
	return testbed.Await(s.ctx, time.Minute, func(context.Context) error { return check() })
}

// stays watches that something goes on being so.
func (s *stage) stays(period time.Duration, check func() error) error {
	for end := time.Now().Add(period); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if err := errors.Join(s.ctx.Err(), check()); err != nil {
			return err
		}
	}
	return nil
}

// started wants exactly so many of a scene's Jobs to have been unsuspended.
func (s *stage) started(name string, want int) func() error {
	return func() error {
		jobs, err := s.bed.Started(s.ctx, name)
		if err == nil && len(jobs) != want {
			return fmt.Errorf("%d Jobs have started, not %d", len(jobs), want)
		}
		return err
	}
}

// showHeld waits until so many Jobs are held with the words in their message, and shows the first.
func (s *stage) showHeld(name string, want int, words string) error {
	var messages []string
	if err := s.await(func() error {
		messages = nil
		for job, wl := range s.history.Latest(name) {
			if entry := wl.Check(name); entry.State == kueue.CheckStatePending && strings.Contains(entry.Message, words) {
				messages = append(messages, job+": "+entry.Message)
			}
		}
		if len(messages) != want {
			return fmt.Errorf("%d Jobs are held with %q, not %d", len(messages), words, want)
		}
		return nil
	}); err != nil {
		return err
	}
	s.say("Sluice holds %d, and says why:", want)
	s.quote(slices.Min(messages))
	return nil
}
