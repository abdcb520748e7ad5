package main

import (
	"context"
	"net/http"
	"sync"
)

// watches can end every WebSocket and refuse new ones, as a proxy that is restarting does.
type watches struct {
	mu  sync.Mutex
	ctx context.Context
	end context.CancelFunc
}

func newWatches() *watches {
	w := &watches{}
	w.mend()
	return w
}

func (w *watches) cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.end()
}

func (w *watches) mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ctx, w.end = context.WithCancel(context.Background())
}

func (w *watches) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			w.mu.Lock()
			r = r.WithContext(w.ctx)
			w.mu.Unlock()
		}
		next.ServeHTTP(out, r)
	})
}
