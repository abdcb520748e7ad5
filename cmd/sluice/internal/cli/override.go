package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/inspect"
	"sluice.dev/sluice/cmd/sluice/internal/oncall"
	"sluice.dev/sluice/providers"
)

// overrideFlags are those of the commands that make a GateOverride.
type overrideFlags struct {
	*action
	length, until string
	gates         []string
	end           bool
}

func addOverrideFlags(cmd *cobra.Command, registry providers.Registry, length, namespaceUsage string) *overrideFlags {
	f := &overrideFlags{action: addActionFlags(cmd, registry, namespaceUsage)}
	cmd.Flags().StringVar(&f.length, "for", length, "how long it lasts, such as 30m or 2d, or forever")
	cmd.Flags().StringVar(&f.until, "until", "", "when it ends, such as 2027-01-05T09:00:00Z")
	cmd.Flags().BoolVar(&f.end, "end", false, "end it now")
	cmd.MarkFlagsMutuallyExclusive("for", "until", "end")
	return f
}

func (f *overrideFlags) spec(state v1alpha1.GateState) (v1alpha1.GateOverrideSpec, error) {
	if err := f.needReason(); err != nil {
		return v1alpha1.GateOverrideSpec{}, err
	}
	until, err := f.ends(time.Now())
	return v1alpha1.GateOverrideSpec{State: state, Gates: slices.Compact(slices.Sorted(slices.Values(f.gates))), Until: until, Reason: f.reason}, err
}

// ends is nil for no end.
func (f *overrideFlags) ends(now time.Time) (*metav1.Time, error) {
	if f.until != "" {
		at, err := instant("--until", f.until)
		if err != nil {
			return nil, err
		} else if !at.After(now) {
			return nil, fmt.Errorf("--until: %s is past; it is now %s", f.until, now.UTC().Format(time.RFC3339))
		}
		return &metav1.Time{Time: at}, nil
	}
	if strings.EqualFold(f.length, "forever") {
		return nil, nil
	}
	length, err := v1alpha1.Duration(f.length).Or(0)
	if err != nil || length < time.Second {
		return nil, fmt.Errorf("--for: %q is not a time to come, such as 30m or 2d, or forever", f.length)
	}
	return &metav1.Time{Time: now.Add(length).Round(time.Second)}, nil
}

func newPass(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pass [KIND/]NAME",
		Short: "Let one job through",
		Long: `Pass lets one job through every gate, also while it is parked or paused, or its policy is closed. It makes a GateOverride,
which stays as the record. The job still needs quota from Kueue, and a later job of the same name gets no pass.`,
		Example: `  sluice pass train -n research --reason "paper deadline"

  # Only past one gate
  sluice pass rayjob/tune -n research --gate licences --reason "the exporter is down"`,
		Args: oneJob,
	}
	flags := addOverrideFlags(cmd, registry, "1d", "the job's namespace; default: that of the context")
	cmd.Flags().StringSliceVar(&flags.gates, "gate", []string{v1alpha1.EveryGate}, "the gates to pass")
	cmd.ValidArgsFunction = flags.completing((*inspect.Cluster).JobNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		target, err := inspect.ParseTarget(args)
		if err != nil {
			return err
		}
		if flags.end {
			return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.EndPasses(cmd.Context(), target) })
		}
		spec, err := flags.spec(v1alpha1.GateOpen)
		if err != nil {
			return err
		}
		return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.Pass(cmd.Context(), target, spec) })
	}
	return cmd
}

func newOpen(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "open POLICY|--all",
		Short: "Let all jobs through a policy for a while",
		Long: `Open passes a policy's threshold and http gates. Any other must be named with --gate.
It makes a GateOverride, which stays as the record.`,
		Example: `  sluice open training --for 1h --reason "the exporter is down"

  # Lift one team's cap
  sluice open teams -n vision --gate team --reason "paper deadline"

  # Every gate of every policy, and then back to normal
  sluice open --all --gate '*' --reason "incident 212"
  sluice open --all --end`,
	}
	flags := addPolicyOverride(cmd, registry, v1alpha1.GateOpen)
	cmd.Flags().StringSliceVar(&flags.gates, "gate", nil, "exactly the gates to pass, or '*' for all")
	return cmd
}

func newClose(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "close POLICY|--all",
		Short: "Hold all new jobs of a policy for a while",
		Long:  "Close holds every job that has not started. Running jobs go on. It makes a GateOverride, which stays as the record.",
		Example: `  sluice close training --for 2h --reason "cooling repair"
  sluice close training --end

  # One namespace
  sluice close training -n vision --reason "a runaway sweep"`,
	}
	addPolicyOverride(cmd, registry, v1alpha1.GateClosed)
	return cmd
}

func addPolicyOverride(cmd *cobra.Command, registry providers.Registry, state v1alpha1.GateState) *overrideFlags {
	flags := addOverrideFlags(cmd, registry, "1h", "act on this namespace only; default: all, whatever the context has")
	all := cmd.Flags().Bool("all", false, "every policy")
	cmd.ValidArgsFunction = flags.completing((*inspect.Cluster).PolicyNames)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := strings.Join(args, "")
		if len(args) > 1 || (name != "") == *all {
			return errors.New("give the name of one GatePolicy, or --all")
		}
		namespace := flags.overrides.Context.Namespace
		if flags.end {
			like := v1alpha1.GateOverrideSpec{State: state, Policy: name, Namespace: namespace}
			return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.EndOverrides(cmd.Context(), like) })
		}
		spec, err := flags.spec(state)
		if err != nil {
			return err
		}
		spec.Policy, spec.Namespace = name, namespace
		return flags.run(cmd, func(d oncall.Desk) (*oncall.Plan, error) { return d.Override(cmd.Context(), spec) })
	}
	return flags
}
