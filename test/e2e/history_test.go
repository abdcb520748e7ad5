package e2e

import (
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// An edit starts a gate afresh, as a restart does.
func TestAnEditedGateAndCheckStartFromHistory(t *testing.T) {
	s := parallel(t)
	spec := func(name string) string {
		return `gates: [{name: ` + name + `, provider: NAME, ttl: 1s,
  promql: {query: 'max(temp{test="NAME"})', threshold: {below: 85, hysteresis: 7}}}]`
	}
	provider := providerManifest("{prometheus: {url: '" + s.backend.URL + "'}}")
	for _, c := range []struct {
		name  string
		from  float64
		state v1alpha1.GateState
	}{{"cooling", 91, v1alpha1.GateClosed}, {"warming", 60, v1alpha1.GateOpen}} {
		// Each value lasts for more than one step of the range query.
		for _, degrees := range []float64{c.from, 80} {
			s.heat(degrees)
			time.Sleep(2 * time.Second)
		}
		s.policy("NAME", spec(c.name))
		s.eventually(func() error {
			gate := s.gateIs(c.state, "80 at")
			return unless(gate.Name == c.name, "the status is of the gate %s", gate.Name)
		})
		if output, _ := s.check(provider + policyManifest("NAME", spec(c.name))); !strings.Contains(output, ": "+string(c.state)) {
			t.Errorf("%s: check says\n%s", c.name, output)
		}
	}
}

func TestNoJobStartsOnASampleFromBeforeAnOutage(t *testing.T) {
	s := parallel(t)
	own, err := bed.StartPrometheus(s.Context())
	s.must(err)
	s.Cleanup(own.Kill)
	series := s.named(`temp{test="NAME"}`)
	s.must(own.Set(s.Context(), series, 60))
	s.provider(own.URL)
	s.policy("NAME", thermostat("maxStale: 2s,"))
	s.queue(testbed.Queue{GPUs: 8})
	s.gateIs(v1alpha1.GateOpen)

	own.Stop()
	s.gateIs(v1alpha1.GateUnknown, "refused the connection")
	s.submit("train")
	own.RemoveUnseen(series)
	s.must(own.Start(s.Context()))
	s.await("train", s.held("no data since the backend's outage"))

	s.must(own.Set(s.Context(), series, 70))
	s.await("train", admitted)
}
