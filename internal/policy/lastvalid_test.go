package policy_test

import (
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/policy"
)

func TestAnInvalidPolicyGoesOnAsItsLastValidVersion(t *testing.T) {
	version := func(generation int64, gate string) *v1alpha1.ValidVersion {
		return &v1alpha1.ValidVersion{UID: "u", Generation: generation, Spec: policyWith(t, gates(gate)).Spec}
	}
	anothers := version(2, heat)
	anothers.UID = "another"
	lostProvider := strings.Replace(heat, "metrics", "gone", 1)
	for name, c := range map[string]struct {
		spec               string
		stored, remembered *v1alpha1.ValidVersion
		// inForce is empty if the policy cannot be applied. lastValid is a generation, or 0 for none.
		inForce   string
		lastValid int64
	}{
		"a valid spec replaces it":              {gates(team), version(2, heat), nil, "team", 9},
		"it is read from the status":            {gates(team, typo), version(2, heat), nil, "heat", 2},
		"it need not have reached the status":   {gates(typo), nil, version(2, heat), "heat", 2},
		"memory may be newer than the status":   {gates(typo), version(2, heat), version(3, freeze), "freeze", 3},
		"the status may be newer than memory":   {gates(typo), version(3, heat), version(2, freeze), "heat", 3},
		"it stands in for a provider to come":   {gates(lostProvider), version(2, team), nil, "team", 2},
		"it stands in for what does not decode": {"", version(2, heat), nil, "heat", 2},
		"a new policy has none":                 {gates(typo), nil, nil, "", 0},
		"a copied status is of no use":          {gates(typo), anothers, nil, "", 0},
		"nor is a deleted policy of that name":  {gates(typo), nil, anothers, "", 0},
		"it is kept while its provider is gone": {gates(typo), version(2, lostProvider), nil, "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			object := policyWith(t, c.spec)
			object.Generation, object.Status.LastValid = 9, c.stored
			previous := policy.Set{Policies: map[string]*policy.Policy{"p": {LastValid: c.remembered}}}
			p := compileSet(t, newCompiler(), object, twoProviders, previous).Policies["p"]
			if namesOf(p.Gates) != c.inForce || (p.Fault() != "") != (c.inForce == "") {
				t.Errorf("the gates are %q, and the fault %q", namesOf(p.Gates), p.Fault())
			}
			var last v1alpha1.ValidVersion
			if p.LastValid != nil {
				last = *p.LastValid
			}
			fallsBack := c.inForce != "" && c.lastValid != object.Generation
			if last.Generation != c.lastValid || last.InForce != fallsBack || p.FallsBack() != fallsBack {
				t.Errorf("the last valid version is %+v, and refused are %v", last, p.Refused)
			}
		})
	}
}

func TestOfAnInvalidSpecOnlyItsModeAndAClosedOverrideApply(t *testing.T) {
	const open, closed = "override: {state: Open}", "override: {state: Closed}"
	for name, c := range map[string]struct {
		valid, invalid string
		shadow         bool
		override       v1alpha1.GateState
	}{
		"it goes into Shadow mode":            {"mode: Enforce", "mode: Shadow", true, ""},
		"it is enforced":                      {"mode: Shadow", "mode: Enforce", false, ""},
		"with no mode it stays as it was":     {"mode: Shadow", "", true, ""},
		"it is closed":                        {open, closed, false, v1alpha1.GateClosed},
		"it is not opened":                    {"", open, false, ""},
		"it stays closed":                     {closed, open, false, v1alpha1.GateClosed},
		"it stays open if both say so":        {open, open, false, v1alpha1.GateOpen},
		"an Open override can still be ended": {open, "", false, ""},
		"its other settings are not taken":    {"", "queueing: StrictFIFO", false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			compiler := newCompiler()
			before := compileSet(t, compiler, policyWith(t, gates(heat)+c.valid), twoProviders, policy.Set{})
			p := compileSet(t, compiler, policyWith(t, gates(typo)+c.invalid), twoProviders, before).Policies["p"]
			var override v1alpha1.GateState
			if len(p.Overrides) > 0 {
				override = p.Overrides[0].State
			}
			if !p.FallsBack() || p.Shadow != c.shadow || override != c.override || p.Strict {
				t.Errorf("the override is %q, of %+v", override, p)
			}
		})
	}
}
