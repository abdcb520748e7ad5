package policy_test

import (
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/policy"
)

func TestAnOverridePassesTheGatesThatItNamesOrElseThoseThatHandOutNothing(t *testing.T) {
	for override, want := range map[string]string{
		"{state: Open}":                "heat freeze",
		"{state: Open, gates: [team]}": "team",
		"{state: Open, gates: ['*']}":  "heat freeze team",
		"{state: Closed}":              "",
	} {
		p := compile(t, gates(heat, freeze, team)+"override: "+override)
		if passed, _ := p.Overrides[0].Sort(p.Gates); strings.Join(passed, " ") != want {
			t.Errorf("%s: want %q, have %q", override, want, passed)
		}
	}
}

func TestAPolicyIsClosedByTheOverrideInForceThatEndsLast(t *testing.T) {
	noon := time.Date(2027, 1, 8, 12, 0, 0, 0, time.UTC)
	closed := func(name, fields string) string {
		return "{metadata: {name: " + name + "}, spec: {state: Closed, " + fields + "}}, "
	}
	until := func(clock string) string { return "until: '2027-01-08T" + clock + ":00Z'" }
	for name, c := range map[string]struct{ overrides, want string }{
		"the later of two":      {closed("a", until("14:00")) + closed("b", until("13:00")), "a"},
		"one with no end":       {closed("a", until("14:00")) + closed("b", "") + closed("c", until("15:00")), "b"},
		"not one that ran out":  {closed("a", until("12:00")), ""},
		"not another policy's":  {closed("a", "policy: other"), ""},
		"not one ended by hand": {closed("a, annotations: {"+v1alpha1.EndedByAnnotation+": me}", ""), ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := compile(t, gates(team))
			set := policy.Set{Policies: map[string]*policy.Policy{"p": p}}
			set.AddOverrides(gatetest.Parse[[]v1alpha1.GateOverride](t, "["+c.overrides+"]"), noon)
			have := ""
			if by := p.ClosedBy("", noon); by != nil {
				have = by.Name
			}
			if have != c.want {
				t.Errorf("want %q, have %q", c.want, have)
			}
		})
	}
}
