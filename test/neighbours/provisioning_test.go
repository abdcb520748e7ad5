package neighbours

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

const provisioningCheck = "NAME-nodes"

func merge(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

// grantedBesideARequest gives the Job named train our Ready, while its ProvisioningRequest waits.
func (s *scenario) grantedBesideARequest(topology string) {
	s.Helper()
	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: ProvisioningRequestConfig, metadata: {name: NAME},
  spec: {provisioningClassName: best-effort-atomic-scale-up.autoscaling.x-k8s.io}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: ` + provisioningCheck + `}, spec: {
  controllerName: kueue.x-k8s.io/provisioning-request, parameters: {apiGroup: kueue.x-k8s.io, kind: ProvisioningRequestConfig, name: NAME}}}`)
	s.heat(cool, cool)
	s.topologyQueue(topology, topology, "", provisioningCheck)
	s.submit("train")
	s.await("train", s.says("NAME", kueue.CheckStateReady, ""))
}

func (s *scenario) request() (request *unstructured.Unstructured) {
	s.Helper()
	s.eventually(func() error {
		var all unstructured.UnstructuredList
		all.SetAPIVersion("autoscaling.x-k8s.io/v1")
		all.SetKind("ProvisioningRequestList")
		s.must(bed.Client.List(s.Context(), &all, client.InNamespace(s.name)))
		if len(all.Items) != 1 {
			return fmt.Errorf("there are %d ProvisioningRequests", len(all.Items))
		}
		request = &all.Items[0]
		return nil
	})
	return request
}

// provision does the autoscaler's part.
func (s *scenario) provision() {
	s.Helper()
	s.must(bed.Client.Status().Patch(s.Context(), s.request(), merge(`{"status": {"conditions": [
  {"type": "Provisioned", "status": "True", "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)))
}

// provisionedWithNoNode leaves train with all its checks Ready, and Kueue looking for a Node.
func (s *scenario) provisionedWithNoNode() {
	s.Helper()
	s.grantedBesideARequest(racks)
	s.provision()
	s.await("train", s.says(provisioningCheck, kueue.CheckStateReady, ""))
	s.remains("train", 1500*time.Millisecond, func(wl testbed.Version) error { return unless(admitted(wl) != nil, "is admitted") })
}

func TestAJobThatLosesItsReadyKeepsItsProvisioningRequestUntilThatIsAnswered(t *testing.T) {
	s := parallel(t)
	s.policy("backoff: {hold: 0s, initial: 1h}", heatGate)
	s.grantedBesideARequest(noTopology)
	before := s.request()
	s.heat(hot, hot)
	s.await("train", s.held)
	s.remains("train", 3*time.Second, s.held)
	if s.request().GetUID() != before.GetUID() {
		t.Error("its ProvisioningRequest was made anew")
	}
	s.provision()
	s.await("train", delayed)
}

func TestAJobThatWaitsForItsTopologyDoesNotStartOnceAGateHasClosed(t *testing.T) {
	s := parallel(t)
	s.policy("backoff: {hold: 1h, initial: 1h}", heatGate)
	s.provisionedWithNoNode()
	s.heat(hot, hot)
	s.await("train", delayed)
	s.node("h100", 1)
	// Kueue would have looked again by then. It doubles its pause each time, from a second on.
	s.remains("train", 8*time.Second, delayed)
	s.heat(cool, cool)
	s.await("train", reserved)
	s.provision()
	s.await("train", s.runsOn("h100"))
}

func TestAJobThatWaitsForItsTopologyKeepsItsRoom(t *testing.T) {
	s := parallel(t)
	const backoff = "backoff: {hold: 0s, initial: 1h}"
	s.policy(backoff, teamGate(2))
	s.provisionedWithNoNode()
	plain := testbed.Queue{Name: s.named("NAME-plain"), Namespaces: []string{s.name}, GPUs: 2, Checks: []string{s.name}}
	s.must(bed.CreateQueue(t.Context(), plain))
	inPlainQueue := func(job *batchv1.Job) { job.Labels[testbed.QueueLabel] = plain.Name }
	s.submit("second", inPlainQueue)
	s.await("second", admitted)
	s.submit("third", inPlainQueue)
	s.await("third", s.says("NAME", kueue.CheckStateRetry, "uses 2 of 2"))
	s.policy(backoff, teamGate(1))
	s.remains("train", 2*time.Second, reserved)
	s.node("h100", 1)
	s.await("train", s.runsOn("h100"))
}

func TestAJobThatWaitsForItsTopologyBacksOffOnceItIsLargerThanTheWholeLimit(t *testing.T) {
	s := parallel(t)
	s.policy("backoff: {initial: 1h}", teamGate(1))
	s.provisionedWithNoNode()
	s.policy("backoff: {initial: 1h}", teamGate(0))
	s.await("train", delayed)
}
