package queues

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/workload"
)

// suitsTopology is the part of Kueue's test that needs no Topology and no Node. Only Kueue can tell the rest.
func (f Flavors) suitsTopology(flavor string, demand workload.Demand, group ResourceGroup, queue *Queue) bool {
	switch demand.Topology {
	case workload.TopologyAsked:
		// What the template does not name, such as a claim's devices, is only quota.
		inTemplate := func(name corev1.ResourceName) bool { return demand.Pod.Requests[name] > 0 }
		return f.HasTopology[flavor] || !slices.ContainsFunc(group.Resources, inTemplate)
	case workload.TopologyNotAsked:
		return !f.HasTopology[flavor] || f.allHaveTopology(queue)
	default:
		return true
	}
}

func (f Flavors) allHaveTopology(queue *Queue) bool {
	for _, group := range queue.Groups {
		for _, flavor := range group.Flavors {
			if !f.HasTopology[flavor] {
				return false
			}
		}
	}
	return true
}
