// Package fleet cuts Nodes and Karpenter's NodePools down to what gates see of them.
package fleet

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
				Requirements []corev1.NodeSelectorRequirement `json:"requirements"`
				Taints       []corev1.Taint                   `json:"taints"`
			} `json:"spec"`
		} `json:"template"`
		Limits   corev1.ResourceList `json:"limits"`
		Weight   int32               `json:"weight"`
		Replicas *int64              `json:"replicas"`
	} `json:"spec"`
	Status struct {
		Resources corev1.ResourceList `json:"resources"`
	} `json:"status"`
}

// NodePoolsOf leaves out those that launch nothing for a pod: static ones, and those that are being deleted.
func NodePoolsOf(objects []NodePool) (pools []*providers.NodePool) {
	for i := range objects {
		o, template := &objects[i], &objects[i].Spec.Template
		if o.Spec.Replicas != nil || o.DeletionTimestamp != nil {
			continue
		}
		pool := &providers.NodePool{
			Name: o.Name, Weight: o.Spec.Weight, Requirements: slices.Clone(template.Spec.Requirements), Taints: template.Spec.Taints,
			Limits: providers.Resources{}, Used: workload.ResourcesOf(o.Status.Resources),
		}
		for _, key := range slices.Sorted(maps.Keys(template.Metadata.Labels)) {
			pool.Requirements = append(pool.Requirements, corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{template.Metadata.Labels[key]}})
		}
		// A limit of 0 is one too.
		for name := range o.Spec.Limits {
			pool.Limits[name] = workload.ResourcesOf(o.Spec.Limits)[name]
		}
		pools = append(pools, pool)
	}
	return pools
}
