package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/cmd/sluice/internal/simulate"
	"sluice.dev/sluice/cmd/sluice/internal/trace"
	"sluice.dev/sluice/providers"
)

// progressInterval is also how long a run lasts before it shows any.
const progressInterval = 3 * time.Second

type simulateFlags struct {
	simulate.Options
	*input
	against           []string
	jobs, unit, start string
}

func newSimulate(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate -f FILE... --jobs TRACE",
		Short: "Show what policies and queues would have done with some jobs, with no cluster",
		Long: `Simulate runs a trace of jobs through Sluice's own engine, on a simulated Kueue. The files hold the ClusterQueues and
GatePolicies. The trace is the output of 'kubectl get workloads -A -o yaml', or CSV with the columns submitted, duration,
tenant, and gpus or any resource's name. It may also have queue, priority, pods and maxRun.

Exit status: 0 simulated, 1 a backend failed, 3 invalid input.`,
		Example: `  sluice simulate -f queues.yaml -f cap-64.yaml --jobs december.csv

  # Two policies side by side, on the same queues
  sluice simulate -f queues.yaml -f cap-64.yaml --against cap-128.yaml --jobs december.csv`,
	}
	f := &simulateFlags{Options: simulate.Options{Registry: registry}}
	f.input = addInputFlags(cmd, &f.Namespace)
	cmd.Flags().StringVar(&f.jobs, "jobs", "", "the trace, or - for standard input")
	cmd.Flags().StringArrayVar(&f.against, "against", nil, "files to compare with; if they have no ClusterQueue, only the policies differ")
	cmd.Flags().StringSliceVar(&f.Skip, "skip", nil, "gates, or checks with no policy in the files, to leave out")
	cmd.Flags().StringVar(&f.unit, "unit", "", "what a bare number in the trace counts, such as s, m or 100ms")
	cmd.Flags().StringVar(&f.start, "start", "2026-01-05T00:00Z", "what submissions count from, where they are not times")
	output := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := f.run(cmd, args)
		if _, ofBackend := errors.AsType[simulate.Failure](err); ofBackend || errors.Is(err, context.Canceled) {
			return failed(err)
		}
		if err != nil {
			return err
		}
		return failed(output.print(cmd.OutOrStdout(), result))
	}
	return cmd
}

func (f *simulateFlags) run(cmd *cobra.Command, args []string) (*simulate.Result, error) {
	// A run makes much garbage, and keeps little.
	debug.SetGCPercent(300)
	f.Progress = progressOn(cmd.ErrOrStderr())
	sites, err := f.sites(cmd, args)
	if err != nil {
		return nil, err
	}
	jobs, err := f.trace(cmd, sites[0].Resources())
	if err != nil {
		return nil, err
	}
	result, err := sites[0].Run(cmd.Context(), jobs)
	if err == nil && len(sites) > 1 {
		result.Against, err = sites[1].Run(cmd.Context(), jobs)
	}
	return result, err
}

// sites gives that of -f, and then that of --against if there is one.
func (f *simulateFlags) sites(cmd *cobra.Command, args []string) ([]*simulate.Site, error) {
	if len(args) > 0 && len(f.against) > 0 {
		return nil, fmt.Errorf("put -f or --against before %s", args[0])
	}
	documents, problems, err := f.read(cmd, args)
	others, otherProblems := manifest.Read(f.against, cmd.InOrStdin())
	for _, problem := range slices.Concat(problems, otherProblems) {
		err = errors.Join(err, errors.New(problem.String()))
	}
	if err != nil {
		return nil, err
	}
	site, err := simulate.NewSite(cmd.Context(), documents, nil, f.Options)
	sites := []*simulate.Site{site}
	if err == nil && len(f.against) > 0 {
		site, err = simulate.NewSite(cmd.Context(), others, documents, f.Options)
		sites = append(sites, site)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range f.Skip {
		if !slices.ContainsFunc(sites, func(s *simulate.Site) bool { return s.Skips(name) }) {
			return nil, fmt.Errorf("--skip: the files have no gate or check %q", name)
		}
	}
	return sites, nil
}

func (f *simulateFlags) trace(cmd *cobra.Command, resources []string) (*trace.Trace, error) {
	start, err := instant("--start", f.start)
	if err != nil {
		return nil, err
	}
	unit, err := unitOf(f.unit)
	if err != nil {
		return nil, err
	}
	options := trace.Options{Unit: unit, Start: start, Resources: resources}
	switch f.jobs {
	case "":
		return nil, errors.New("give the trace with --jobs")
	case "-":
		return trace.Read(cmd.Context(), "standard input", cmd.InOrStdin(), options)
	}
	file, err := os.Open(f.jobs)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return trace.Read(cmd.Context(), f.jobs, file, options)
}

// unitOf takes a duration, or a unit by its letter or its name. It is 0 for none.
func unitOf(written string) (time.Duration, error) {
	named := map[string]string{"second": "s", "minute": "m", "min": "m", "hour": "h", "day": "d"}
	short := cmp.Or(named[strings.TrimSuffix(strings.ToLower(written), "s")], written)
	if strings.IndexAny(short, "0123456789") != 0 && short != "" {
		short = "1" + short
	}
	unit, err := v1alpha1.Duration(short).Or(0)
	if err != nil || unit == 0 && written != "" {
		return 0, fmt.Errorf("--unit: %q is not a unit such as s, m, h or 100ms", written)
	}
	return unit, nil
}

func progressOn(out io.Writer) func(ended, of int) {
	last := time.Now()
	return func(ended, of int) {
		if time.Since(last) >= progressInterval {
			last = time.Now()
			// The run goes on even if nobody reads of it.
			_, _ = fmt.Fprintf(out, "%d of %d jobs have ended\n", ended, of)
		}
	}
}
