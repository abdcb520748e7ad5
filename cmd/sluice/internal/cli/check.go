package cli

import (
	"github.com/spf13/cobra"

	"sluice.dev/sluice/cmd/sluice/internal/check"
	"sluice.dev/sluice/providers"
)

func newCheck(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check -f FILE...",
		Short: "Validate policies and try them against their real backends, with no cluster",
		Long: `Check loads the GateProviders, GatePolicies and Secrets in the files, reads the backends, and prints each gate's
verdict. It judges each job in the files as if nothing else were running: a Workload, Job, CronJob, JobSet, RayJob,
RayCluster, RayService, PyTorchJob, TFJob, XGBoostJob, PaddleJob, JAXJob, MPIJob, Pod, Deployment, StatefulSet or
LeaderWorkerSet. Any other kind of job is refused.

Exit status: 0 Open, 1 Closed, 2 Unknown, 3 invalid input.`,
		Example: `  # Would the API server and the controller accept these?
  sluice check --offline -f provider.yaml -f policy.yaml

  # Would this Job start now on the flavor h100?
  sluice check -f gates/ -f flavors.yaml -f job.yaml --flavor h100`,
	}
	options := check.Options{Registry: registry}
	input := addInputFlags(cmd, &options.Namespace)
	cmd.Flags().BoolVar(&options.Offline, "offline", false, "only validate; read no backend")
	cmd.Flags().StringVar(&options.Flavor, "flavor", "", "the ResourceFlavor to give a Job, if the files have several")
	cmd.Flags().StringVar(&options.ClusterQueue, "cluster-queue", "", "the ClusterQueue to give a Job, if its LocalQueue is not in the files")
	at := cmd.Flags().String("at", "", "judge schedules at this time, such as 2027-01-05T23:00:00+01:00; default: now")
	output := addOutputFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *at != "" {
			if options.At, err = instant("--at", *at); err != nil {
				return err
			}
		}
		documents, problems, err := input.read(cmd, args)
		if err != nil {
			return err
		}
		result := check.Run(cmd.Context(), documents, problems, options)
		if err := output.print(cmd.OutOrStdout(), result); err != nil {
			return err
		}
		return exit{status: result.ExitStatus()}
	}
	return cmd
}
