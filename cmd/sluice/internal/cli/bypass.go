package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/cmd/sluice/internal/oncall"
	"sluice.dev/sluice/providers"
)

func newBypass(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bypass",
		Short: "Take Sluice out of the path of all jobs",
		Long: `Bypass takes Sluice's checks out of every ClusterQueue, wakes all that Sluice has parked, and takes the preemption gate
away. It needs no controller, and leaves other controllers' checks, gates and delays alone. If it is cut off, run it
again or undo it.`,
		Example: `  sluice bypass --reason "Sluice is down"
  sluice bypass --undo`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("bypass acts on all policies at once, and takes no name; for one policy use open")
			}
			return nil
		},
	}
	flags := addActionFlags(cmd, registry, "")
	undo := cmd.Flags().Bool("undo", false, "put the checks back as they were")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *undo {
			return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.Undo(cmd.Context(), flags.reason) })
		}
		if err := flags.needReason(); err != nil {
			return err
		}
		return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.Bypass(cmd.Context(), flags.reason) })
	}
	return cmd
}
