package prometheus_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
)

func TestAReplyPastALimitIsRefusedInBoundedMemory(t *testing.T) {
	const tinySeries, tooManyValues = `{"metric":{},"value":[1,"1"]}`, "more than 2,000,000 JSON values"
	head, tail, _ := strings.Cut(success("vector", "[|]"), "|")
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		words  string
	}{
		"endless":           {gatetest.Endless("", false), "larger than 16 MiB"},
		"highly compressed": {gatetest.Endless("", true), "larger than 16 MiB"},
		"tiny series":       {gatetest.Filled(head, tinySeries+",", tinySeries+tail), tooManyValues},
		"small series":      {gatetest.Filled(head, tinySeries+","+strings.Repeat(" ", 30), tinySeries+tail), "more than 50,000 series"},
		"an endless value":  {gatetest.Filled(head+`{"value":[`, "0,", "0]}"+tail), tooManyValues},
		"empty warnings":    {gatetest.Filled(`{"status":"success","warnings":[`, `"",`, `""]}`), tooManyValues},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "threshold: {below: 1}")
			f.handler = c.answer
			gatetest.RefusesCheaply(t, f.gate, c.words)
		})
	}
}

func TestAReplyIsReadUpToItsLastAllowedSeries(t *testing.T) {
	f := newFixture(t, "threshold: {below: 1}")
	f.read(vector(slices.Repeat([]string{"0"}, 50_000)...))
	f.want(gatetest.Workload("a", 1), providers.Open, "")
}
