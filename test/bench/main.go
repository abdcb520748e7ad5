// Bench measures Sluice on the test bed. docs/performance.md has the method and the figures.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
)

func main() {
	only := flag.String("only", "", "run the parts that match this: release, latency, scale, sharing, parked, preemption, pause, usage, replay, simulate, traces")
	burst := flag.Int("burst", 1000, "Jobs released at once")
	backlog := flag.Int("backlog", 10_000, "Jobs held in the scale and parked parts. The sharing part queues a fifth as many")
	seed := flag.Uint64("seed", 1, "picks the Jobs of the replay")
	file := flag.String("jobs", "", "a file of Jobs to replay instead, with lines such as a,8,18s for the team, GPUs and run time")
	flag.Parse()
	jobs := func() []replayJob {
		if *file != "" {
			return readJobs(*file)
		}
		return generateJobs(*seed)
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		refuse("-only:", err)
	}
	if *burst < 1 || *backlog < 5 {
		refuse("-burst must be at least 1, and -backlog at least 5")
	}
	parts := slices.DeleteFunc([]part{
		{"release", func(r *rig) { r.release(*burst) }},
		{"latency", (*rig).latency},
		{"scale", func(r *rig) { r.scale(*backlog) }},
		{"sharing", func(r *rig) { r.sharing(*backlog / 5) }},
		{"parked", func(r *rig) { r.parked(*backlog) }},
		{"preemption", (*rig).preemption},
		{"pause", (*rig).pause},
		{"usage", (*rig).usage},
		{"replay", func(r *rig) { r.replay(jobs()) }},
		{"simulate", func(r *rig) { r.compare(jobs()) }},
		{"traces", (*rig).longTraces},
	}, func(p part) bool { return !wanted.MatchString(p.name) })
	if len(parts) == 0 {
		refuse("-only matches no part; -help lists them")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, part := range parts {
		fmt.Println("==", part.name)
		if err := measure(ctx, part.run); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

type part struct {
	name string
	run  func(*rig)
}

func refuse(words ...any) {
	fmt.Fprintln(os.Stderr, words...)
	os.Exit(2)
}
