package ledger

import (
	"time"

	"sluice.dev/sluice/providers"
)

// promises are the claims on one part of a pool that last a known time.
type promises struct {
	runs []run
	// sums are kept up to date for each stretch that was asked about, of which a pass has few.
	sums []stretchSum
}

type run struct {
	amount  float64
	started time.Time
	lasts   time.Duration
}

type stretchSum struct {
	providers.Stretch
	hours float64
}

func (p *promises) add(r run) {
	p.runs = append(p.runs, r)
	for i := range p.sums {
		p.sums[i].hours += r.amount * p.sums[i].HoursOf(r.started, r.lasts)
	}
}

func (p *promises) sum(s providers.Stretch) float64 {
	for i := range p.sums {
		if p.sums[i].Stretch == s {
			return p.sums[i].hours
		}
	}
	known := stretchSum{Stretch: s}
	for _, r := range p.runs {
		known.hours += r.amount * s.HoursOf(r.started, r.lasts)
	}
	p.sums = append(p.sums, known)
	return known.hours
}
