package inspect

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/preemptiongate"
)

func parsed[T any](t *testing.T, text string) (object T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestWhatAQueueLacksToBeProtected(t *testing.T) {
	const (
		plain   = "spec: {queueName: q}\n"
		gated   = "spec: {queueName: q, preemptionGates: [{name: sluice.dev/gates}]}\n"
		heeded  = gated + "status: {preemptionGates: [{name: sluice.dev/gates, position: Closed}]}"
		ignored = gated + "status: {conditions: [{type: QuotaReserved, status: 'False'}]}"
		copied  = plain + "metadata: {labels: {kueue.x-k8s.io/multikueue-origin: manager}}"
	)
	now := time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)
	on := protection{Switch: preemptiongate.Switch{Installed: true, MultiKueue: new(""), ChangedAt: now.Add(-time.Hour)}}
	manager := on
	manager.checks = parsed[[]kueue.AdmissionCheck](t, "[{metadata: {name: c}, spec: {controllerName: kueue.x-k8s.io/multikueue}}]")
	type byAge = map[time.Duration]string
	for _, c := range []struct {
		name      string
		given     protection
		workloads byAge
		words     string
	}{
		{"nothing", on, byAge{time.Minute: heeded}, ""},
		{"the value", protection{}, nil, "preemptionGate.enabled is off"},
		{"the API", protection{noAPI: true}, nil, "does not serve MutatingAdmissionPolicy"},
		{"the end of a bypass", protection{Switch: preemptiongate.Switch{Installed: true, Bypassed: true}}, nil, "--undo"},
		{"the controller's first run", protection{Switch: preemptiongate.Switch{Installed: true}}, nil, "until the controller has run"},
		{"Kueue's feature", on, byAge{time.Minute: ignored, 2 * time.Minute: heeded}, "MultiKueueOrchestratedPreemption"},
		{"nothing, if Kueue has only just seen the Workload", on, byAge{time.Second: ignored}, ""},
		{"nothing, if Kueue has not seen it", on, byAge{time.Minute: gated}, ""},
		{"a namespace", on, byAge{time.Minute: plain, 2 * time.Minute: heeded}, "in namespace team got no preemption gate"},
		{"nothing, once new Workloads get the gate", on, byAge{time.Minute: heeded, 2 * time.Minute: plain}, ""},
		{"nothing, if the Workload is older than the gate", on, byAge{2 * time.Hour: plain}, ""},
		{"it is a worker's", on, byAge{time.Minute: copied}, "MultiKueue's Workloads"},
		{"it is a manager's", manager, nil, "MultiKueue's Workloads"},
	} {
		p := c.given
		p.locals = parsed[[]kueue.LocalQueue](t, "[{metadata: {name: q, namespace: team}, spec: {clusterQueue: shared}}]")
		for age, text := range c.workloads {
			wl := parsed[kueue.Workload](t, text)
			wl.Namespace, wl.CreationTimestamp = "team", metav1.NewTime(now.Add(-age))
			p.newest.see(&wl, now)
		}
		queue := parsed[kueue.ClusterQueue](t, "{metadata: {name: shared}, spec: {admissionChecksStrategy: {admissionChecks: [{name: c}]}}}")
		if gap := p.gapOf(&queue); !strings.Contains(gap, c.words) || (gap == "") != (c.words == "") {
			t.Errorf("%s: have %q, want %q", c.name, gap, c.words)
		}
	}
}

func TestWhichQueuesCanPreempt(t *testing.T) {
	for spec, want := range map[string]bool{
		"{}": false,
		"{cohortName: c, preemption: {withinClusterQueue: Never, reclaimWithinCohort: Never}}": false,
		"{preemption: {withinClusterQueue: LowerPriority}}":                                    true,
		"{preemption: {reclaimWithinCohort: Any}}":                                             false,
		"{cohortName: c, preemption: {reclaimWithinCohort: Any}}":                              true,
	} {
		if queue := parsed[kueue.ClusterQueue](t, "spec: "+spec); canPreempt(&queue) != want {
			t.Errorf("%s: want %t", spec, want)
		}
	}
}
