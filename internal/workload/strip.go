package workload

import (
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// Strip drops, in place, what no decision reads. Conditions and check entries stay whole, as patches send them back.
func Strip(wl *kueue.Workload) {
	wl.ManagedFields, wl.Finalizers = nil, nil
	delete(wl.Annotations, corev1.LastAppliedConfigAnnotation)
	wl.Status.ResourceRequests, wl.Status.SchedulingStats = nil, nil
	for i := range wl.Spec.PodSets {
		set := &wl.Spec.PodSets[i]
		set.Template.Spec, set.TopologyRequest = placement(&set.Template.Spec), nil
	}
	if admission := wl.Status.Admission; admission != nil {
		for i := range admission.PodSetAssignments {
			set := &admission.PodSetAssignments[i]
			set.TopologyAssignment, set.Flavors, set.ResourceUsage = nil, shared(set.Flavors), shared(set.ResourceUsage)
		}
	}
}
