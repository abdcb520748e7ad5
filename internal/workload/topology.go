package workload

import (
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Topology is whether a pod set asks Kueue to place its pods.
type Topology int8

// The answers.
const (
	// TopologyUnknown has no request at all. So have all pod sets where topology-aware scheduling is turned off.
	TopologyUnknown Topology = iota
	TopologyNotAsked
	TopologyAsked
)

func topologyOf(request *kueue.PodSetTopologyRequest) Topology {
	if request == nil {
		return TopologyUnknown
	}
	forAll := request.Required != nil || request.Preferred != nil || request.Unconstrained != nil
	forSlices := request.PodSetSliceRequiredTopology != nil || request.PodSetSliceSize != nil
	if forAll || forSlices || len(request.PodsetSliceRequiredTopologyConstraints) > 0 {
		return TopologyAsked
	}
	return TopologyNotAsked
}

func awaitsTopology(admission *kueue.Admission) bool {
	return admission != nil && slices.ContainsFunc(admission.PodSetAssignments, func(set kueue.PodSetAssignment) bool {
		delayed := set.DelayedTopologyRequest
		return set.TopologyAssignment == nil && delayed != nil && *delayed == kueue.DelayedTopologyRequestStatePending
	})
}
