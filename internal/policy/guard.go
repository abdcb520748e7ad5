package policy

import (
	"fmt"
	"sync/atomic"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// A plugin's call is abandoned after these times. Only those that decide are made within a pass.
const (
	decideLimit = 250 * time.Millisecond
	setUpLimit  = time.Second
)

// TooSlow is what Workloads are told of a gate that Sluice cannot wait for.
const TooSlow = "the gate takes too long to decide"

// A guard keeps a gate's panics from its caller and, for foreign code, its hangs too.
type guard struct {
	foreign bool
	// abandoned counts the calls that still run, though nobody waits for them. No other is made meanwhile.
	abandoned atomic.Int32
}

func guarded[T any](g *guard, limit time.Duration, ledger providers.Ledger, call func(providers.Ledger) T) (T, *providers.ReadError) {
	if !g.foreign {
		return recovered(ledger, call)
	}
	var zero T
	if g.abandoned.Load() > 0 {
		return zero, &providers.ReadError{Summary: TooSlow}
	}
	var (
		value   T
		failure *providers.ReadError
		done    = make(chan struct{})
		loan    = lend(ledger)
	)
	defer loan.recall()
	go func() {
		defer close(done)
		value, failure = recovered(loan, call)
	}()
	select {
	case <-done:
		return value, failure
	case <-time.After(limit):
		g.abandoned.Add(1)
		go func() { <-done; g.abandoned.Add(-1) }()
		return zero, &providers.ReadError{Summary: TooSlow}
	}
}

func recovered[T any](ledger providers.Ledger, call func(providers.Ledger) T) (value T, failure *providers.ReadError) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = &providers.ReadError{Summary: "the gate crashed", Detail: text.Line(fmt.Sprint(cause), 400)}
		}
	}()
	return call(ledger), nil
}
