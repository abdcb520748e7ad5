package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/cmd/sluice/internal/inspect"
	"sluice.dev/sluice/cmd/sluice/internal/usage"
)

func newUsage() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "usage [POLICY]",
		Short: "Show what each tenant has spent of its budgets, period by period",
		Long: `Usage lists each period that overlaps the dates, whole. Ended periods are kept for 13 months.
A date is the start of that day, in the budget's own time zone.`,
		Example: `  # December, for a spreadsheet
  sluice usage teams --since 2026-12-01 --until 2027-01-01 -o csv`,
		Args: cobra.MaximumNArgs(1),
	}
	connection := addConnectionFlags(cmd, "")
	since := cmd.Flags().String("since", "", "the first day, such as 2026-12-01; default: as far back as there is")
	until := cmd.Flags().String("until", "", "the day after the last; default: up to now")
	output := addOutputFlag(cmd, formatCSV)
	cmd.ValidArgsFunction = connection.completing((*inspect.Cluster).PolicyNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := usageOptions(strings.Join(args, ""), *since, *until)
		if err != nil {
			return err
		}
		if cmd.Flags().Changed("namespace") {
			return errors.New("--namespace: budgets are kept by tenant, and usage lists them all")
		}
		cluster, err := connection.open()
		if err != nil {
			return failed(err)
		}
		report, err := usage.Read(cmd.Context(), cluster.Client(), options)
		if err != nil {
			return failed(err)
		}
		if output.value == formatCSV {
			return failed(report.WriteCSV(cmd.OutOrStdout()))
		}
		return failed(output.print(cmd.OutOrStdout(), report))
	}
	return cmd
}

func usageOptions(policy, since, until string) (usage.Options, error) {
	first, sinceErr := date("--since", since)
	last, untilErr := date("--until", until)
	err := errors.Join(sinceErr, untilErr)
	if err == nil && until != "" && !last.After(first) {
		err = errors.New("--until: must be after --since; a date is the start of that day, so one day ends on the next date")
	}
	return usage.Options{Policy: policy, Since: first, Until: last}, err
}

// date is zero for no value.
func date(flag, value string) (time.Time, error) {
	at, err := time.Parse(time.DateOnly, strings.TrimSpace(value))
	if err != nil && value != "" {
		return at, fmt.Errorf("%s: %q is not a date such as 2026-12-01", flag, value)
	}
	return at, nil
}
