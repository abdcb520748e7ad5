// Package ledger sums the claims on each pool. A ledger is filled from the Workloads for one decision pass, and dropped.
package ledger

import (
	"math"
	"time"

	"sluice.dev/sluice/providers"
)

// A Ledger holds booked claims, and on trial those of the Workload being judged.
type Ledger struct {
	pools map[string]*pool
	trial []providers.Claim
	// under is the ledger that an overlay adds to.
	under *Ledger
}

type pool struct {
	parts    map[string]*account
	all      account
	blocked  parts
	promises map[string]*promises
	details  []any
	// copied is how many of an overlay's details are from the ledger under it.
	copied int
}

// parts is a set of a pool's parts, in which the empty one stands for all.
type parts map[string]bool

func (p parts) overlap(claim providers.Claim) bool {
	return len(p) > 0 && Bookable(claim) && (claim.Part == "" || p[""] || p[claim.Part])
}

// New returns an empty ledger.
func New() *Ledger { return &Ledger{pools: map[string]*pool{}} }

// Overlay returns a ledger that counts all claims of this one, also those that are booked later, and its own on top.
// It has only its own places in line.
func (l *Ledger) Overlay() *Ledger { return &Ledger{pools: map[string]*pool{}, under: l} }

// Shares reports whether a claim wants room of which some is booked in this very ledger, and not only under it.
func (l *Ledger) Shares(claim providers.Claim) bool {
	p := l.pools[claim.Pool]
	if p == nil || len(p.parts) == 0 {
		return false
	}
	return claim.Part == "" || p.parts[""] != nil || p.parts[claim.Part] != nil
}

func (l *Ledger) pool(name string) *pool {
	p := l.pools[name]
	if p == nil {
		p = &pool{parts: map[string]*account{}, blocked: parts{}, promises: map[string]*promises{}}
		l.pools[name] = p
	}
	return p
}

// Bookable reports whether a claim takes anything. No claim can add room.
func Bookable(claim providers.Claim) bool { return claim.Amount > 0 && !math.IsInf(claim.Amount, 0) }

// Book enters a claim of a Workload that started at the given time, or at the zero time if it has not.
func (l *Ledger) Book(claim providers.Claim, started time.Time) {
	if !Bookable(claim) {
		return
	}
	var shownFrom time.Time
	if claim.Settles && !started.IsZero() {
		shownFrom = started.Add(claim.Settle)
	}
	p := l.pool(claim.Pool)
	if p.parts[claim.Part] == nil {
		p.parts[claim.Part] = &account{}
	}
	p.parts[claim.Part].add(claim.Amount, shownFrom)
	p.all.add(claim.Amount, shownFrom)
	if claim.Lasts > 0 {
		if p.promises[claim.Part] == nil {
			p.promises[claim.Part] = &promises{}
		}
		p.promises[claim.Part].add(run{claim.Amount, started, claim.Lasts})
	}
	if claim.Detail != nil {
		p.details = append(p.details, claim.Detail)
	}
}

// Try counts a claim until EndTrial, so that a Workload's later gates see what its earlier ones take.
func (l *Ledger) Try(claim providers.Claim) {
	if Bookable(claim) {
		l.trial = append(l.trial, claim)
	}
}

// Credit discounts a claim until EndTrial, for room that the Workload being judged holds already.
func (l *Ledger) Credit(claim providers.Claim) {
	if Bookable(claim) {
		claim.Amount = -claim.Amount
		l.trial = append(l.trial, claim)
	}
}

// EndTrial forgets what was tried and credited.
func (l *Ledger) EndTrial() { l.trial = l.trial[:0] }

// Block keeps a place in line for a claim that does not fit.
func (l *Ledger) Block(claim providers.Claim) {
	if Bookable(claim) {
		l.pool(claim.Pool).blocked[claim.Part] = true
	}
}

// Blocked reports whether an earlier claim waits for the same room.
func (l *Ledger) Blocked(claim providers.Claim) bool {
	p := l.pools[claim.Pool]
	return p != nil && p.blocked.overlap(claim)
}

type account struct {
	standing float64
	settling []entry
	// sums holds the settling total against each reading asked about, of which a pass has few.
	sums []entry
}

type entry struct {
	at     time.Time
	amount float64
}

func (a *account) add(amount float64, shownFrom time.Time) {
	if shownFrom.IsZero() {
		a.standing += amount
		return
	}
	a.settling, a.sums = append(a.settling, entry{shownFrom, amount}), nil
}

func (a *account) sum(readAt time.Time) float64 {
	if a == nil {
		return 0
	}
	for _, known := range a.sums {
		if known.at.Equal(readAt) {
			return a.standing + known.amount
		}
	}
	unseen := 0.0
	for _, e := range a.settling {
		if readAt.Before(e.at) {
			unseen += e.amount
		}
	}
	a.sums = append(a.sums, entry{readAt, unseen})
	return a.standing + unseen
}
