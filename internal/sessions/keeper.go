// Package sessions owns the network connections of providers, so that none outlives its use.
//
// A session is whatever a provider builds from one set of Secret values: clients, tokens and connections. It ends once
// it has been replaced and its last read has returned. That closes every connection that it has made or is still making.
package sessions

import (
	"context"
	"maps"
	"sync"

	"sluice.dev/sluice/internal/secrets"
)

// A Keeper has the current session of one provider. The zero value is ready for use.
type Keeper[S comparable] struct {
	mu      sync.Mutex
	current *kept[S]
	closed  bool
}

type kept[S comparable] struct {
	session S
	values  secrets.Values
	users   int
	end     context.CancelFunc
}

// Use gives the session for these values, and calls open if there is none yet. The session lasts at least until release
// is called. It must make its connections with dial.
func (k *Keeper[S]) Use(values secrets.Values, open func(dial Dial) (S, error)) (session S, release func(), err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	used := k.current
	if used == nil || !maps.Equal(used.values, values) {
		life, end := context.WithCancel(context.Background())
		session, err = open(dialDuring(life))
		if err != nil {
			end()
			return session, nil, err
		}
		used = &kept[S]{session: session, values: values, end: end}
		// A read can begin just as its provider is closed. Its session is not kept, and so ends with it.
		if !k.closed {
			k.replace(used)
		}
	}
	used.users++
	return used.session, func() { k.release(used) }, nil
}

// Discard has the next read open a new session, unless this one has been replaced already.
func (k *Keeper[S]) Discard(session S) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.current != nil && k.current.session == session {
		k.replace(nil)
	}
}

// Close keeps no session from now on. Reads that are under way go on.
func (k *Keeper[S]) Close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.closed = true
	k.replace(nil)
}

func (k *Keeper[S]) replace(next *kept[S]) {
	if k.current != nil && k.current.users == 0 {
		k.current.end()
	}
	k.current = next
}

func (k *Keeper[S]) release(used *kept[S]) {
	k.mu.Lock()
	defer k.mu.Unlock()
	used.users--
	if used.users == 0 && used != k.current {
		used.end()
	}
}
