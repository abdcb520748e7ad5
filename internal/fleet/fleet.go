// Package fleet cuts Nodes and Karpenter's NodePools down to what gates see of them.
package fleet

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// NodeOf gives a Node with no Pods.
func NodeOf(o *corev1.Node) providers.Node {
	ready := slices.ContainsFunc(o.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
	return providers.Node{
		Name: o.Name, ProviderID: o.Spec.ProviderID, Created: o.CreationTimestamp.Time, Labels: o.Labels, Taints: o.Spec.Taints,
		Usable: ready && !o.Spec.Unschedulable && o.DeletionTimestamp == nil, Allocatable: workload.ResourcesOf(o.Status.Allocatable),
	}
}

// A NodePool has the fields of Karpenter's that matter here, so that its API need not be imported.
type NodePool struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Template struct {
			Metadata metav1.ObjectMeta `json:"metadata"`
			Spec     struct {
				Requirements []requirement  `json:"requirements"`
				Taints       []corev1.Taint `json:"taints"`
				NodeClassRef nodeClassRef   `json:"nodeClassRef"`
			} `json:"spec"`
		} `json:"template"`
		Limits   corev1.ResourceList `json:"limits"`
		Weight   int32               `json:"weight"`
		Replicas *int64              `json:"replicas"`
	} `json:"spec"`
	Status struct {
		Resources  corev1.ResourceList `json:"resources"`
		Conditions []metav1.Condition  `json:"conditions"`
	} `json:"status"`
}

type requirement struct {
	corev1.NodeSelectorRequirement `json:",inline"`
	MinValues                      int `json:"minValues"`
}

type nodeClassRef struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

// NodeCount is the limit of a NodePool that is no resource.
const NodeCount corev1.ResourceName = "nodes"

// NodePoolsOf keeps those that launch nothing, whose Nodes would else be taken for a group that can grow.
func NodePoolsOf(objects []NodePool) (pools []*providers.NodePool) {
	for i := range objects {
		pools = append(pools, objects[i].digest())
	}
	return pools
}

func (o *NodePool) digest() *providers.NodePool {
	pool := &providers.NodePool{
		Name: o.Name, Weight: o.Spec.Weight, Taints: o.Spec.Template.Spec.Taints, Halted: o.whyHalted(),
		MinValues: map[string]int{}, Limits: providers.Resources{}, Used: providers.Resources{},
	}
	for _, r := range o.Spec.Template.Spec.Requirements {
		pool.Requirements = append(pool.Requirements, r.NodeSelectorRequirement)
		if r.MinValues > 1 {
			pool.MinValues[r.Key] = r.MinValues
		}
	}
	labels := o.nodeLabels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		fixed := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{labels[key]}}
		pool.Requirements = append(pool.Requirements, fixed)
	}
	maps.Copy(pool.Used, workload.ResourcesOf(o.Status.Resources))
	// A limit of 0 is one too.
	for name := range o.Spec.Limits {
		pool.Limits[name] = workload.ResourcesOf(o.Spec.Limits)[name]
	}
	if pool.Halted != "" {
		size := float64(ptr.Deref(o.Spec.Replicas, 0)) * 1000
		pool.Limits[NodeCount], pool.Used[NodeCount] = size, size
	}
	return pool
}

func (o *NodePool) nodeLabels() map[string]string {
	labels := map[string]string{"karpenter.sh/nodepool": o.Name}
	maps.Copy(labels, o.Spec.Template.Metadata.Labels)
	if class := o.Spec.Template.Spec.NodeClassRef; class.Group != "" {
		labels[class.Group+"/"+strings.ToLower(class.Kind)] = class.Name
	}
	return labels
}

func (o *NodePool) whyHalted() string {
	// A file that was never applied has no status to go by.
	applied := !o.CreationTimestamp.IsZero() || len(o.Status.Conditions) > 0
	switch {
	case o.DeletionTimestamp != nil:
		return "is being deleted"
	case o.Spec.Replicas != nil:
		return "is static"
	case applied && !meta.IsStatusConditionTrue(o.Status.Conditions, "Ready"):
		return "is not Ready"
	default:
		return ""
	}
}
