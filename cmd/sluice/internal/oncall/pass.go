package oncall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/inspect"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// Pass plans to let one job through.
func (d Desk) Pass(ctx context.Context, target inspect.Target, spec v1alpha1.GateOverrideSpec) (*Plan, error) {
	if err := d.mayOverride(ctx, "create"); err != nil {
		return nil, err
	}
	x, err := d.Cluster.Explain(ctx, target)
	if err != nil {
		return nil, err
	}
	job := fmt.Sprintf("%s %s/%s", x.Kind, x.Namespace, x.Name)
	policies, err := d.policies(ctx, spec)
	if err != nil {
		return nil, err
	}
	protects := x.Runs() && slices.ContainsFunc(policies, func(p v1alpha1.GatePolicy) bool { return pauses(&p, x.Checks) })
	if !x.Waits() && !protects {
		return nil, fmt.Errorf("%s is %s, which a pass does not change; see `sluice explain %s -n %s`", job, x.State, target, x.Namespace)
	}
	digest := workload.DigestOf(x.Object.DeepCopy())
	size := digest.JobSize()
	spec.Job = &v1alpha1.JobReference{Namespace: x.Namespace, Kind: x.Kind, Name: x.Name, UID: cmp.Or(digest.Job, digest.UID), Size: &size}
	p, gates := &Plan{}, strings.Join(spec.Gates, ", ")
	every := slices.Contains(spec.Gates, v1alpha1.EveryGate)
	if every {
		gates = "every gate"
	}
	p.say("Let %s through %s, %s. What it takes is still counted, so a pool or a tenant may go over its limit.", job, gates, untilWords(spec.Until))
	p.say("  It is for %s. If the job grows, the gates judge it again.", judge.SizeWords(size))
	for _, hold := range x.Holds {
		switch cause := judge.Cause(hold.Reason); {
		case cause == judge.InvalidPolicy || cause == judge.InvalidAdmission:
			p.warn("No pass mends this: %s. `sluice bypass` takes Sluice out of the path.", hold.Text)
		case cause == judge.ExpressionFailed || cause == judge.GateFailed:
			p.warn("If %s hands out room, the pass does not get past it, as it cannot tell what the job takes: %s.", hold.Gate, hold.Text)
		case every || cause == judge.OverrideClosed || slices.Contains(spec.Gates, hold.Gate):
			p.say("  It passes %s: %s.", hold.Gate, hold.Text)
		default:
			p.warn("It is still held by %s: %s.", hold.Gate, hold.Text)
		}
	}
	if protects {
		p.say("  It runs, and those gates do not pause it while the pass lasts.")
	} else if len(x.Holds) == 0 {
		p.warn("No gate holds it now. It is %s: %s", x.State, strings.Join(x.Why, " "))
	} else if workload.FactsOf(x.Object).Stage == workload.Queued {
		p.say("  It then needs quota from Kueue, like any other job.")
	}
	return p, d.planCreate(ctx, p, "pass-"+x.Name, spec)
}

// pauses reports whether a policy has a pause, and is that of one of a Workload's checks.
func pauses(policy *v1alpha1.GatePolicy, checks []inspect.Check) bool {
	asked := slices.ContainsFunc(checks, func(check inspect.Check) bool { return check.Policy == policy.Name })
	return asked && slices.ContainsFunc(policy.GatesInForce(), func(gate v1alpha1.Gate) bool { return gate.Pause != nil })
}
