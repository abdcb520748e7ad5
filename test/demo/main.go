// Demo starts a cluster on loopback, submits real Jobs, and tells what Sluice does with them.
// It exits 0 only if all of it happened.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

type scene struct {
	title string
	play  func(*stage) error
}

func scenes() []scene {
	return []scene{
		{"Hot GPUs", hotGPUs},
		{"A rush for ten licence seats", rush},
		{"One team's sweep delays nobody", sweep},
		{"Urgent Jobs that must wait evict nobody", urgentJobs},
		{"Jobs move to the cool flavor", coolFlavor},
		{"The power limit falls", brownout},
		{"Less cloud quota than Kueue quota", cloudQuota},
	}
}

func main() {
	keep := flag.Bool("keep", false, "leave everything running until Ctrl-C")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	s := &stage{ctx: ctx, began: time.Now()}
	err := s.run()
	if err == nil && *keep {
		s.linger()
	}
	interrupted := err != nil && ctx.Err() != nil
	s.bed.Stop(err != nil && !interrupted)
	stop()
	switch {
	case interrupted:
		fmt.Println("\nInterrupted. Everything is stopped.")
		os.Exit(130)
	case err != nil:
		fmt.Fprintf(os.Stderr, "\nThe demo failed: %v\nEverything is stopped. The logs are in %s\n", err, s.bed.Dir)
		os.Exit(1)
	}
	fmt.Println("\nAll of that happened, and everything is stopped.")
}

func (s *stage) run() (err error) {
	starting := func(what string) { s.say("Starting %s", what) }
	if s.bed, err = testbed.Start(s.ctx, testbed.Options{Progress: starting}); err != nil {
		return err
	}
	starting("Prometheus and Sluice")
	if s.prometheus, err = s.bed.StartPrometheus(s.ctx); err != nil {
		return err
	}
	if s.history, err = s.bed.Record(s.ctx); err != nil {
		return err
	}
	if err := s.bed.InstallPreemptionGate(s.ctx); err != nil {
		return err
	}
	if _, err := s.bed.StartSluice(s.ctx, s.bed.SluiceBinary()); err != nil {
		return err
	}
	if err := s.bed.Apply(s.ctx, `{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: prometheus}, spec: {prometheus: {url: "`+s.prometheus.URL+`"}}}`); err != nil {
		return err
	}
	for _, scene := range scenes() {
		fmt.Printf("\n== %s\n", scene.title)
		if err := scene.play(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) linger() {
	fmt.Printf(`
It all stays up until Ctrl-C. In another terminal:

  export KUBECONFIG=%s PATH=%s/bin:%[2]s/.cache/bin:$PATH
  kubectl get gatepolicies,gateproviders,admissionchecks
  kubectl get workloads -A

No container runs, and nothing collects garbage: when you delete a Job, delete its Workload too.
Prometheus is at %s, and the logs are in %s
`, s.bed.Kubeconfig, s.bed.Root, s.prometheus.URL, s.bed.Dir)
	<-s.ctx.Done()
}
