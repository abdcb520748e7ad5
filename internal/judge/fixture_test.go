package judge_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/tenantquota"
)

var now = time.Date(2027, 1, 8, 12, 0, 0, 0, time.UTC)

// A signal stands in for the http gate. Its reading is its state, and it crashes on any other.
type signal struct{}

func (signal) Key() string                                     { return "signal" }
func (signal) Read(context.Context) (providers.Reading, error) { return nil, nil }

func (signal) Judge(reading providers.Reading, _ *providers.Workload, _ providers.Ledger) providers.Verdict {
	return providers.Verdict{State: reading.(providers.State)}
}

// snapshots are by the path of a signal.
var snapshots = map[string]readings.Snapshot{
	"open":    {Reading: providers.Open, Expires: now.Add(time.Minute)},
	"closed":  {Reading: providers.Closed, Expires: now.Add(time.Minute)},
	"crashes": {Reading: "no state", Expires: now.Add(time.Minute)},
	"new":     {Since: now},
	"blip":    {Reading: providers.Open, Err: &providers.ReadError{Summary: "down"}, Failures: 1, FailingSince: now.Add(-time.Hour)},
	"failing": {Reading: providers.Open, Err: &providers.ReadError{Summary: "down"}, Failures: 2, FailingSince: now.Add(-time.Second)},
	"down":    {Reading: providers.Open, Err: &providers.ReadError{Summary: "down"}, Failures: 9, FailingSince: now.Add(-time.Hour)},
}

func signalGate(name, path string, more ...string) string {
	return fmt.Sprintf("{name: %s, http: {path: %s}, %s}", name, path, strings.Join(more, ", "))
}

// team lets a namespace have four GPUs.
const team = "{name: team, tenantQuota: {limits: {nvidia.com/gpu: 4}}}"

func gates(list ...string) string { return "gates: [" + strings.Join(list, ", ") + "], " }

// A fixture is one round of one policy.
type fixture struct {
	*judge.Round
	policy *policy.Policy
}

// newFixture takes the fields of the policy's spec, and of each GateOverride's.
func newFixture(t *testing.T, spec string, overrides ...string) fixture {
	compiler := policy.Compiler{Covered: []string{"nvidia.com/gpu"}, Registry: providers.Registry{Builtin: []providers.Type{
		tenantquota.Type(),
		{
			Name:     "http",
			New:      func(providers.Config) (providers.Gate, error) { return signal{}, nil },
			Waivable: func(v1alpha1.Gate) bool { return true },
		},
	}}}
	objects := gatetest.Parse[[]v1alpha1.GatePolicy](t, "[{metadata: {name: p}, spec: {"+spec+"}}]")
	set := compiler.Compile(objects, nil, policy.Set{})
	for _, override := range overrides {
		set.AddOverrides(gatetest.Parse[[]v1alpha1.GateOverride](t, "[{spec: {"+override+"}}]"), now)
	}
	snapshotOf := func(gate *policy.Gate) readings.Snapshot {
		for _, spec := range objects[0].Spec.Gates {
			if spec.Name == gate.Name && spec.HTTP != nil {
				return snapshots[spec.HTTP.Path]
			}
		}
		return readings.Snapshot{}
	}
	return fixture{judge.Alone(set.Policies["p"], snapshotOf, meter.NewBook(), now), set.Policies["p"]}
}

// job has the UID u, the namespace a, a run time of an hour, and pods of one GPU each.
func (f fixture) job(t *testing.T, pods int32) judge.Subject {
	wl := gatetest.Parse[kueue.Workload](t, fmt.Sprintf(`{metadata: {namespace: a, uid: u}, spec: {maximumExecutionTimeSeconds: 3600,
		podSets: [{count: %d, template: {spec: {containers: [{resources: {requests: {nvidia.com/gpu: 1}}}]}}}]}}`, pods))
	return judge.Subject{View: gatetest.Workload("a", pods), Object: workload.DigestOf(&wl), Policies: []*policy.Policy{f.policy}}
}

// effectsOf gives each finding's effect, and after a slash its cause if that is not the gate.
func effectsOf(findings judge.Findings) string {
	var effects []string
	for _, f := range findings {
		effects = append(effects, strings.TrimSuffix(string(f.Effect)+"/"+string(f.Cause), "/"))
	}
	return strings.Join(effects, " ")
}
