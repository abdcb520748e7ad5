package policy

import (
	"sync"
	"time"

	"sluice.dev/sluice/providers"
)

// A loan ends when a plugin's call does, so that an abandoned call cannot race with later bookings.
type loan struct {
	mu       sync.Mutex
	recalled bool
}

func (l *loan) recall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recalled = true
}

// A lentLedger is empty once its loan has ended.
type lentLedger struct {
	*loan
	ledger providers.Ledger
}

func lend(ledger providers.Ledger) lentLedger { return lentLedger{&loan{}, ledger} }

func (l lentLedger) use(read func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.recalled && l.ledger != nil {
		read()
	}
}

func (l lentLedger) Claimed(pool, part string) (claimed float64) {
	l.use(func() { claimed = l.ledger.Claimed(pool, part) })
	return claimed
}

func (l lentLedger) Parts(pool string) (parts []string) {
	l.use(func() { parts = l.ledger.Parts(pool) })
	return parts
}

func (l lentLedger) Details(pool string) (booked, tried []any) {
	l.use(func() { booked, tried = l.ledger.Details(pool) })
	return booked, tried
}

func (l lentLedger) Promised(pool, part string, within providers.Stretch) (hours float64) {
	if timed, ok := l.ledger.(providers.TimedLedger); ok {
		l.use(func() { hours = timed.Promised(pool, part, within) })
	}
	return hours
}

func (l lentLedger) Against(readAt time.Time) providers.TimedLedger {
	if timed, ok := l.ledger.(providers.TimedLedger); ok {
		return lentLedger{l.loan, timed.Against(readAt)}
	}
	return l
}
