package http_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	httpgate "sluice.dev/sluice/providers/http"
)

func TestAReplyPastALimitIsRefusedInBoundedMemory(t *testing.T) {
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		words  string
	}{
		"endless":           {gatetest.Endless("", false), "larger than 16 MiB"},
		"highly compressed": {gatetest.Endless("", true), "larger than 16 MiB"},
		"tiny numbers":      {gatetest.Filled("[", "0,", "0]"), "more than 250,000 JSON values"},
		"tiny objects":      {gatetest.Filled("[", `{"":0},`, "0]"), "more than 250,000 JSON values"},
		"deep nesting":      {gatetest.Filled("", "[", ""), "more than 250,000 JSON values"},
		"unprintable":       {gatetest.Filled("", "\xff", ""), "not JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(c.answer)
			defer server.Close()
			connection, err := httpgate.Backend().Connect(v1alpha1.GateProviderSpec{HTTP: &v1alpha1.Endpoint{URL: v1alpha1.URL(server.URL)}}, nil)
			if err != nil {
				t.Fatal(err)
			}
			gatetest.RefusesCheaply(t, gatetest.Build(t, httpgate.Type(), connection, `{http: {open: "true"}}`), c.words)
		})
	}
}

func TestAReplyIsReadUpToItsLastAllowedValue(t *testing.T) {
	listOf := func(values int) string { return "[0" + strings.Repeat(",0", values-2) + "]" }
	gatetest.Read(t, gateOn(t, 200, listOf(250_000), "true")(), time.Now(), nil)
	gatetest.RefusesCheaply(t, gateOn(t, 200, listOf(250_001), "true")(), "more than 250,000 JSON values")
	gatetest.RefusesCheaply(t, gateOn(t, 200, strings.Repeat("[", 200_000)+strings.Repeat("]", 200_000), "true")(), "not JSON")
}
