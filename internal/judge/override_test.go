package judge_test

import (
	"strings"
	"testing"
)

// passFor is a pass of every gate for the fixture's job, with more fields in its reference.
func passFor(fields string) string {
	return "state: Open, gates: ['*'], job: {namespace: a, uid: u, " + fields + "}"
}

func TestWhichOverrideWins(t *testing.T) {
	const closed = "state: Closed"
	for name, c := range map[string]struct {
		overrides []string
		want      string
	}{
		"Open passes no quota":               {[]string{"state: Open"}, "Override Holds"},
		"unless it names that":               {[]string{"state: Open, gates: [team]"}, "Holds Override"},
		"Closed beats Open":                  {[]string{"state: Open, gates: ['*']", closed}, "Holds/OverrideClosed"},
		"Open for its namespace":             {[]string{"state: Open, namespace: a"}, "Override Holds"},
		"Open for another":                   {[]string{"state: Open, namespace: b"}, "Holds Holds"},
		"Closed for its namespace":           {[]string{"state: Open", closed + ", namespace: a"}, "Holds/OverrideClosed"},
		"Closed for another":                 {[]string{"state: Open", closed + ", namespace: b"}, "Override Holds"},
		"Closed for all beats Open for one":  {[]string{"state: Open, namespace: a", closed}, "Holds/OverrideClosed"},
		"a top-up opens nothing":             {[]string{"state: TopUp, topUp: {gate: team, limit: nvidia.com/gpu, tenant: a, hours: 9}"}, "Holds Holds"},
		"a pass beats Closed":                {[]string{closed, passFor("")}, "Override/OverrideClosed Override Override"},
		"a pass is not for another job":      {[]string{strings.Replace(passFor(""), "uid: u", "uid: v", 1)}, "Holds Holds"},
		"nor for a job in another namespace": {[]string{strings.Replace(passFor(""), "namespace: a", "namespace: b", 1)}, "Holds Holds"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, gates(signalGate("heat", "closed"), team), c.overrides...)
			if have := effectsOf(f.Judge(f.job(t, 5))); have != c.want {
				t.Errorf("want %q, have %q", c.want, have)
			}
		})
	}
}

func TestWhatAnOverridePassesIsCountedOrElseHeld(t *testing.T) {
	f := newFixture(t, gates(team), passFor(""))
	if claims := f.Judge(f.job(t, 5)).Claims(); len(claims) != 1 || claims[0].Amount != 5000 {
		t.Errorf("want a claim of 5 GPUs in thousandths, have %+v", claims)
	}
	f = newFixture(t, gates(strings.Replace(team, "{limits", "{tenant: workload.labels.team, limits", 1)), passFor(""))
	if have := effectsOf(f.Judge(f.job(t, 5))); have != "Holds/ExpressionFailed" {
		t.Errorf("a job with no tenant has %q", have)
	}
}

func TestAPassIsForTheSizeThatTheJobHad(t *testing.T) {
	for name, c := range map[string]struct{ size, growth string }{
		"it is as it was":      {"{pods: 5, requests: {nvidia.com/gpu: 5}, maxRunSeconds: 3600}", ""},
		"it has shrunk":        {"{pods: 6, requests: {nvidia.com/gpu: 6, cpu: 1}}", ""},
		"no size was recorded": {"null", ""},
		"it has more pods":     {"{pods: 1, requests: {nvidia.com/gpu: 5}}", "is for 1 pod, and it now asks for 5 pods"},
		"its pods are larger":  {"{pods: 5, requests: {nvidia.com/gpu: 4}}", "is for 4 nvidia.com/gpu, and it now asks for 5"},
		"it asks for another":  {"{pods: 5, requests: {cpu: 5}}", "is for 0 nvidia.com/gpu, and it now asks for 5"},
		"it runs longer":       {"{pods: 5, requests: {nvidia.com/gpu: 5}, maxRunSeconds: 60}", "is for a run of 1m, and it now asks for a run of 1h"},
	} {
		for by, spec := range map[string]string{"a gate": gates(team), "an override": gates(team) + "override: {state: Closed}"} {
			t.Run(name+", and "+by+" would hold it", func(t *testing.T) {
				f := newFixture(t, spec, passFor("size: "+c.size))
				findings := f.Judge(f.job(t, 5))
				if words := findings[0].Words(); findings.Hold() != (c.growth != "") || !strings.HasSuffix(words, c.growth) {
					t.Errorf("want %q, have %s: %s", c.growth, effectsOf(findings), words)
				}
			})
		}
	}
}
