package prometheus_test

import (
	"strings"
	"testing"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

// Readings are 10s apart, and maxStale is a minute. Each letter is the state after one: Open, Closed or Unknown.
func TestValuesThatCannotBeBelieved(t *testing.T) {
	const plausible, changing = "plausible: {above: 0, below: 150}, ", "mustChangeWithin: 25s, "
	const damped, seats = "threshold: {below: 85, hysteresis: 7}", "headroom: {demand: 1, settle: 1m}"
	for name, c := range map[string]struct{ spec, values, states, words string }{
		"a spike latches hysteresis":          {damped, "60 80 200000 80", "OOCC", ""},
		"unless it is implausible":            {plausible + damped, "60 80 200000 80", "OOOO", ""},
		"a false low opens nothing":           {plausible + damped, "90 0 80", "CCC", ""},
		"the good one stands in for maxStale": {plausible + damped, "60 999 999 999 999 999 999 999", "OOOOOOOU", "gives 999, and only what is above 0 and below 150 is plausible"},
		"with none to stand in":               {plausible + damped, "999 60", "UO", ""},
		"a default does not stand in":         {"default: 1, " + plausible + damped, "999", "U", ""},
		"false room is not handed out":        {"plausible: {atMost: 10}, " + seats, "0 5000", "CC", ""},
		"a frozen value":                      {changing + damped, "60 61 61 61 61", "OOOOU", "has given 61 for over 25s"},
		"that moves again":                    {changing + damped, "61 61 61 61 62", "OOOUO", ""},
		"frozen room":                         {changing + seats, "5 5 5 5", "OOOU", "stuck"},
		"a false value is no change":          {changing + plausible + damped, "61 61 999 61", "OOOU", ""},
	} {
		t.Run(name, func(t *testing.T) {
			f, states := newFixture(t, c.spec), ""
			for value := range strings.FieldsSeq(c.values) {
				f.read(vector(value))
				states += f.judge(gatetest.Workload("a", 1)).State.String()[:1]
			}
			if message := f.judge(gatetest.Workload("a", 1)).Message.String(); states != c.states || !strings.Contains(message, c.words) {
				t.Errorf("want %s, have %s: %s", c.states, states, message)
			}
		})
	}
}

func TestAStandInIsAsOldAsItsOwnReading(t *testing.T) {
	f := newFixture(t, "plausible: {atMost: 10}, headroom: {demand: 1, settle: 1s}")
	f.read(vector("1"))
	f.ledger.Book(f.gate.(providers.Claimer).Claims(f.reading, gatetest.Workload("a", 1))[0], f.now)
	f.read(vector("5000"))
	f.want(gatetest.Workload("a", 1), providers.Closed, "0 free")
}

func TestADefaultDoesNotHideAWrongLabel(t *testing.T) {
	for _, spec := range []string{"threshold: {below: 500}", "headroom: {demand: 1, settle: 1m}"} {
		f := newFixture(t, "match: {namespace: workload.namespace}, default: 1, "+spec)
		f.read(vector("exported_namespace=a,node=n 2304"))
		f.want(gatetest.Workload("a", 1), providers.Unknown, "no series has the label namespace, which match names; they have exported_namespace, node")
		f.read(vector("exported_namespace=a 2304", "namespace=b 1"))
		f.want(gatetest.Workload("a", 1), providers.Open, "")
	}
}
