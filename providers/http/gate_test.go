package http_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/contract"
	httpgate "sluice.dev/sluice/providers/http"
)

func gateOn(t *testing.T, status int, body, open string) func() providers.Gate {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status); _, _ = fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	connection, err := httpgate.Backend().Connect(v1alpha1.GateProviderSpec{HTTP: &v1alpha1.Endpoint{URL: v1alpha1.URL(server.URL)}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return func() providers.Gate {
		return gatetest.Build(t, httpgate.Type(), connection, `{http: {open: "`+open+`"}}`)
	}
}

func TestContract(t *testing.T) {
	contract.Test(t, contract.Subject{
		New:    gateOn(t, 200, `{"frozen": ["b"]}`, "!(workload.namespace in response.frozen)"),
		Passes: func() *providers.Workload { return gatetest.Workload("a", 1) },
		Held:   func() *providers.Workload { return gatetest.Workload("b", 1) },
	})
}

func TestReplies(t *testing.T) {
	for _, c := range []struct {
		status           int
		body, open, want string
	}{
		{200, "\ufeff{\"active\": false}\r\n", "!response.active", "Open"},
		{200, `{"free": 2.5, "used": 1}`, "response.free - response.used * 2 >= workload.pods", "Closed"},
		{200, `[{"id": 9007199254740993}]`, "response[0].id == 9007199254740993", "Open"},
		{200, `{}`, "!response.active", "Unknown open failed: no such key: active"},
		{200, `{"ok": "yes"}`, "response.ok", "Unknown open failed: must give true or false, not string"},
		{200, `{"active": false} trailing`, "true", "the reply is not JSON"},
		{204, ``, "true", "the reply is not JSON"},
		{206, `{}`, "true", "answered 206"},
		{500, `{"active": false}`, "!response.active", "answered 500"},
	} {
		gate := gateOn(t, c.status, c.body, c.open)()
		reading, err := gate.Read(t.Context())
		have := fmt.Sprint(err)
		if err == nil {
			verdict := gate.Judge(gate.(providers.Preparer).Prepare(reading, time.Now(), nil), gatetest.Workload("a", 1), nil)
			have = verdict.State.String() + " " + verdict.Message.String()
		}
		if !strings.Contains(have, c.want) {
			t.Errorf("%s on %s: want %q, have %q", c.open, c.body, c.want, have)
		}
	}
}

func TestAPathCannotLeaveTheProvidersURL(t *testing.T) {
	connection, err := httpgate.Backend().Connect(v1alpha1.GateProviderSpec{HTTP: &v1alpha1.Endpoint{URL: "http://127.0.0.1:1/public"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for path, refused := range map[string]bool{"/../admin": true, "/a/%2e%2e/%2E%2E/admin": true, "/v1..2?q=../x": false} {
		_, err := httpgate.Type().New(providers.Config{Connection: connection, Spec: v1alpha1.Gate{HTTP: &v1alpha1.HTTPGate{Path: path, Open: "true"}}})
		if (err != nil) != refused {
			t.Errorf("%s: %v", path, err)
		}
	}
}
