package neighbours

import (
	"strings"
	"testing"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// kinds each have two pod sets, and three GPUs in all.
var kinds = map[string]string{
	"jobset": `{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, META, spec: {replicatedJobs: [
  {name: leader, template: {spec: {template: POD}}}, {name: workers, replicas: 2, template: {spec: {template: POD}}}]}}`,
	"pytorchjob": `{apiVersion: kubeflow.org/v1, kind: PyTorchJob, META, spec: {pytorchReplicaSpecs: {
  Master: {replicas: 1, template: POD}, Worker: {replicas: 2, template: POD}}}}`,
	"mpijob": `{apiVersion: kubeflow.org/v2beta1, kind: MPIJob, META, spec: {mpiReplicaSpecs: {
  Launcher: {replicas: 1, template: POD}, Worker: {replicas: 2, template: POD}}}}`,
	"rayjob": `{apiVersion: ray.io/v1, kind: RayJob, META, spec: {shutdownAfterJobFinishes: true, submissionMode: HTTPMode, rayClusterSpec: {
  headGroupSpec: {rayStartParams: {}, template: POD},
  workerGroupSpecs: [{groupName: workers, replicas: 2, minReplicas: 2, maxReplicas: 2, rayStartParams: {}, template: POD}]}}}`,
}

func (s *scenario) submitKind(kind, name string) {
	s.Helper()
	s.apply(strings.NewReplacer(
		"META", "metadata: {name: "+name+", namespace: NAME, labels: {"+testbed.QueueLabel+": NAME}}",
		"POD", "{spec: {restartPolicy: Never, containers: [{name: main, image: busybox, resources: {limits: {nvidia.com/gpu: 1}}}]}}",
	).Replace(kinds[kind]))
}

func TestEachKindOfJobBacksOffIsSteeredParkedAndWoken(t *testing.T) {
	t.Parallel()
	for kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			s := parallel(t)
			s.heat(hot, hot)
			s.policy("steer: true, backoff: {hold: 0s, initial: 1h}", heatGate, teamGate(6))
			s.queue(3, testbed.Queue{})
			s.submitKind(kind, "first")
			before := s.await("first", delayed)
			s.heat(hot, cool)
			if after := s.await("first", s.runsOn("a100")); after.UID != before.UID {
				t.Error("Kueue made its Workload anew")
			}
			s.wantTimes("first", 2, "given quota", reserved)
			s.awaitStartWithNoAffinity(kind, "first")

			// The queue is made full, or Kueue would give the next job quota before Sluice could park it.
			s.heat(cool, cool)
			s.submit("other", pods(3))
			s.await("other", s.runsOn("h100"))
			s.submitKind(kind, "second")
			s.await("second", s.says("NAME", kueue.CheckStateRetry, "needs 3 nvidia.com/gpu"))
			s.explains(kind+"/second", "Parked")
			s.finish("other")
			s.await("second", s.runsOn("h100"))
			s.wantTimes("second", 1, "given quota", reserved)
		})
	}
}

func (s *scenario) awaitStartWithNoAffinity(kind, name string) {
	s.Helper()
	s.eventually(func() error {
		spec, err := bed.Kubectl(s.Context(), "", "get", kind, name, "-n", s.name, "-o", "jsonpath={.spec}")
		s.must(err)
		if strings.Contains(spec, "affinity") {
			s.Fatalf("the job has our affinity: %s", spec)
		}
		return unless(strings.Contains(spec, s.named("NAME-a100")) && !strings.Contains(spec, `"suspend":true`), "it has not started: %s", spec)
	})
}
