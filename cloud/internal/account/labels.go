package account

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
)

// Karpenter's labels are the same on every cloud.
const (
	KarpenterCapacityType = "karpenter.sh/capacity-type"
	KarpenterNodePool     = "karpenter.sh/nodepool"
)

// KarpenterMemory is the share of a machine's memory that Karpenter expects its Node to have, on AWS and on Azure.
const KarpenterMemory = 0.925

// KarpenterLabels can be asked of any NodePool, on every cloud. Source: pkg/apis/v1/labels.go of kubernetes-sigs/karpenter.
var KarpenterLabels = []string{
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelInstanceTypeStable, corev1.LabelArchStable, corev1.LabelOSStable,
	corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion, corev1.LabelInstanceType, corev1.LabelWindowsBuild,
	"beta.kubernetes.io/arch", "beta.kubernetes.io/os", KarpenterCapacityType, "karpenter.sh/registered", "karpenter.sh/initialized",
}

// KarpenterCapacityTypes are the values of that label.
var KarpenterCapacityTypes = map[string]v1alpha1.CapacityType{
	"on-demand": v1alpha1.CapacityOnDemand, "spot": v1alpha1.CapacitySpot, "reserved": v1alpha1.CapacityReserved,
}

// Labels knows what a vendor's node labels mean.
type Labels interface {
	// PoolOf reads the labels of a Node or flavor.
	PoolOf(labels map[string]string) PoolSpec
	Conventions() *Conventions
}

// Conventions are how a vendor's Kubernetes and autoscalers behave.
type Conventions struct {
	// OnAnyType are further labels that can be asked of any NodePool. OfType are the prefixes of those that follow from the type.
	OnAnyType, OfType []string
	// OfCapacity are further labels that follow from the capacity type. One that Nodes then lack is empty.
	OfCapacity map[v1alpha1.CapacityType]map[string]string
	// Tolerated are labels that are taints too, which a Pod is made to tolerate if it selects the label.
	Tolerated []string
	// RestartsNodes is set if a Node that is shut down keeps its quota, and is started before any is added.
	RestartsNodes bool
}

// FollowsFromType reports whether a label has one of the prefixes in OfType.
func (c *Conventions) FollowsFromType(label string) bool {
	return hasPrefix(label, c.OfType) && !slices.Contains(c.OnAnyType, label)
}

func hasPrefix(label string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(label, prefix) })
}

// A PoolSpec says which machines, and how they are bought. What is not known is empty.
type PoolSpec struct {
	Machine  string
	Attached v1alpha1.Accelerator
	Capacity v1alpha1.CapacityType
	Zone     string
	// Project owns the Reservation, if it is named.
	Reservation, Project string
	// Block is set if the machines are in some Capacity Block, which labels can say without naming it.
	Block bool
	// Karpenter is set if that launches them, from NodePool if it is known which.
	Karpenter bool
	NodePool  string
	// Outlasts rules out the Capacity Blocks that end by then, in Unix seconds.
	Outlasts int64
	// Uncovered says why the gate cannot count such machines. Remedy is set if they are the provider's all the same.
	Uncovered, Remedy string
}

// Spot reports whether the machines are known to be that.
func (p PoolSpec) Spot() bool { return p.Capacity == v1alpha1.CapacitySpot }

// PoolOf reads the labels that all vendors have. Any label with one of the prefixes tells of Karpenter.
func PoolOf(labels map[string]string, karpenters ...string) PoolSpec {
	p := PoolSpec{
		Machine:  cmp.Or(labels[corev1.LabelInstanceTypeStable], labels[corev1.LabelInstanceType]),
		Zone:     labels[corev1.LabelTopologyZone],
		Capacity: KarpenterCapacityTypes[labels[KarpenterCapacityType]],
		NodePool: labels[KarpenterNodePool], Karpenter: labels[KarpenterNodePool] != "" || labels[KarpenterCapacityType] != "",
	}
	for label := range labels {
		p.Karpenter = p.Karpenter || hasPrefix(label, karpenters)
	}
	return p
}
