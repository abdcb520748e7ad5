package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/inspect"
	"sluice.dev/sluice/cmd/sluice/internal/oncall"
	"sluice.dev/sluice/providers"
)

func newTopUp(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "top-up POLICY TENANT HOURS",
		Short: "Give a tenant more hours until its budget renews",
		Long:  "Top-up adds to a tenant's budget for the present period. It opens nothing. It makes a GateOverride, which stays as the record.",
		Example: `  sluice top-up teams vision 200 --reason "paper deadline"

  # Take all of that tenant's top-ups back
  sluice top-up teams vision --end`,
	}
	var topUp v1alpha1.TopUp
	flags := addActionFlags(cmd, registry, "")
	end := cmd.Flags().Bool("end", false, "take the tenant's top-ups back")
	cmd.Flags().StringVar(&topUp.Gate, "gate", "", "the budget gate, if the policy has several")
	cmd.Flags().StringVar(&topUp.Limit, "limit", "", "the name of the limit, if the gate has several")
	cmd.ValidArgsFunction = flags.completing((*inspect.Cluster).PolicyNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *end && len(args) != 2 || !*end && len(args) != 3 || args[0] == "" || args[1] == "" {
			return errors.New("give a GatePolicy, a tenant, and either the hours or --end")
		}
		topUp.Tenant = args[1]
		if *end {
			return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.EndTopUps(cmd.Context(), args[0], topUp) })
		}
		hours, err := resource.ParseQuantity(args[2])
		if err != nil || hours.Sign() <= 0 {
			return fmt.Errorf("%q is not a number of hours above zero, such as 200", args[2])
		}
		topUp.Hours.Quantity = hours
		err = flags.needReason()
		if err != nil {
			return err
		}
		return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.TopUp(cmd.Context(), args[0], topUp, flags.reason) })
	}
	return cmd
}
