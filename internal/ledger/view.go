package ledger

import (
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/providers"
)

// A view is a ledger as a gate sees it.
type view struct {
	ledger *Ledger
	readAt time.Time
}

// Against returns the ledger as it bears on a reading begun at the given time.
func (l *Ledger) Against(readAt time.Time) providers.TimedLedger { return &view{l, readAt} }

func (v *view) Against(readAt time.Time) providers.TimedLedger { return v.ledger.Against(readAt) }

func (v *view) Claimed(poolName, part string) float64 {
	total := 0.0
	for l := v.ledger; l != nil; l = l.under {
		switch p := l.pools[poolName]; {
		case p == nil:
		case part == "":
			total += p.all.sum(v.readAt)
		default:
			total += p.parts[part].sum(v.readAt) + p.parts[""].sum(v.readAt)
		}
	}
	for _, claim := range v.ledger.trial {
		if claim.Pool == poolName && (part == "" || claim.Part == "" || claim.Part == part) {
			total += claim.Amount
		}
	}
	return total
}

func (v *view) Promised(poolName, part string, s providers.Stretch) (hours float64) {
	for l := v.ledger; l != nil; l = l.under {
		if p := l.pools[poolName]; p != nil && p.promises[part] != nil {
			hours += p.promises[part].sum(s)
		}
	}
	return hours
}

func (v *view) Parts(poolName string) (names []string) {
	for l := v.ledger; l != nil; l = l.under {
		if p := l.pools[poolName]; p != nil {
			names = slices.AppendSeq(names, maps.Keys(p.parts))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(part string) bool { return part == "" })
}

func (v *view) Details(poolName string) (booked, tried []any) {
	for _, claim := range v.ledger.trial {
		if claim.Pool == poolName && claim.Detail != nil && claim.Amount > 0 {
			tried = append(tried, claim.Detail)
		}
	}
	return slices.Clip(v.ledger.details(poolName)), tried
}

// details only ever grows at its end, as gates are promised. So an overlay copies what is new under it.
func (l *Ledger) details(poolName string) []any {
	if l.under != nil {
		p, inherited := l.pool(poolName), l.under.details(poolName)
		p.details = append(p.details, inherited[p.copied:]...)
		p.copied = len(inherited)
	}
	if p := l.pools[poolName]; p != nil {
		return p.details
	}
	return nil
}
