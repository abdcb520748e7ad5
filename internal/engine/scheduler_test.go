package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/workload"
)

var flavors = []string{"h100", "a100"}

// A scheduler is one ClusterQueue, which lets high priority preempt low.
type scheduler struct {
	gpus   map[string]int32
	checks []string
	// onPreempt, if set, is told of each victim.
	onPreempt func(preemptor, victim *kueue.Workload, flavor string)
}

// queue gives the world a queue with so many GPUs of each flavor. Without one, there is always quota.
func (w *world) queue(h100, a100 int32, checks ...string) {
	w.scheduler = cmp.Or(w.scheduler, &scheduler{})
	w.scheduler.gpus, w.scheduler.checks = map[string]int32{"h100": h100, "a100": a100}, checks
	w.engine.SetQueues(w.queues())
}

func (w *world) queues() workload.Queues {
	if w.scheduler == nil {
		return workload.Queues{}
	}
	queue := gatetest.Parse[kueue.ClusterQueue](w, fmt.Sprintf(`{metadata: {name: queue}, spec: {preemption: {withinClusterQueue: LowerPriority},
		admissionChecksStrategy: {admissionChecks: []}, resourceGroups: [{coveredResources: [%[1]s], flavors: [
		{name: h100, resources: [{name: %[1]s, nominalQuota: %[2]d}]}, {name: a100, resources: [{name: %[1]s, nominalQuota: %[3]d}]}]}]}}`,
		gpu, w.scheduler.gpus["h100"], w.scheduler.gpus["a100"]))
	for _, name := range w.scheduler.checks {
		rules := &queue.Spec.AdmissionChecksStrategy.AdmissionChecks
		*rules = append(*rules, kueue.AdmissionCheckStrategyRule{Name: kueue.AdmissionCheckReference(name)})
	}
	var local []kueue.LocalQueue
	for namespace := range w.cluster.Namespaces {
		local = append(local, kueue.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "queue"}, Spec: kueue.LocalQueueSpec{ClusterQueue: "queue"}})
	}
	return workload.NewQueues([]kueue.ClusterQueue{queue}, local, nil)
}

// enqueue stores a Workload of one GPU for each pod, which Kueue tried some seconds before Sluice sees it.
func (w *world) enqueue(namespace, name string, pods int32, class string) {
	wl := w.newWorkload(namespace, name, pods, w.scheduler.checks...)
	wl.CreationTimestamp.Time = wl.CreationTimestamp.Add(-3 * time.Second)
	wl.Spec.QueueName, wl.Spec.PriorityClassRef = "queue", kueue.NewWorkloadPriorityClassRef(class)
	wl.Spec.PodSets[0].Template.Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{gpu: resource.MustParse("1")}}}}
	w.stored = append(w.stored, w.stamp(wl))
	w.kueueStep(name)
}

func podsOf(wl *kueue.Workload) int32 { return wl.Spec.PodSets[0].Count }

func urgent(wl *kueue.Workload) bool {
	return wl.Spec.PriorityClassRef != nil && wl.Spec.PriorityClassRef.Name == "high"
}

// flavorOf is empty for a Workload without quota of the queue.
func flavorOf(wl *kueue.Workload) string {
	if wl.Status.Admission == nil || wl.Spec.QueueName == "" || is(wl, kueue.WorkloadFinished) {
		return ""
	}
	return string(wl.Status.Admission.PodSetAssignments[0].Flavors[gpu])
}

func avoids(wl *kueue.Workload, flavor string) bool {
	_, exclusions := workload.SplitAffinity(0, wl.Spec.PodSets[0].Template.Spec.Affinity)
	return slices.Contains(exclusions, workload.Exclusion{Key: "gpu", Value: flavor})
}

func parked(wl *kueue.Workload) bool {
	return wl.Status.Admission == nil && wl.Status.RequeueState != nil
}

func (w *world) free(flavor string) int32 {
	free := w.scheduler.gpus[flavor]
	for _, wl := range w.stored {
		if flavorOf(wl) == flavor {
			free -= podsOf(wl)
		}
	}
	return free
}

// schedule returns the write that reserves quota, if there is any. Otherwise it evicts what it may.
func (w *world) schedule(wl *kueue.Workload) func(*kueue.Workload) {
	if w.scheduler == nil || wl.Spec.QueueName == "" {
		return w.reserve
	}
	allowed := slices.DeleteFunc(slices.Clone(flavors), func(flavor string) bool { return avoids(wl, flavor) })
	for _, flavor := range allowed {
		if w.free(flavor) >= podsOf(wl) && (urgent(wl) || !w.urgentComesFirst(flavor)) {
			return func(wl *kueue.Workload) {
				w.reserve(wl)
				wl.Status.Admission.PodSetAssignments[0].Flavors[gpu] = kueue.ResourceFlavorReference(flavor)
				wl.Status.AdmissionChecks = slices.DeleteFunc(wl.Status.AdmissionChecks, func(entry kueue.AdmissionCheckState) bool {
					return !slices.Contains(w.scheduler.checks, string(entry.Name))
				})
			}
		}
	}
	for _, flavor := range allowed {
		if urgent(wl) && w.preempt(wl, flavor) {
			break
		}
	}
	return nil
}

// urgentComesFirst reports whether an urgent Workload is about to get quota of a flavor.
func (w *world) urgentComesFirst(flavor string) bool {
	free := w.free(flavor)
	for _, wl := range w.stored {
		if flavorOf(wl) == flavor && is(wl, kueue.WorkloadEvicted) {
			free += podsOf(wl)
		}
	}
	return slices.ContainsFunc(w.stored, func(wl *kueue.Workload) bool {
		active := wl.Spec.Active == nil || *wl.Spec.Active
		return urgent(wl) && wl.Spec.QueueName != "" && active && wl.Status.Admission == nil && !parked(wl) && !avoids(wl, flavor) && podsOf(wl) <= free
	})
}

func (w *world) preempt(wl *kueue.Workload, flavor string) bool {
	var victims []*kueue.Workload
	free := w.free(flavor)
	for _, other := range slices.Backward(w.stored) {
		if free < podsOf(wl) && flavorOf(other) == flavor && !urgent(other) {
			free, victims = free+podsOf(other), append(victims, other)
		}
	}
	for _, victim := range victims {
		if free < podsOf(wl) || is(victim, kueue.WorkloadEvicted) {
			continue
		}
		if w.scheduler.onPreempt != nil {
			w.scheduler.onPreempt(wl, victim, flavor)
		}
		w.update(victim.Name, func(victim *kueue.Workload) {
			w.evict(victim)
			meta.SetStatusCondition(&victim.Status.Conditions, metav1.Condition{Type: kueue.WorkloadPreempted, Status: metav1.ConditionTrue, Message: "(UID: " + wl.Name + ")"})
		})
	}
	return free >= podsOf(wl)
}
