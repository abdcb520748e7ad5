package policy

import (
	"fmt"
	"sync"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// A plugin may stall decisions for stallBudget in each stallWindow. Calls quicker than stallFloor are no stall.
const (
	stallBudget = time.Second
	stallWindow = 10 * time.Second
	stallFloor  = 10 * time.Millisecond
)

// A guard keeps a gate's panics from its caller and, for foreign code, its hangs too.
type guard struct {
	foreign bool

	mu          sync.Mutex
	abandoned   int
	windowStart time.Time
	stalled     time.Duration
}

func guarded[T any](g *guard, ledger providers.Ledger, call func(providers.Ledger) T) (T, *providers.ReadError) {
	if !g.foreign {
		return recovered(ledger, call)
	}
	var zero T
	hung := &providers.ReadError{Summary: "the gate takes too long to decide"}
	patience := g.patience()
	if patience <= 0 {
		return zero, hung
	}
	var (
		value   T
		failure *providers.ReadError
		done    = make(chan struct{})
		loan    = &lentLedger{ledger: ledger}
		began   = time.Now()
	)
	defer loan.recall()
	go func() {
		defer close(done)
		value, failure = recovered(loan, call)
	}()
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	select {
	case <-done:
		g.account(time.Since(began), 0)
		return value, failure
	case <-timeout.C:
		g.account(stallBudget, +1)
		go func() { <-done; g.account(0, -1) }()
		return zero, hung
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

func (g *guard) patience() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.abandoned > 0 {
		return 0
	}
	if time.Since(g.windowStart) > stallWindow {
		g.windowStart, g.stalled = time.Now(), 0
	}
	return stallBudget - g.stalled
}

func (g *guard) account(took time.Duration, abandoned int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.abandoned += abandoned
	if took > stallFloor {
		g.stalled += took
	}
}

// A lentLedger is taken back when the call ends, so that an abandoned call cannot race with later bookings.
type lentLedger struct {
	mu     sync.Mutex
	ledger providers.Ledger
}

func (l *lentLedger) recall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ledger = nil
}

func (l *lentLedger) Claimed(pool, part string) float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ledger == nil {
		return 0
	}
	return l.ledger.Claimed(pool, part)
}

func (l *lentLedger) Parts(pool string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ledger == nil {
		return nil
	}
	return l.ledger.Parts(pool)
}

func (l *lentLedger) Details(pool string) (booked, tried []any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ledger == nil {
		return nil, nil
	}
	return l.ledger.Details(pool)
}
