package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// missingFlavors are no error, as the files need not hold every flavor of the cluster.
func missingFlavors(bundle *manifest.Bundle, set policy.Set) (notes []string) {
	flavors := workload.NewCluster(nil, bundle.Flavors, nil, nil).Flavors
	for _, p := range bundle.Policies {
		if fault := set.Policies[p.Name].MissingFlavor(flavors); fault != "" && len(flavors) > 0 {
			notes = append(notes, fmt.Sprintf("Going by these files, in policy %s %s.", p.Name, fault))
		}
	}
	return notes
}

// leftUndone says what Valid does not mean.
func leftUndone(bundle *manifest.Bundle, jobs int) string {
	note := fmt.Sprintf("GatePolicies: %d, GateProviders: %d. No backend was asked.", len(bundle.Policies), len(bundle.Providers))
	if jobs > 0 {
		note += " No job was judged."
	}
	for _, p := range bundle.Policies {
		if slices.ContainsFunc(p.Spec.Gates, func(gate v1alpha1.Gate) bool { return gate.Cloud != nil }) {
			return note + " Which flavors a cloud gate covers is not known without the cloud."
		}
	}
	return note
}

func caveats(bundle *manifest.Bundle, options Options) (notes []string) {
	if len(bundle.Nodes) > 0 {
		notes = append(notes, "The Nodes in the files are taken to be idle.")
	}
	for _, p := range bundle.Policies {
		for _, gate := range p.Spec.Gates {
			if gate.Budget != nil {
				notes = append(notes, budgetNote(bundle, p.Name, gate))
			} else if gate.Provider != "" && !options.At.IsZero() {
				notes = append(notes, fmt.Sprintf("%s/%s goes by what its backend says now, whatever --at is.", p.Name, gate.Name))
			}
		}
	}
	return notes
}

func doubts(bundle *manifest.Bundle, set policy.Set) (warnings []manifest.Problem) {
	for _, p := range bundle.Policies {
		for _, doubt := range set.Policies[p.Name].Doubts() {
			warnings = append(warnings, bundle.PolicyProblem(p.Name, errors.New(doubt)))
		}
	}
	return warnings
}

// uncounted tells of MIG slices and the like, which a limit on whole GPUs leaves free.
func uncounted(bundle *manifest.Bundle, set policy.Set, subjects []subject) (notes []string) {
	for _, p := range bundle.Policies {
		for _, gate := range set.Policies[p.Name].Gates {
			for _, s := range subjects {
				if names := gate.Uncounted(s.view); len(names) > 0 {
					const note = "%s uses %s, which %s does not count. To count that too, give it a weight."
					notes = append(notes, fmt.Sprintf(note, s.name, strings.Join(names, " and "), gate.ID))
				}
			}
		}
	}
	return notes
}
