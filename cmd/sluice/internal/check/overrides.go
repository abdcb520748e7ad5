package check

import (
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/policy"
)

// overrideWarnings are no problems, since the files need not hold every policy of the cluster.
func overrideWarnings(b *manifest.Bundle, set policy.Set, at time.Time) (warnings []manifest.Problem) {
	for _, override := range b.Overrides {
		if err := whyIdle(&override, b, set, at); err != nil {
			warnings = append(warnings, b.OverrideProblem(override.Name, err))
		}
	}
	return warnings
}

func hasJob(b *manifest.Bundle, uid types.UID) bool {
	return slices.ContainsFunc(b.Workloads, func(wl kueue.Workload) bool {
		owner := metav1.GetControllerOfNoCopy(&wl)
		return wl.UID == uid || owner != nil && owner.UID == uid
	})
}

// whyIdle says why an override, or a part of it, has no effect on the verdicts.
func whyIdle(override *v1alpha1.GateOverride, b *manifest.Bundle, set policy.Set, at time.Time) error {
	var gates []string
	for _, p := range b.Policies {
		if override.Spec.Policy == "" || override.Spec.Policy == p.Name {
			gates = append(gates, v1alpha1.EveryGate)
			for _, gate := range p.Spec.Gates {
				gates = append(gates, gate.Name)
			}
		}
	}
	switch {
	case policy.HasEnded(override, at):
		return errors.New("has ended")
	case override.Spec.Job != nil && !hasJob(b, override.Spec.Job.UID):
		return errors.New("spec.job: is not applied, as no job in the files given has that uid")
	case len(gates) == 0 && override.Spec.Policy != "":
		return fmt.Errorf("spec.policy: GatePolicy %q is not in the files given", override.Spec.Policy)
	case override.Spec.TopUp != nil:
		_, err := set.Policies[override.Spec.Policy].TopUpOf(override)
		return err
	}
	for _, name := range override.Spec.Gates {
		if len(gates) > 0 && !slices.Contains(gates, name) {
			return fmt.Errorf("spec.gates: its policies in the files given have no gate %q", name)
		}
	}
	return nil
}
