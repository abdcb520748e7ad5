// Bench measures Sluice on the test bed. docs/performance.md has the method and the figures.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"
)

func main() {
	only := flag.String("only", "", "run the parts that match this: release, latency, scale")
	burst := flag.Int("burst", 1000, "Jobs released at once")
	backlog := flag.Int("backlog", 10_000, "Jobs held in the scale part, which adds a fifth as many Nodes and twice as many Pods")
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	if err != nil {
		fmt.Fprintln(os.Stderr, "-only:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, part := range []struct {
		name string
		run  func(*rig)
	}{
		{"release", func(r *rig) { r.release(*burst) }},
		{"latency", (*rig).latency},
		{"scale", func(r *rig) { r.scale(*backlog) }},
	} {
		if !wanted.MatchString(part.name) {
			continue
		}
		fmt.Println("==", part.name)
		if err := measure(ctx, part.run); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}
