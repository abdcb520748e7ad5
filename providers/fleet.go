package providers

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A Surveyor is a Gate that also judges by the cluster's Nodes and Pods. They are watched only while one is in use.
type Surveyor interface {
	// Survey is called once for each round of decisions, and the gate's other methods are then handed what it returns.
	// The fleet is nil until Nodes and Pods have been listed. In `sluice check` it is what the files have.
	Survey(reading Reading, fleet *Fleet) Reading
}

// A Fleet is the cluster's Nodes and the Pods on them, at one moment. It never changes: a change gives a new one.
type Fleet struct {
	Nodes     []*Node
	NodePools []*NodePool
}

// A NodePool is one of Karpenter's.
type NodePool struct {
	Name   string
	Weight int32
	// Requirements include the labels that it gives its Nodes.
	Requirements []corev1.NodeSelectorRequirement
	Taints       []corev1.Taint
	// MinValues is how many values of a label the types that could run a pod must have among them.
	MinValues    map[string]int
	Limits, Used Resources
	// Halted says why it launches nothing for a pod, if so. Its limit of `nodes` then leaves room for none.
	Halted string
}

// A Node is one machine of the cluster.
type Node struct {
	Name, ProviderID string
	Created          time.Time
	Labels           map[string]string
	Taints           []corev1.Taint
	// Usable is set if it is Ready, not cordoned and not being deleted.
	Usable bool
	// Requested is what its Pods take of Allocatable. Daemons is the part that any such Node would lose: to DaemonSets
	// and static Pods.
	Allocatable, Requested, Daemons Resources
	// Members has an entry for each of its Pods that belongs to a Workload and is not being deleted.
	Members []Member
}

// A Member says which pod set a Pod belongs to.
type Member struct {
	// Group is one of the Groups of its Workload.
	Namespace, Group, PodSet string
}

// Resources are amounts in thousandths, so that their sums are exact. Each Pod also takes one of `pods`.
type Resources map[corev1.ResourceName]float64

// A Pod is what decides where one pod of a set can run.
type Pod struct {
	Requests Resources
	// NodeSelector and NodeAffinity are the template's own. The flavors' labels are in the PodSet.
	NodeSelector map[string]string
	NodeAffinity *corev1.NodeSelector
	// Tolerations are the template's and the flavors'.
	Tolerations []corev1.Toleration
	// Solitary is set if host ports or anti-affinity may keep it from sharing a Node.
	Solitary bool
}
