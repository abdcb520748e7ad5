package workload

import (
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Cluster is what Workloads refer to by name.
type Cluster struct {
	// Namespaces and Flavors give labels and node labels.
	Namespaces, Flavors map[string]map[string]string
	WorkloadClasses     map[string]int32
	PodClasses          map[string]int32
	DefaultPriority     int32
	// Tolerations are those that each flavor gives its pods.
	Tolerations map[string][]corev1.Toleration
	Taints      map[string][]corev1.Taint
	// HasTopology is set for the flavors on which Kueue places pods.
	HasTopology map[string]bool
}

// NewCluster indexes the objects.
func NewCluster(namespaces []corev1.Namespace, flavors []kueue.ResourceFlavor, workloadClasses []kueue.WorkloadPriorityClass, podClasses []schedulingv1.PriorityClass) Cluster {
	c := Cluster{
		Namespaces: map[string]map[string]string{}, Flavors: map[string]map[string]string{},
		WorkloadClasses: map[string]int32{}, PodClasses: map[string]int32{}, Tolerations: map[string][]corev1.Toleration{},
		Taints: map[string][]corev1.Taint{}, HasTopology: map[string]bool{},
	}
	for _, namespace := range namespaces {
		c.Namespaces[namespace.Name] = namespace.Labels
	}
	for _, flavor := range flavors {
		c.Flavors[flavor.Name], c.Tolerations[flavor.Name] = flavor.Spec.NodeLabels, flavor.Spec.Tolerations
		c.Taints[flavor.Name], c.HasTopology[flavor.Name] = flavor.Spec.NodeTaints, flavor.Spec.TopologyName != nil
	}
	for _, class := range workloadClasses {
		c.WorkloadClasses[class.Name] = class.Value
	}
	hasDefault := false
	for _, class := range podClasses {
		c.PodClasses[class.Name] = class.Value
		if class.GlobalDefault && (!hasDefault || class.Value < c.DefaultPriority) {
			c.DefaultPriority, hasDefault = class.Value, true
		}
	}
	return c
}

// Priority ignores spec.priority, which the submitter can type. A class that does not exist counts as none.
func (c Cluster) Priority(wl *Digest) (value int32, class string) {
	ref := wl.class
	if ref == nil {
		return c.DefaultPriority, ""
	}
	classes := c.PodClasses
	if ref.Kind == kueue.WorkloadPriorityClassKind {
		classes = c.WorkloadClasses
	}
	if value, exists := classes[ref.Name]; exists {
		return value, ref.Name
	}
	return c.DefaultPriority, ""
}

// KnowsPriority is false of a Workload whose priority class is gone.
func (c Cluster) KnowsPriority(wl *Digest) bool {
	_, class := c.Priority(wl)
	return wl.class == nil || class != ""
}
