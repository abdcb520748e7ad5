package chaos

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// A backend stands between Sluice and the real Prometheus. It wants a token, counts connections, and can misbehave.
type backend struct {
	URL string
	// token is the one that it accepts, and accepted the last that it did.
	token, accepted atomic.Value
	fault           atomic.Pointer[misbehaviour]
	open, opened    atomic.Int32
}

// A misbehaviour answers in place of healthy.
type misbehaviour func(w http.ResponseWriter, r *http.Request, healthy http.Handler)

func newBackend(t *testing.T, token string) *backend {
	upstream, err := url.Parse(prometheus.URL)
	must(t, err)
	b := &backend{}
	b.token.Store(token)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) }, Transport: &http.Transport{}, ErrorLog: log.New(io.Discard, "", 0)}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, _ := b.token.Load().(string)
		if token != anyToken && r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "wrong token", http.StatusUnauthorized)
			return
		}
		b.accepted.Store(token)
		if fault := b.fault.Load(); fault != nil {
			(*fault)(w, r, proxy)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	server.Config.ConnState = b.count
	server.Start()
	t.Cleanup(server.Close)
	b.URL = server.URL
	return b
}

const anyToken = "any"

func (b *backend) count(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		b.open.Add(1)
		b.opened.Add(1)
	case http.StateClosed:
		b.open.Add(-1)
	default:
	}
}
