package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/story"
	"sluice.dev/sluice/internal/workload"
)

func (w *world) get(name string) *kueue.Workload { return w.sim.Get(name) }

func (w *world) update(name string, change func(*kueue.Workload)) *kueue.Workload {
	return w.sim.Update(name, change)
}

func (w *world) remove(name string) { w.sim.Delete(name) }

func (w *world) second() metav1.Time { return metav1.NewTime(w.now.Truncate(time.Second)) }

func (w *world) setTrue(wl *kueue.Workload, kind string) {
	meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kind, Status: metav1.ConditionTrue, LastTransitionTime: w.second()})
}

func (w *world) newWorkload(namespace, name string, pods int32, checks ...string) *kueue.Workload {
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(name), CreationTimestamp: w.second()},
		Spec:       kueue.WorkloadSpec{PodSets: []kueue.PodSet{{Name: "main", Count: pods}}},
	}
	for _, check := range checks {
		wl.Status.AdmissionChecks = append(wl.Status.AdmissionChecks, kueue.AdmissionCheckState{
			Name: kueue.AdmissionCheckReference(check), State: kueue.CheckStatePending, LastTransitionTime: w.second()})
	}
	return wl
}

// submit stores a Workload that is in no queue, with quota reserved.
func (w *world) submit(namespace, name string, pods int32, checks ...string) {
	wl := w.newWorkload(namespace, name, pods, checks...)
	w.reserve(wl)
	w.sim.Create(wl)
}

func (w *world) workloadOf(job story.Job) *kueue.Workload {
	wl := w.newWorkload(job.Team, job.Name, job.Pods)
	wl.Spec.QueueName = kueue.LocalQueueName(cmp.Or(job.Queue, story.Shared))
	wl.Spec.PodSets[0].Template.Spec.Containers = []corev1.Container{{Resources: job.Requests()}}
	if job.Least > 0 {
		wl.Spec.PodSets[0].MinCount = &job.Least
	}
	if job.Urgent {
		wl.Spec.PriorityClassRef, wl.Spec.Priority = kueue.NewWorkloadPriorityClassRef(story.Urgent), new(int32(story.UrgentPriority))
	}
	return wl
}

// enqueue stores a Workload of one GPU for each pod, which Kueue tried some seconds before Sluice sees it.
func (w *world) enqueue(namespace, name string, pods int32, class string) {
	wl := w.workloadOf(story.Job{Name: name, Team: namespace, Pods: pods, Urgent: class == story.Urgent})
	wl.CreationTimestamp.Time = wl.CreationTimestamp.Add(-3 * time.Second)
	w.sim.Create(wl)
	w.sim.Reconcile(name)
	w.sim.Schedule()
}

func (w *world) reserve(wl *kueue.Workload) {
	count := wl.Spec.PodSets[0].Count
	w.sim.Reserve(wl, &kueue.Admission{ClusterQueue: "unlimited", PodSetAssignments: []kueue.PodSetAssignment{{
		Name: "main", Count: &count, Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{gpu: "h100"},
		ResourceUsage: corev1.ResourceList{gpu: *resource.NewQuantity(int64(count), resource.DecimalSI)},
	}}})
}

func (w *world) unreserve(wl *kueue.Workload) { w.sim.Unreserve(wl, "Pending", "") }

func (w *world) evict(wl *kueue.Workload) { w.sim.Evict(wl, kueue.WorkloadEvictedByPreemption, "") }

func is(wl *kueue.Workload, kind string) bool {
	return meta.IsStatusConditionTrue(wl.Status.Conditions, kind)
}

func running(wl *kueue.Workload) bool {
	return is(wl, kueue.WorkloadAdmitted) && !is(wl, kueue.WorkloadFinished)
}

func parked(wl *kueue.Workload) bool {
	return wl.Status.Admission == nil && wl.Status.RequeueState != nil
}

// flavorOf is empty for a Workload without quota.
func flavorOf(wl *kueue.Workload) string {
	if wl.Status.Admission == nil || is(wl, kueue.WorkloadFinished) {
		return ""
	}
	return string(wl.Status.Admission.PodSetAssignments[0].Flavors[gpu])
}

func avoids(wl *kueue.Workload, flavor string) bool {
	_, exclusions := workload.SplitAffinity(0, wl.Spec.PodSets[0].Template.Spec.Affinity)
	return slices.Contains(exclusions, workload.Exclusion{Key: "gpu", Value: flavor})
}

func entryIn(wl *kueue.Workload, state kueue.CheckState) *kueue.AdmissionCheckState {
	if at := slices.IndexFunc(wl.Status.AdmissionChecks, func(c kueue.AdmissionCheckState) bool { return c.State == state }); at >= 0 {
		return &wl.Status.AdmissionChecks[at]
	}
	return nil
}

func (w *world) entry(name string) kueue.AdmissionCheckState {
	return w.get(name).Status.AdmissionChecks[0]
}

func (w *world) wantRunning(names ...string) {
	w.Helper()
	var have []string
	for _, wl := range w.sim.Workloads {
		if running(wl) {
			have = append(have, wl.Name)
		}
	}
	if fmt.Sprint(have) != fmt.Sprint(names) {
		w.Fatalf("%v run, want %v", have, names)
	}
}

func (w *world) wantMessage(name string, words ...string) {
	w.Helper()
	for _, word := range words {
		if entry := w.entry(name); !strings.Contains(entry.Message, word) {
			w.Fatalf("%s is %s with %q, want %q", name, entry.State, entry.Message, word)
		}
	}
}

func (w *world) wantCount(what string, is func(*kueue.Workload) bool, want int) {
	w.Helper()
	have := 0
	for _, wl := range w.sim.Workloads {
		if is(wl) {
			have++
		}
	}
	if have != want {
		w.Fatalf("%d are %s, want %d", have, what, want)
	}
}
