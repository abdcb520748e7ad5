package cli

import (
	"github.com/spf13/cobra"

	"sluice.dev/sluice/cmd/sluice/internal/inspect"
)

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [POLICY...]",
		Short: "Show every policy and gate, and who waits",
		Long: `Status shows each gate's value against its bound, as the controller last published it, and the jobs that Sluice
holds, those that have waited longest first. It shows as much as you may read.

It takes all of kubectl's flags for reaching a cluster.`,
		Example: `  # Everything
  sluice status

  # One policy, and all who wait for it in one namespace
  sluice status training -n research --limit 0`,
	}
	var options inspect.StatusOptions
	connection := addConnectionFlags(cmd, "list only the jobs that wait in this namespace; default: all, if you may read them")
	cmd.Flags().BoolVarP(&options.AllNamespaces, "all-namespaces", "A", false, "list the jobs of all namespaces, or fail")
	cmd.Flags().UintVar(&options.Limit, "limit", 20, "the most waiting jobs to list, or 0 for all")
	output := addOutputFlag(cmd)
	cmd.ValidArgsFunction = connection.completing((*inspect.Cluster).PolicyNames)
	cmd.RunE = func(cmd *cobra.Command, policies []string) error {
		cluster, err := connection.open()
		if err != nil {
			return failed(err)
		}
		options.Policies, options.OwnNamespace = policies, cmd.Flags().Changed("namespace") && !options.AllNamespaces
		status, err := cluster.Status(cmd.Context(), options)
		if err != nil {
			return failed(err)
		}
		return failed(output.print(cmd.OutOrStdout(), status))
	}
	return cmd
}
