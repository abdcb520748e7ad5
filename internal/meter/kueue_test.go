package meter_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// These do to a Workload what Kueue does. Its times are cut to the second.

func (s *site) stamp() metav1.Time { return metav1.NewTime(s.now.Truncate(time.Second)) }

func (s *site) set(wl *kueue.Workload, kind string, status metav1.ConditionStatus, reason string) {
	meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, LastTransitionTime: s.stamp()})
}

func gpus(count int32) corev1.ResourceList {
	return corev1.ResourceList{gpu: *resource.NewQuantity(int64(count), resource.DecimalSI)}
}

// submit makes a Workload that may run for 10 hours. It has a launcher with no GPU, and workers with one each.
func (s *site) submit(namespace, job string, workers int32) *kueue.Workload {
	name := fmt.Sprint(job, "-", workers)
	pod := corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: gpus(1)}}}}
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, UID: types.UID(name), CreationTimestamp: s.stamp(),
			OwnerReferences: []metav1.OwnerReference{{UID: types.UID(job), Controller: new(true)}},
		},
		Spec: kueue.WorkloadSpec{QueueName: "gpu", MaximumExecutionTimeSeconds: new(int32(36000)), PodSets: []kueue.PodSet{
			{Name: "launcher", Count: 1}, {Name: "workers", Count: workers, Template: corev1.PodTemplateSpec{Spec: pod}},
		}},
	}
	s.save(wl)
	return wl
}

func (s *site) reserve(wl *kueue.Workload) {
	workers := wl.Spec.PodSets[1].Count
	for _, reclaimed := range wl.Status.ReclaimablePods {
		workers -= reclaimed.Count
	}
	wl.Status.Admission = &kueue.Admission{ClusterQueue: "gpu", PodSetAssignments: []kueue.PodSetAssignment{
		{Name: "launcher", Count: new(int32(1))}, {Name: "workers", Count: &workers, ResourceUsage: gpus(workers)},
	}}
	s.set(wl, kueue.WorkloadQuotaReserved, metav1.ConditionTrue, "")
	if meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadEvicted) {
		s.set(wl, kueue.WorkloadEvicted, metav1.ConditionFalse, "")
	}
	s.save(wl)
}

func (s *site) viewOf(wl *kueue.Workload) *providers.Workload {
	digest := workload.DigestOf(wl.DeepCopy())
	view, _ := s.setting.Cluster.View(digest, digest.JudgedOn())
	return view
}

// grant records what the gates of the queue's checks claim, whatever their verdict.
func (s *site) grant(wl *kueue.Workload) {
	digest := workload.DigestOf(wl.DeepCopy())
	grant := &workload.Grant{Job: digest.Job}
	for _, name := range slices.Sorted(maps.Keys(s.setting.Checks)) {
		for _, gate := range s.setting.Checks[name].Gates {
			demand, _ := gate.DemandOf(nil, s.viewOf(wl))
			if s.setting.Queues.Lists(name) && len(demand.Claims) > 0 {
				grant.Claims = append(grant.Claims, ledger.Claim{Claim: demand.Claims[0], Gate: gate.ID})
			}
		}
	}
	decision := workload.Decision{
		Reason: workload.Granted, At: s.stamp().Time, ReservedAt: digest.ReservedAt, Admission: digest.Assignment, Grant: grant,
	}.Condition()
	meta.RemoveStatusCondition(&wl.Status.Conditions, decision.Type)
	wl.Status.Conditions = append(wl.Status.Conditions, decision)
	s.save(wl)
}

func (s *site) admit(wl *kueue.Workload) {
	s.set(wl, kueue.WorkloadAdmitted, metav1.ConditionTrue, "")
	s.save(wl)
}

func (s *site) run(job string, workers int32) *kueue.Workload {
	wl := s.submit("a", job, workers)
	s.reserve(wl)
	s.grant(wl)
	s.admit(wl)
	return wl
}

func (s *site) evict(wl *kueue.Workload) {
	ran := s.now.Sub(meta.FindStatusCondition(wl.Status.Conditions, kueue.WorkloadAdmitted).LastTransitionTime.Time)
	before := cmp.Or(wl.Status.AccumulatedPastExecutionTimeSeconds, new(int32))
	wl.Status.Admission, wl.Status.AccumulatedPastExecutionTimeSeconds = nil, new(*before+int32(ran.Seconds()))
	s.set(wl, kueue.WorkloadEvicted, metav1.ConditionTrue, "")
	s.set(wl, kueue.WorkloadQuotaReserved, metav1.ConditionFalse, "")
	s.set(wl, kueue.WorkloadAdmitted, metav1.ConditionFalse, "")
	s.save(wl)
}

func (s *site) finish(wl *kueue.Workload, reason string) {
	s.set(wl, kueue.WorkloadFinished, metav1.ConditionTrue, reason)
	s.save(wl)
}

// reclaim sets how many workers have ended in all.
func (s *site) reclaim(wl *kueue.Workload, workers int32) {
	wl.Status.ReclaimablePods = []kueue.ReclaimablePod{{Name: "workers", Count: workers}}
	wl.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kueue-reclaimable-pods", Time: new(s.stamp())}}
	s.save(wl)
}

// replace gives an elastic job's next slice its quota. The old one's pods run on.
func (s *site) replace(old *kueue.Workload, workers int32) *kueue.Workload {
	wl := s.submit(old.Namespace, string(old.OwnerReferences[0].UID), workers)
	wl.Annotations = map[string]string{"kueue.x-k8s.io/workload-slice-replacement-for": old.Namespace + "/" + old.Name}
	s.reserve(wl)
	s.finish(old, kueue.WorkloadSliceReplaced)
	return wl
}
