package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/backtest"
	"sluice.dev/sluice/providers"
)

func newBacktest(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest -f FILE...",
		Short: "Replay threshold gates over Prometheus's history",
		Long: `Backtest loads the GateProviders, GatePolicies and Secrets in the files, and runs each threshold gate over the past
results of its query. It plots the value, and tells how much of the time the gate would have been closed, its longest
closure, and how often it would have flapped between Open and Closed. It needs no cluster.

Exit status: 0 replayed, 1 a backend failed, 3 invalid input.`,
		Example: `  # What would this policy have done last week?
  sluice backtest -f provider.yaml -f policy.yaml --since 7d

  # One gate, on the day of an incident
  sluice backtest -f gates/ --gate temperature --since 2027-01-05 --until 2027-01-06`,
	}
	options := backtest.Options{Registry: registry}
	input := addInputFlags(cmd, &options.Namespace)
	since := cmd.Flags().String("since", "7d", "the start: a duration before --until, a date in UTC, or an RFC 3339 time")
	until := cmd.Flags().String("until", "", "the end: a duration before now, a date in UTC, or an RFC 3339 time; default: now")
	step := cmd.Flags().String("step", "", "the time between readings; default: the gate's ttl, or longer to keep within 50,000 readings")
	cmd.Flags().StringSliceVar(&options.Gates, "gate", nil, "replay only the gates of these names")
	output := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if options.Until, err = moment("--until", *until, time.Now()); err != nil {
			return err
		}
		if options.Since, err = moment("--since", *since, options.Until); err != nil {
			return err
		}
		if options.Step, err = v1alpha1.Duration(*step).Or(0); err != nil || *step != "" && (options.Step == 0 || options.Step%time.Second != 0) {
			return fmt.Errorf("--step: %q is not a whole number of seconds, such as 15s or 5m", *step)
		}
		documents, problems, err := input.read(cmd, args)
		if err != nil {
			return err
		}
		result := backtest.Run(cmd.Context(), documents, problems, options)
		if err := output.print(cmd.OutOrStdout(), result); err != nil {
			return failed(err)
		}
		return exit{status: result.ExitStatus()}
	}
	return cmd
}

// moment reads a time, or a duration back from another.
func moment(flag, value string, from time.Time) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, value); err == nil {
			return at, nil
		}
	}
	back, err := v1alpha1.Duration(value).Or(0)
	if err != nil {
		return time.Time{}, fmt.Errorf("%s: %q is not a duration such as 7d, a date such as 2027-01-05, or a time such as 2027-01-05T09:00:00Z", flag, value)
	}
	return from.Add(-back), nil
}
