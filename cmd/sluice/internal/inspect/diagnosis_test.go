package inspect

import (
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"
)

func TestDiagnosisOfWhatIsRareOrBrief(t *testing.T) {
	const (
		record   = `metadata: {annotations: {sluice.dev/backoff: '{"version": 1, "attempts": 2, "heldSince": "2027-01-05T08:00:00Z", "requeueAt": "2027-01-05T09:05:00Z", "checks": ["ours"]}'}}` + "\n"
		decision = `conditions: [{type: sluice.dev/Decision, status: 'False', reason: BackingOff, message: '{"version": 1, "attempts": 1,
  "requeueAt": "2027-01-05T09:05:00Z", "checks": [{"name": "ours", "policy": "p", "next": "Backing off"}],
  "holds": [{"policy": "p", "gate": "seats", "text": "One sentence. And another"}]}'}]`
		paused = `{type: sluice.dev/Decision, status: 'False', reason: Paused, message: '{"version": 1, "requeueAt": "2027-01-05T09:05:00Z",
  "pause": {"at": "2027-01-05T08:59:00Z", "policy": "p", "gate": "power", "text": "over by 700"},
  "holds": [{"policy": "p", "gate": "heat", "text": "too hot"}]}'}`
		delay = `requeueState: {requeueAt: "2027-01-05T09:05:00Z"}`
	)
	for _, c := range []struct{ name, workload, state, heldBy, words string }{
		{"our backoff, with the check's entry gone", "status: {" + delay + ", " + decision + "}", stateBackingOff, bySluice,
			"Check ours: seats: One sentence. And another. It has given its quota back, and queues again as soon as"},
		{"a backoff that only the annotation tells of", record + "status: {" + delay + ", admissionChecks: [{name: ours, state: Pending, retryCount: 2}]}",
			stateBackingOff, bySluice, "A gate held it"},
		{"an annotation that the status does not bear out", record + "status: {" + delay + "}", stateBackingOff, byKueue, "Kueue has put off"},
		{"Kueue's own backoff", "status: {" + delay + ", conditions: [{type: Evicted, status: 'True', reason: PodsReadyTimeout, message: too slow}]}", stateBackingOff, byKueue, "too slow"},
		{"preempted while running", "status: {conditions: [{type: Admitted, status: 'True'}, {type: Evicted, status: 'True', message: preempted}]}", stateEvicted, byKueue, "preempted"},
		{"paused, while its pods stop", "status: {conditions: [{type: Admitted, status: 'True'}, {type: Evicted, status: 'True'}, " + paused + "]}",
			statePaused, bySluice, "Gate power of policy p paused it at 2027-01-05T08:59:00Z: over by 700. Its pods are stopping"},
		{"paused, and held by another gate", "status: {" + delay + ", conditions: [" + paused + "]}", statePaused, bySluice, "It waits for heat: too hot."},
		{"paused, and woken", "status: {conditions: [" + paused + "]}", stateQueued, byKueue, "Gate power of policy p paused it"},
		{"paused, and started in a bypass", "status: {conditions: [{type: Admitted, status: 'True'}, " + paused + "]}", stateRunning, "", "admitted"},
		{"deactivated by hand", "spec: {active: false}", stateDeactivated, "", "spec.active"},
		{"a Retry left without quota", "status: {admissionChecks: [{name: other, state: Retry}]}", stateHeld, byCheck, "no quota until"},
		{"every check Ready", "status: {conditions: [{type: QuotaReserved, status: 'True'}], admissionChecks: [{name: other, state: Ready}]}", stateStarting, byKueue, "about to admit"},
	} {
		var wl kueue.Workload
		if err := yaml.UnmarshalStrict([]byte(c.workload), &wl); err != nil {
			t.Fatal(err)
		}
		e := newEvidence(&wl, nil, time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC))
		if d := e.diagnose(); d.State != c.state || d.HeldBy != c.heldBy || !strings.Contains(strings.Join(append(d.Why, d.Next), " "), c.words) {
			t.Errorf("%s: have %+v", c.name, d)
		}
	}
}
