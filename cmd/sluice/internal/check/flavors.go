package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
)

// flavorFor keeps to the flavors that the ClusterQueue has for a resource, if the files tell. The note says what it assumed.
func flavorFor(b *manifest.Bundle, queue string, resource corev1.ResourceName, chosen string) (flavor, note string, err error) {
	own, all := flavorsIn(b, queue, resource)
	switch {
	case len(own) == 0:
		flavor, err = chooseFlavor(b, chosen)
		return flavor, "", err
	case slices.Contains(own, chosen):
		return chosen, "", nil
	case !slices.Contains(all, chosen) && (chosen != "" || len(own) > 1):
		return "", "", fmt.Errorf("--flavor must be one of the flavors of ClusterQueue %q: %s", queue, strings.Join(all, ", "))
	case len(own) > 1:
		note = fmt.Sprintf("The flavor of %s is taken to be %q, the first that ClusterQueue %q has for it.", resource, own[0], queue)
	}
	return own[0], note, nil
}

// flavorsIn lists those of a resource's group, and those of the whole ClusterQueue.
func flavorsIn(b *manifest.Bundle, queue string, resource corev1.ResourceName) (own, all []string) {
	at := slices.IndexFunc(b.ClusterQueues, func(q kueue.ClusterQueue) bool { return q.Name == queue })
	if at < 0 {
		return nil, nil
	}
	for _, group := range b.ClusterQueues[at].Spec.ResourceGroups {
		for _, flavor := range group.Flavors {
			all = append(all, string(flavor.Name))
			if slices.Contains(group.CoveredResources, resource) {
				own = append(own, string(flavor.Name))
			}
		}
	}
	return own, all
}

// chooseFlavor goes by the cloud gates' pools if the files have no ResourceFlavor: on any other, those would not apply.
func chooseFlavor(b *manifest.Bundle, chosen string) (string, error) {
	var names []string
	for _, flavor := range b.Flavors {
		names = append(names, flavor.Name)
	}
	for _, policy := range b.Policies {
		for _, gate := range policy.Spec.Gates {
			if gate.Cloud != nil && len(b.Flavors) == 0 {
				for _, pool := range gate.Cloud.Pools {
					names = append(names, pool.Flavor)
				}
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case len(names) == 0:
		return cmp.Or(chosen, placeholder), nil
	case chosen == "" && len(names) == 1:
		return names[0], nil
	case slices.Contains(names, chosen):
		return chosen, nil
	default:
		return "", fmt.Errorf("--flavor must be one of the ResourceFlavors in the files: %s", strings.Join(names, ", "))
	}
}
