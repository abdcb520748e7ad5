package e2e

import (
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func reserve(wl *kueue.Workload, admission *kueue.Admission) {
	status := metav1.ConditionFalse
	if wl.Status.Admission = admission; admission != nil {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&wl.Status.Conditions, metav1.Condition{Type: kueue.WorkloadQuotaReserved, Status: status, Reason: "Test"})
}

func TestAMalformedOrEditedAdmissionIsRefusedByKueueOrHeldBySluice(t *testing.T) {
	s := parallel(t)
	s.heat(60)
	s.otherCheck()
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s}")
	// With no quota, only this test reserves.
	s.queue(testbed.Queue{GPUs: 0, Checks: []string{"NAME", "NAME-other"}})
	submit := func(job string) {
		// From v0.18, Kueue tries only one Workload of each shape.
		s.submit(job, func(made *batchv1.Job) {
			made.Spec.Template.Spec.NodeSelector = map[string]string{"example.com/shape": job}
		})
		s.await(job, func(wl testbed.Version) error {
			return unless(len(wl.Status.AdmissionChecks) == 2 && len(wl.Status.Conditions) > 0, "has not been tried by Kueue")
		})
	}
	admission := func(spoil func(*kueue.Admission, *kueue.PodSetAssignment)) *kueue.Admission {
		a := &kueue.Admission{ClusterQueue: kueue.ClusterQueueReference(s.name), PodSetAssignments: []kueue.PodSetAssignment{{
			Name: "main", Count: new(int32(1)), ResourceUsage: corev1.ResourceList{testbed.GPU: resource.MustParse("1")},
			Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{testbed.GPU: kueue.ResourceFlavorReference(s.name)},
		}}}
		spoil(a, &a.PodSetAssignments[0])
		return a
	}
	// Kueue drops the checks of a Workload that has none of its queue's flavors, so missing-flavor keeps one.
	for job, rule := range map[string]struct {
		spoil             func(*kueue.Admission, *kueue.PodSetAssignment)
		refusal, heldWith string
	}{
		"bad-queue-name": {spoil: func(a *kueue.Admission, _ *kueue.PodSetAssignment) { a.ClusterQueue = "Not A Name" }, refusal: "clusterQueue"},
		"no-assignment":  {spoil: func(a *kueue.Admission, _ *kueue.PodSetAssignment) { a.PodSetAssignments = a.PodSetAssignments[:0] }, refusal: "same number of podSets"},
		"two-assignments": {spoil: func(a *kueue.Admission, set *kueue.PodSetAssignment) {
			a.PodSetAssignments = append(a.PodSetAssignments, *set)
		}, refusal: "Duplicate"},
		"unknown-pod-set": {spoil: func(_ *kueue.Admission, set *kueue.PodSetAssignment) { set.Name = "other" }, refusal: "Not found"},
		"bad-flavor-name": {spoil: func(_ *kueue.Admission, set *kueue.PodSetAssignment) { set.Flavors[testbed.GPU] = "Not A Name" }, refusal: "flavors"},
		"missing-flavor":  {spoil: func(_ *kueue.Admission, set *kueue.PodSetAssignment) { set.Flavors["cpu"] = "absent" }, heldWith: `names ResourceFlavor "absent", which does not exist`},
		"negative-usage": {spoil: func(_ *kueue.Admission, set *kueue.PodSetAssignment) {
			set.ResourceUsage[testbed.GPU] = resource.MustParse("-1")
		}, heldWith: "usage of nvidia.com/gpu that is negative"},
	} {
		submit(job)
		err := s.editWorkload(job, func(wl *kueue.Workload) { reserve(wl, admission(rule.spoil)) })
		if rule.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), rule.refusal) {
				t.Errorf("%s: want a refusal with %q, have %v", job, rule.refusal, err)
			}
			continue
		}
		s.must(err)
		s.await(job, s.held("admission: ", rule.heldWith))
		s.remains(job, time.Second, s.held("admission: "))
		s.must(s.editWorkload(job, func(wl *kueue.Workload) { reserve(wl, nil) }))
	}

	submit("sound")
	s.must(s.editWorkload("sound", func(wl *kueue.Workload) { reserve(wl, admission(func(*kueue.Admission, *kueue.PodSetAssignment) {})) }))
	s.await("sound", s.says("NAME", kueue.CheckStateReady))
	if err := s.editWorkload("sound", func(wl *kueue.Workload) {
		wl.Status.Admission.PodSetAssignments[0].ResourceUsage[testbed.GPU] = resource.MustParse("8")
	}); err == nil || !strings.Contains(err.Error(), "immutable") {
		t.Errorf("an edit of the admission gave %v", err)
	}
	s.must(s.editWorkload("sound", func(wl *kueue.Workload) { reserve(wl, nil) }))
	s.await("sound", func(wl testbed.Version) error {
		return unless(wl.Status.Admission == nil && wl.Check(s.name).State == kueue.CheckStatePending, "keeps its verdict")
	})
}
