package gatetest

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

// Connections counts those of one server.
type Connections struct{ made, closed atomic.Int32 }

// CountConnections must be called before the server starts.
func CountConnections(server *httptest.Server) *Connections {
	c := &Connections{}
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			c.made.Add(1)
		case http.StateClosed:
			c.closed.Add(1)
		default:
		}
	}
	return c
}

// Made is how many there have been.
func (c *Connections) Made() int { return int(c.made.Load()) }

// AwaitOpen waits until so many are open. It gives up well before an idle connection would close by itself.
func (c *Connections) AwaitOpen(t testing.TB, want int) {
	t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for {
		open := int(c.made.Load() - c.closed.Load())
		if open == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("want %d open connections, have %d", want, open)
		}
		time.Sleep(5 * time.Millisecond)
	}
}
