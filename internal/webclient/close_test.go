package webclient_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/webclient"
)

// A slowServer answers /slow only once it is told to, and refuses /refused.
type slowServer struct {
	*gatetest.Connections
	client          *webclient.Client
	secrets         map[string]string
	arrived, answer chan struct{}
}

func newSlowServer(t *testing.T, http2 bool) *slowServer {
	s := &slowServer{secrets: map[string]string{"token": "first"}, arrived: make(chan struct{}), answer: make(chan struct{})}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/slow":
			close(s.arrived)
			<-s.answer
		case "/refused":
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, "answered")
	}))
	s.Connections = gatetest.CountConnections(server)
	server.EnableHTTP2 = http2
	server.StartTLS()
	t.Cleanup(server.Close)
	s.client = connect(t, server.URL, "tls: {insecureSkipVerify: true}, auth: {bearerToken: {name: s, key: token}}", s.secrets)
	return s
}

func (s *slowServer) get(t *testing.T, path string) {
	if _, err := s.client.Do(t.Context(), webclient.Request{Path: path}); err != nil {
		t.Errorf("%s: %v", path, err)
	}
}

func TestAReadUnderWayEndsWellAndLeavesNoConnectionOfAReplacedSession(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*testing.T, *slowServer)
		open      int
	}{
		"the provider is closed": {func(_ *testing.T, s *slowServer) { s.client.Close() }, 0},
		"a read begins after the provider is closed": {func(t *testing.T, s *slowServer) {
			s.client.Close()
			s.get(t, "/")
		}, 0},
		"another read is refused": {func(t *testing.T, s *slowServer) { s.get(t, "/refused") }, 0},
		"the Secret rotates": {func(t *testing.T, s *slowServer) {
			s.secrets["token"] = "second"
			s.get(t, "/")
		}, 1},
	} {
		for _, http2 := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, HTTP2 %t", name, http2), func(t *testing.T) {
				t.Parallel()
				s := newSlowServer(t, http2)
				ended := make(chan struct{})
				go func() {
					defer close(ended)
					s.get(t, "/slow")
				}()
				<-s.arrived
				c.meanwhile(t, s)
				close(s.answer)
				<-ended
				s.AwaitOpen(t, c.open)
			})
		}
	}
}

func TestReadsShareAConnection(t *testing.T) {
	s := newSlowServer(t, false)
	for range 3 {
		s.get(t, "/")
	}
	if s.Made() != 1 {
		t.Errorf("%d connections", s.Made())
	}
}
