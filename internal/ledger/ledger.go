// Package ledger sums the claims on each pool. A ledger is filled from the Workloads for one decision pass, and dropped.
package ledger

import (
	"maps"
	"math"
	"slices"
	"time"

	"sluice.dev/sluice/providers"
)

// A Ledger holds booked claims, and on trial those of the Workload being judged.
type Ledger struct {
	pools map[string]*pool
	trial []providers.Claim
}

type pool struct {
	parts         map[string]*account
	all           account
	blocked, kept parts
	promises      map[string]*promises
	details       []any
}

// parts is a set of a pool's parts, in which the empty one stands for all.
type parts map[string]bool

func (p parts) overlap(claim providers.Claim) bool {
	return len(p) > 0 && Bookable(claim) && (claim.Part == "" || p[""] || p[claim.Part])
}

// New returns an empty ledger.
func New() *Ledger { return &Ledger{pools: map[string]*pool{}} }

func (l *Ledger) pool(name string) *pool {
	p := l.pools[name]
	if p == nil {
		p = &pool{parts: map[string]*account{}, blocked: parts{}, kept: parts{}, promises: map[string]*promises{}}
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

// Keep books a claim of a Workload that has been granted nothing yet, but is next in line.
func (l *Ledger) Keep(claim providers.Claim) {
	if l.Book(claim, time.Time{}); Bookable(claim) {
		l.pool(claim.Pool).kept[claim.Part] = true
	}
}

// Kept reports whether some of the room that a claim wants is kept for another.
func (l *Ledger) Kept(claim providers.Claim) bool {
	p := l.pools[claim.Pool]
	return p != nil && p.kept.overlap(claim)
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

// Against returns the ledger as it bears on a reading begun at the given time.
func (l *Ledger) Against(readAt time.Time) providers.TimedLedger { return &view{l, readAt} }

func (v *view) Against(readAt time.Time) providers.TimedLedger { return v.ledger.Against(readAt) }

type view struct {
	ledger *Ledger
	readAt time.Time
}

func (v *view) Claimed(poolName, part string) float64 {
	total := 0.0
	if p := v.ledger.pools[poolName]; p != nil && part == "" {
		total = p.all.sum(v.readAt)
	} else if p != nil {
		total = p.parts[part].sum(v.readAt) + p.parts[""].sum(v.readAt)
	}
	for _, claim := range v.ledger.trial {
		if claim.Pool == poolName && (part == "" || claim.Part == "" || claim.Part == part) {
			total += claim.Amount
		}
	}
	return total
}

func (v *view) Parts(poolName string) []string {
	p := v.ledger.pools[poolName]
	if p == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.parts)), func(part string) bool { return part == "" })
}

func (v *view) Details(poolName string) (booked, tried []any) {
	if p := v.ledger.pools[poolName]; p != nil {
		booked = slices.Clip(p.details)
	}
	for _, claim := range v.ledger.trial {
		if claim.Pool == poolName && claim.Detail != nil && claim.Amount > 0 {
			tried = append(tried, claim.Detail)
		}
	}
	return booked, tried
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
