package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/fleet"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// fleetOf takes the Nodes to be idle, as it takes nothing else to be running.
func fleetOf(b *manifest.Bundle) *providers.Fleet {
	f := &providers.Fleet{NodePools: fleet.NodePoolsOf(b.NodePools)}
	for i := range b.Nodes {
		n := fleet.NodeOf(&b.Nodes[i])
		// With no ID it would be charged as one that has only just joined.
		n.ProviderID = cmp.Or(n.ProviderID, "file://")
		f.Nodes = append(f.Nodes, &n)
	}
	return f
}

// addUncovered goes through the flavors of the files, and those that the jobs were given.
func (r *Result) addUncovered(p *policy.Policy, round *judge.Round, b *manifest.Bundle, subjects []subject) {
	nodeLabels := map[string]map[string]string{}
	for _, s := range subjects {
		for _, set := range s.view.PodSets {
			for _, flavor := range set.Flavors {
				nodeLabels[flavor] = nil
			}
		}
	}
	for _, flavor := range b.Flavors {
		nodeLabels[flavor.Name] = flavor.Spec.NodeLabels
	}
	for _, entry := range round.Uncovered(p, slices.Sorted(maps.Keys(nodeLabels)), nodeLabels) {
		r.Notes = append(r.Notes, fmt.Sprintf("Going by these files, %s/%s does not cover flavor %s: %s.", p.Name, entry.Gate, entry.Flavor, entry.Message))
	}
}
