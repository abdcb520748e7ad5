package simkueue

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Setup is what an administrator has given Kueue.
type Setup struct {
	Flavors       []kueue.ResourceFlavor
	ClusterQueues []kueue.ClusterQueue
	LocalQueues   []kueue.LocalQueue
}

// Configure replaces the setup. Every queued Workload is then tried again.
func (k *Kueue) Configure(setup Setup) {
	k.setup, k.localQueues = setup, map[types.NamespacedName]*kueue.LocalQueue{}
	for i := range setup.LocalQueues {
		local := &setup.LocalQueues[i]
		k.localQueues[types.NamespacedName{Namespace: local.Namespace, Name: local.Name}] = local
	}
	clear(k.inadmissible)
}

func (k *Kueue) clusterQueue(name kueue.ClusterQueueReference) *kueue.ClusterQueue {
	for i := range k.setup.ClusterQueues {
		if k.setup.ClusterQueues[i].Name == string(name) {
			return &k.setup.ClusterQueues[i]
		}
	}
	return nil
}

func (k *Kueue) localQueueOf(wl *kueue.Workload) *kueue.LocalQueue {
	return k.localQueues[types.NamespacedName{Namespace: wl.Namespace, Name: string(wl.Spec.QueueName)}]
}

// queueOf returns the ClusterQueue whose quota a Workload has or waits for, or nil.
func (k *Kueue) queueOf(wl *kueue.Workload) *kueue.ClusterQueue {
	if wl.Status.Admission != nil {
		return k.clusterQueue(wl.Status.Admission.ClusterQueue)
	}
	if local := k.localQueueOf(wl); local != nil {
		return k.clusterQueue(local.Spec.ClusterQueue)
	}
	return nil
}

// queueFault says why a Workload's queues give it no quota, if so.
func (k *Kueue) queueFault(wl *kueue.Workload) string {
	local, queue := k.localQueueOf(wl), k.queueOf(wl)
	switch {
	case local == nil:
		return "LocalQueue " + string(wl.Spec.QueueName) + " doesn't exist"
	case isStopped(local.Spec.StopPolicy):
		return "LocalQueue " + local.Name + " is inactive"
	case queue == nil || isStopped(queue.Spec.StopPolicy):
		return "ClusterQueue " + string(local.Spec.ClusterQueue) + " is inactive"
	default:
		return ""
	}
}

func isStopped(policy *kueue.StopPolicy) bool { return policy != nil && *policy != kueue.None }

func cohortOf(queue *kueue.ClusterQueue) string {
	if queue.Spec.CohortName == "" {
		return "alone/" + queue.Name
	}
	return string(queue.Spec.CohortName)
}

// checksOn names a queue's checks on an admission or, for nil, those that apply whatever the flavor.
func checksOn(queue *kueue.ClusterQueue, admission *kueue.Admission) (names []kueue.AdmissionCheckReference) {
	if queue.Spec.AdmissionChecksStrategy == nil {
		return nil
	}
	used := usageOf(admission)
	for _, rule := range queue.Spec.AdmissionChecksStrategy.AdmissionChecks {
		applies := len(rule.OnFlavors) == 0
		for of := range used {
			applies = applies || slices.Contains(rule.OnFlavors, of.flavor)
		}
		if applies {
			names = append(names, rule.Name)
		}
	}
	return names
}
