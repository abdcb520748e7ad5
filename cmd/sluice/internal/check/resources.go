package check

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/policy"
)

// misspellings takes the ClusterQueues in the files for all that there are.
func misspellings(bundle *manifest.Bundle, set policy.Set) (problems []manifest.Problem) {
	for _, p := range bundle.Policies {
		for _, m := range set.Policies[p.Name].Misspellings {
			problems = append(problems, bundle.PolicyProblem(p.Name, fmt.Errorf("%w, going by the files given", m)))
		}
	}
	return problems
}

func uncheckedResources(bundle *manifest.Bundle, set policy.Set) (notes []string) {
	for _, p := range set.Policies {
		if len(bundle.ClusterQueues) == 0 && slices.ContainsFunc(p.Gates, (*policy.Gate).NamesResources) {
			return []string{"The names of resources were not checked. Add all your ClusterQueues to the files for that."}
		}
	}
	return nil
}
