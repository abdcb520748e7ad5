package account

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
)

// Karpenter's labels are the same on every cloud.
const (
	KarpenterCapacityType = "karpenter.sh/capacity-type"
	KarpenterNodePool     = "karpenter.sh/nodepool"
)

// KarpenterCapacityTypes are the values of that label.
var KarpenterCapacityTypes = map[string]v1alpha1.CapacityType{
	"on-demand": v1alpha1.CapacityOnDemand, "spot": v1alpha1.CapacitySpot, "reserved": v1alpha1.CapacityReserved,
}

// Labels knows what a vendor's node labels mean.
type Labels interface {
	// PoolOf reads the labels of a Node or flavor.
	PoolOf(labels map[string]string) PoolSpec
	// SetByKarpenter reports whether a NodePool's Nodes can have one of the vendor's labels that the NodePool does not name.
	SetByKarpenter(label string) bool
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
	// Uncovered says why the gate cannot count such machines.
	Uncovered string
}

// Spot reports whether the machines are known to be that.
func (p PoolSpec) Spot() bool { return p.Capacity == v1alpha1.CapacitySpot }

// PoolOf reads the labels that all vendors have.
func PoolOf(labels map[string]string) PoolSpec {
	return PoolSpec{
		Machine:  cmp.Or(labels[corev1.LabelInstanceTypeStable], labels[corev1.LabelInstanceType]),
		Zone:     labels[corev1.LabelTopologyZone],
		Capacity: KarpenterCapacityTypes[labels[KarpenterCapacityType]],
		NodePool: labels[KarpenterNodePool], Karpenter: labels[KarpenterNodePool] != "" || labels[KarpenterCapacityType] != "",
	}
}
