package e2e

import (
	"testing"

	"sluice.dev/sluice/test/internal/testbed"
)

// Before v0.19, Kueue queues the Pod again by itself.
func TestAHeldPodThatIsPreemptedStartsLater(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.class("NAME", 100)
	s.policy("NAME", thermostat("")+"backoff: {hold: Forever}")
	s.queue(testbed.Queue{GPUs: 1, Spec: "preemption: {withinClusterQueue: LowerPriority}"})
	s.submitPod("plain", map[string]string{}, nil)
	s.await("plain", s.held("temperature: 91"))
	s.submit("urgent", priority(s.name))
	s.await("urgent", s.held("temperature: 91"))
	s.heat(60)
	s.await("urgent", admitted)
	s.finishJob("urgent")
	s.eventually(s.ungated(1))
}
