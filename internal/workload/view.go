package workload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/providers"
)

// View returns what gates see of a Workload with the given assignment, and the first thing wrong with that assignment.
// The view is as whole as it can be even then, since a running Workload must be counted whatever is wrong with it.
func (c Cluster) View(wl *Digest, assignment *Assignment) (*providers.Workload, error) {
	view := &providers.Workload{
		Name: wl.Name, Namespace: wl.Namespace, NamespaceLabels: c.Namespaces[wl.Namespace],
		Labels: wl.Labels, Annotations: wl.Annotations, LocalQueue: wl.LocalQueue, Groups: groupsOf(wl), MaxRun: wl.maxRun,
	}
	view.Priority, view.PriorityClass = c.Priority(wl)
	if assignment == nil {
		return view, errors.New("quota is reserved but status.admission is missing")
	}
	view.ClusterQueue = assignment.ClusterQueue
	fault := checkNames(wl, assignment)
	for _, assigned := range assignment.PodSets {
		at := slices.IndexFunc(wl.podSets, func(set podSetSpec) bool { return set.name == assigned.Name })
		if at < 0 {
			continue
		}
		set, err := c.podSet(&wl.podSets[at], assigned)
		if err != nil && fault == nil {
			fault = fmt.Errorf("pod set %q %w", assigned.Name, err)
		}
		view.PodSets = append(view.PodSets, set)
	}
	return view, fault
}

func checkNames(wl *Digest, assignment *Assignment) error {
	if len(validation.IsDNS1123Subdomain(assignment.ClusterQueue)) > 0 {
		return fmt.Errorf("%q is not a valid ClusterQueue name", assignment.ClusterQueue)
	}
	for _, set := range wl.podSets {
		count := 0
		for _, assigned := range assignment.PodSets {
			if assigned.Name == set.name {
				count++
			}
		}
		if count != 1 {
			return fmt.Errorf("pod set %q has %d assignments, not one", set.name, count)
		}
	}
	if len(assignment.PodSets) != len(wl.podSets) {
		return errors.New("an assignment names a pod set that the Workload does not have")
	}
	return nil
}

// amountPattern keeps out exponents such as 1e999999999, on which parsing or comparing a Quantity all but hangs.
var amountPattern = regexp.MustCompile(`^-?[0-9.]{1,40}([a-zA-Z]{0,2}|e-?[0-9]{1,2})$`)

func (c Cluster) podSet(spec *podSetSpec, assigned PodSetAssigned) (providers.PodSet, error) {
	var fault error
	set := providers.PodSet{
		Name: assigned.Name, Count: *cmp.Or(assigned.Count, &spec.count), Labels: spec.labels, Annotations: spec.annotations,
		Flavors: map[corev1.ResourceName]string{}, Requests: corev1.ResourceList{}, NodeLabels: map[string]string{},
	}
	if set.Count < 0 {
		set.Count, fault = 0, errors.New("has a negative count")
	}
	set.Reclaimed = set.Count - min(set.Count, spec.unfinished())
	for _, name := range slices.Sorted(maps.Keys(assigned.Flavors)) {
		flavor := assigned.Flavors[name]
		nodeLabels, exists := c.Flavors[flavor]
		if !exists {
			fault = fmt.Errorf("names ResourceFlavor %q, which does not exist", flavor)
		}
		set.Flavors[corev1.ResourceName(name)] = flavor
		maps.Copy(set.NodeLabels, nodeLabels)
	}
	for _, name := range slices.Sorted(maps.Keys(assigned.Usage)) {
		amount, ok := parseAmount(assigned.Usage[name])
		if !ok {
			fault = fmt.Errorf("has a usage of %s that is negative or out of range", name)
			continue
		}
		set.Requests[corev1.ResourceName(name)] = amount
	}
	set.Flavors, set.Requests, set.NodeLabels = shared(set.Flavors), shared(set.Requests), shared(set.NodeLabels)
	set.Pod = podRecipe{spec.pod, set.Count, set.Requests, set.Flavors, c.Tolerations}.pod
	return set, fault
}

func parseAmount(written string) (resource.Quantity, bool) {
	if !amountPattern.MatchString(written) {
		return resource.Quantity{}, false
	}
	amount, err := resource.ParseQuantity(written)
	return amount, err == nil && amount.Sign() >= 0
}
