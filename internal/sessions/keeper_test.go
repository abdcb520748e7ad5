package sessions_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/sessions"
)

func use(t *testing.T, keeper *sessions.Keeper[*sessions.Dial]) *sessions.Dial {
	session, release, err := keeper.Use(nil, func(dial sessions.Dial) (*sessions.Dial, error) { return &dial, nil })
	if err != nil {
		t.Fatal(err)
	}
	release()
	return session
}

// net/http goes on dialling for a request that has been given up.
func TestADialThatOutlastsItsSessionLeavesNoConnection(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	connections := gatetest.CountConnections(server)
	server.Start()
	defer server.Close()
	var keeper sessions.Keeper[*sessions.Dial]
	dial := *use(t, &keeper)
	early, err := dial(t.Context(), "tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = early.Close() }()
	connections.AwaitOpen(t, 1)

	keeper.Close()
	connections.AwaitOpen(t, 0)
	client := http.Client{Transport: &http.Transport{DialContext: dial}}
	// Whether it is answered first does not matter.
	if reply, err := client.Get(server.URL); err == nil {
		defer func() { _ = reply.Body.Close() }()
	}
	connections.AwaitOpen(t, 0)
}

func TestALateRefusalDoesNotDiscardTheNextSession(t *testing.T) {
	var keeper sessions.Keeper[*sessions.Dial]
	defer keeper.Close()
	refused := use(t, &keeper)
	keeper.Discard(refused)
	next := use(t, &keeper)
	keeper.Discard(refused)
	if next == refused || use(t, &keeper) != next {
		t.Error("want one new session")
	}
}
