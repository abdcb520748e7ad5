package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/cmd/sluice/internal/inspect"
)

func newExplain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [KIND/]NAME",
		Short: "Say why a Job waits, and what happens next",
		Long: `Explain takes the name of a Job, of any other kind of job that Kueue queues, or of a Workload. It says whether Sluice,
another admission check or Kueue holds it. It asks no backend, and needs only to read the job's own namespace.

It takes all of kubectl's flags for reaching a cluster.`,
		Example: `  # Why has this Job not started?
  sluice explain train -n research

  # Another kind of job, as its owner sees it
  sluice explain rayjob/tune -n research --as system:serviceaccount:research:pipeline`,
		Args: oneJob,
	}
	connection := addConnectionFlags(cmd, "the job's namespace; default: that of the context")
	output := addOutputFlag(cmd)
	cmd.ValidArgsFunction = connection.completing((*inspect.Cluster).JobNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		target, err := inspect.ParseTarget(args)
		if err != nil {
			return err
		}
		cluster, err := connection.open()
		if err != nil {
			return failed(err)
		}
		explanation, err := cluster.Explain(cmd.Context(), target)
		if err != nil {
			return failed(err)
		}
		return failed(output.print(cmd.OutOrStdout(), explanation))
	}
	return cmd
}

func oneJob(_ *cobra.Command, args []string) error {
	if len(args) == 0 || len(args) > 2 {
		return errors.New("give the name of one Job or Workload")
	}
	return nil
}
