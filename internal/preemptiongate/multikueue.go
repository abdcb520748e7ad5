package preemptiongate

import (
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// IsMultiKueues reports whether a ClusterQueue sends its Workloads to other clusters. They must not have the gate: a
// manager copies it to the workers, and Kueue v0.17 then deletes each copy as out of date.
func IsMultiKueues(queue *kueue.ClusterQueue, checks []kueue.AdmissionCheck) bool {
	if queue.Spec.AdmissionChecksStrategy == nil {
		return false
	}
	return slices.ContainsFunc(queue.Spec.AdmissionChecksStrategy.AdmissionChecks, func(rule kueue.AdmissionCheckStrategyRule) bool {
		return slices.ContainsFunc(checks, func(check kueue.AdmissionCheck) bool {
			return check.Name == string(rule.Name) && check.Spec.ControllerName == kueue.MultiKueueControllerName
		})
	})
}

// MultiKueueLocalQueues gives namespace/name of those that lead to such a ClusterQueue, in order.
func MultiKueueLocalQueues(locals []kueue.LocalQueue, queues []kueue.ClusterQueue, checks []kueue.AdmissionCheck) (names []string) {
	dispatches := map[string]bool{}
	for i := range queues {
		dispatches[queues[i].Name] = IsMultiKueues(&queues[i], checks)
	}
	for _, local := range locals {
		if dispatches[string(local.Spec.ClusterQueue)] {
			names = append(names, local.Namespace+"/"+local.Name)
		}
	}
	slices.Sort(names)
	return names
}
