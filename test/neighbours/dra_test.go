package neighbours

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

const deviceClass = "gpu.example.com"

// deviceQueue has four GPUs of each flavor, and the ResourceClaimTemplate that twoDevices names.
func (s *scenario) deviceQueue(spec string) {
	s.Helper()
	s.queue(4, testbed.Queue{CPUs: 100, Spec: spec})
	s.apply(`{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: two, namespace: NAME},
  spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: ` + deviceClass + `, allocationMode: ExactCount, count: 2}}]}}}}`)
}

// twoDevices asks for GPUs by a claim, so that only Kueue knows of them.
func twoDevices(job *batchv1.Job) {
	pod := &job.Spec.Template.Spec
	one := corev1.ResourceList{corev1.ResourceCPU: pod.Containers[0].Resources.Requests[testbed.GPU]}
	pod.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpus", ResourceClaimTemplateName: new("two")}}
	pod.Containers[0].Resources = corev1.ResourceRequirements{Requests: one, Claims: []corev1.ResourceClaim{{Name: "gpus"}}}
}

func TestADRAJobThatBacksOffIsWokenWithItsDevices(t *testing.T) {
	t.Parallel()
	for name, backoff := range map[string]string{"once": "initial: 1h", "again and again": "initial: 3s, max: 3s, park: false"} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			s.heat(hot, hot)
			s.policy("backoff: {hold: 0s, "+backoff+"}", heatGate)
			s.deviceQueue("")
			s.submit("train", twoDevices)
			s.await("train", delayed)
			// Time for Kueue to set it aside, or for a delay to run its course.
			time.Sleep(5 * time.Second)
			s.heat(cool, cool)
			s.await("train", s.runsOn("h100"))
			s.wantTimes("train", 0, "given quota without its devices", func(wl testbed.Version) error {
				return unless(reserved(wl) == nil && wl.Status.Admission.PodSetAssignments[0].Flavors[testbed.GPU] == "", "has them")
			})
		})
	}
}

func TestDRAJobsThatKueueHasNotTriedAreParkedByTheDevicesOfOneLikeThem(t *testing.T) {
	s := parallel(t)
	s.policy("backoff: {initial: 1h}", teamGate(8))
	s.deviceQueue("queueingStrategy: StrictFIFO")
	for _, job := range []string{"first", "second"} {
		s.submit(job, twoDevices, pods(2))
		s.await(job, admitted)
	}
	waiting := []string{"sweep-1", "sweep-2", "sweep-3"}
	for _, job := range waiting {
		s.submit(job, twoDevices, pods(2))
	}
	for _, job := range waiting {
		s.await(job, s.says("NAME", kueue.CheckStateRetry, "needs 4 nvidia.com/gpu"))
		s.wantTimes(job, 0, "given quota", reserved)
	}
	s.finish("first")
	s.await("sweep-1", s.runsOn("h100"))
	s.remains("sweep-2", time.Second, delayed)
}

func TestADRAJobIsNotParkedForSeemingToHaveNoGPU(t *testing.T) {
	s := parallel(t)
	s.heat(cool, cool)
	s.policy("backoff: {initial: 1h}", heatGate)
	s.deviceQueue("queueingStrategy: StrictFIFO")
	for _, job := range []string{"first", "second"} {
		s.submit(job, pods(4))
		s.await(job, admitted)
	}
	s.submit("head")
	s.await("head", refused("insufficient unused quota"))
	// Kueue's order goes by whole seconds.
	time.Sleep(time.Second)
	s.submit("untried", twoDevices)
	time.Sleep(5 * time.Second)
	s.wantTimes("untried", 0, "parked", delayed)
	s.finish("first")
	s.await("untried", s.runsOn("h100"))
}
