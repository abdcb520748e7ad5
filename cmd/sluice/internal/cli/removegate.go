package cli

import (
	"github.com/spf13/cobra"

	"sluice.dev/sluice/cmd/sluice/internal/oncall"
)

// newRemovePreemptionGate is left out of the help, since only the chart has a use for it.
func newRemovePreemptionGate() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "remove-preemption-gate",
		Short:   "Take the preemption gate out of every Workload, as the chart's hook Job does after an uninstall",
		Args:    cobra.NoArgs,
		Hidden:  true,
		Example: "  sluice remove-preemption-gate",
	}
	connection := addConnectionFlags(cmd, "")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cluster, err := connection.open()
		if err != nil {
			return failed(err)
		}
		desk := oncall.Desk{Client: cluster.Client(), Cluster: cluster}
		return failed(desk.RemovePreemptionGate(cmd.Context(), func(line string) { cmd.Println(line) }))
	}
	return cmd
}
