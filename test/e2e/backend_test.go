package e2e

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"
)

// A backend stands between Sluice and the real Prometheus, to count queries and to cause faults.
type backend struct {
	URL string

	mu       sync.Mutex
	requests []time.Time
	// fault answers in Prometheus's place, if it returns true.
	fault func(http.ResponseWriter, *http.Request) bool
}

func newBackend(t *testing.T, target string) *backend {
	upstream, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	b := &backend{}
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(upstream) }, Transport: &http.Transport{}, ErrorLog: log.New(io.Discard, "", 0)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		b.requests = append(b.requests, time.Now())
		fault := b.fault
		b.mu.Unlock()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(t.Context(), cancel)()
		if r = r.WithContext(ctx); fault == nil || !fault(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	b.URL = server.URL
	return b
}

func (b *backend) misbehave(fault func(http.ResponseWriter, *http.Request) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fault = fault
}

func (b *backend) queriesSince(since time.Time) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(b.requests), func(at time.Time) bool { return at.Before(since) }))
}

func unavailable(w http.ResponseWriter, _ *http.Request) bool {
	http.Error(w, "starting", http.StatusServiceUnavailable)
	return true
}

func hanging(_ http.ResponseWriter, r *http.Request) bool {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
	return true
}
