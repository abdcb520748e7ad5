package engine_test

import (
	"fmt"
	"testing"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/policy"
)

func TestWhichOverrideWins(t *testing.T) {
	const (
		mine   = "job: {namespace: a, kind: Workload, name: train, uid: train}"
		closed = "{spec: {state: Closed}}, "
	)
	for name, c := range map[string]struct {
		overrides string
		runs      bool
	}{
		"an Open one that names no gate":       {"{spec: {state: Open}}", false},
		"one for every gate":                   {"{spec: {state: Open, gates: ['*']}}", true},
		"two that pass a gate each":            {"{spec: {state: Open}}, {spec: {state: Open, policy: check, gates: [team]}}", true},
		"one for another policy":               {"{spec: {state: Open, policy: other, gates: ['*']}}", false},
		"one that has run out":                 {"{spec: {state: Open, gates: ['*'], until: '2027-01-05T09:00:00Z'}}", false},
		"one that was ended":                   {"{metadata: {annotations: {sluice.dev/ended-by: ada}}, spec: {state: Open, gates: ['*']}}", false},
		"Closed beside Open":                   {closed + "{spec: {state: Open, gates: ['*']}}", false},
		"a pass beside Closed":                 {closed + "{spec: {state: Open, gates: ['*'], " + mine + "}}", true},
		"a pass for one gate of two":           {closed + "{spec: {state: Open, gates: [heat], " + mine + "}}", false},
		"a pass for an earlier job":            {"{spec: {state: Open, gates: ['*'], job: {namespace: a, name: train, uid: earlier}}}", false},
		"a pass for that UID, but not in here": {"{spec: {state: Open, gates: ['*'], job: {namespace: b, name: train, uid: train}}}", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := onePolicy(t, coolGate+", "+teamGate, "")
			w.overrides = gatetest.Parse[[]v1alpha1.GateOverride](t, "["+c.overrides+"]")
			w.configure()
			w.read(91)
			w.submit("a", "train", 5, "check")
			if w.settle(); running(w.get("train")) != c.runs {
				t.Errorf("it is %+v", w.entry("train"))
			}
			if used := w.engine.Round().Report()["check"].Gates[1].Value; c.runs && (used == nil || *used != 5) {
				t.Error("what was passed is not counted")
			}
		})
	}
}

func TestWhatWaitsIsSummedForEachGateThatHoldsIt(t *testing.T) {
	w := onePolicy(t, coolGate+", "+teamGate, "")
	w.read(91)
	w.submit("a", "small", 2, "check")
	w.submit("a", "large", 5, "check")
	w.settle()
	if have := fmt.Sprint(w.engine.Round().Report()["check"].ByGate); have != "map[heat:map[nvidia.com/gpu:7] team:map[nvidia.com/gpu:5]]" {
		t.Error(have)
	}
}

func TestAGatesMessageIsShownOnlyWhileItIsClosed(t *testing.T) {
	w := onePolicy(t, `{name: heat, message: "The room is too warm.", provider: p, promql: {query: heat, threshold: {below: 85}}}`, "")
	w.read(91)
	w.submit("a", "train", 1, "check")
	w.settle()
	w.wantMessage("train", "heat: The room is too warm. (91 at")
	w.readSeries(func(*policy.Gate) model.Vector { return nil })
	w.settle()
	w.wantMessage("train", "heat: unknown, as")
}
