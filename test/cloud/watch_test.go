package cloud

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/fakecloud"
)

var nodeWatches = regexp.MustCompile(`apiserver_longrunning_requests\{[^}]*resource="nodes"[^}]*verb="WATCH"[^}]*\} (\d+)`)

// It is not parallel, and so runs while no other scenario has a cloud gate.
func TestNodesAreWatchedOnlyWhileACloudGateIsInUse(t *testing.T) {
	s := newScenario(t, aws)
	watches := func() int {
		metrics, err := bed.Kubectl(t.Context(), "", "get", "--raw", "/metrics")
		match := nodeWatches.FindStringSubmatch(metrics)
		if s.must(err); match == nil {
			t.Fatal("the API server does not count watches of Nodes")
		}
		count, _ := strconv.Atoi(match[1])
		return count
	}
	// Once a Job runs, the scheduler has its own watch too.
	s.allow(s.onDemand, 1)
	l := s.lane("", fakecloud.Instance{}, "", 0)
	l.submit("job", 1, 8)
	l.runs(1)
	before := watches()
	s.must(bed.Client.Delete(t.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
	s.eventually(func() error {
		if after := watches(); after != before-1 {
			return fmt.Errorf("there were %d watches of Nodes, and are %d", before, after)
		}
		return nil
	})
}
