package multikueue

import (
	"fmt"
	"strings"
	"testing"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

// kueueDeployment starts nothing here. It has the labels and the container's name that Kueue's chart and manifests give it.
const kueueDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kueue-controller-manager
  namespace: kueue-system
  labels: &labels {app.kubernetes.io/name: kueue, control-plane: controller-manager}
spec:
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec: {containers: [{name: manager, image: "registry.example.com:5000/kueue:%s"}]}
`

func TestStatusWarnsOfAReleaseThatIgnoresOtherChecks(t *testing.T) {
	s := parallel(t, east)
	s.thermostat(manager, "")
	s.queue(manager, testbed.Queue{GPUs: 1}, gated, dispatching)
	for tag, want := range map[string]bool{"v0.17.0": true, "v0.17.1": false, "main": false} {
		s.apply(manager, fmt.Sprintf(kueueDeployment, tag))
		status := s.command(manager, "status NAME")
		if strings.Contains(status, s.named("ClusterQueue NAME holds nothing: MultiKueue")) != want {
			t.Errorf("with %s: %s", tag, status)
		}
	}
}

// A check that comes after the offer is ignored by every release, as any check is by the old ones.
func TestAJobThatAWorkerStartsWhileItIsHeldIsReportedAndNotEvicted(t *testing.T) {
	s := parallel(t, east)
	s.heat("NAME", hot)
	s.thermostat(manager, "backoff: {hold: Forever}")
	s.queue(manager, testbed.Queue{GPUs: 2}, dispatching)
	s.queue(east, testbed.Queue{GPUs: 0})
	s.submit(s.newJob("train"))
	s.eventually(s.is(east, "train", queued))
	s.queue(manager, testbed.Queue{GPUs: 2}, gated, dispatching)
	s.eventually(s.is(manager, "train", s.held))
	s.queue(east, testbed.Queue{GPUs: 1})
	s.eventually(s.runs(east, "train"))
	s.eventually(s.statusSays("MultiKueue has started 1 of the jobs that Sluice holds, such as train in namespace NAME"))

	s.thermostat(manager, "backoff: {hold: 0s, initial: 10m}")
	s.submit(s.newJob("late"))
	s.eventually(s.is(manager, "late", backingOff))
	s.must(s.is(manager, "train", s.says(kueue.CheckStatePending))())
}
