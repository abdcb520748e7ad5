package budget

import (
	"time"

	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/internal/maxrun"
	"sluice.dev/sluice/providers/internal/tenant"
)

const (
	// periodsAhead is how many a job is checked against. What is promised only falls from each to the next.
	periodsAhead = 62
	// roundingSlack lets a job have exactly what is left, though that is a sum of many small charges.
	roundingSlack = 1e-9
)

// A moment is the budget as seen from one time.
type moment struct {
	*gate
	account providers.Account
	now     time.Time
	// periods begin with what is left of the present one, which began at start.
	periods []providers.Stretch
	start   time.Time
}

func (g *gate) With(account providers.Account, now time.Time) providers.Reading {
	m := &moment{gate: g, account: account, now: now}
	m.start, _ = g.calendar.Period(now)
	for from := now; len(m.periods) < periodsAhead; {
		_, end := g.calendar.Period(from)
		m.periods, from = append(m.periods, providers.Stretch{Now: now, From: from, To: end}), end
	}
	return m
}

// most is a tenant's hours for one of the periods.
func (m *moment) most(name string, l tenant.Limit, period int) float64 {
	if period > 0 {
		return l.Most / tenant.Milli
	}
	return l.Most/tenant.Milli + m.account.ToppedUp(name, l.Name)
}

// left is what of those hours is neither spent nor promised.
func (m *moment) left(name string, l tenant.Limit, period int, granted providers.TimedLedger) float64 {
	left := m.most(name, l, period) - granted.Promised(l.Pool, name, m.periods[period])
	if period > 0 {
		return left
	}
	return left - m.account.Spent(name, l.Name)
}

func (g *gate) Judge(reading providers.Reading, workload *providers.Workload, claimed providers.Ledger) providers.Verdict {
	m, opened := reading.(*moment)
	granted, timed := claimed.(providers.TimedLedger)
	n := g.needOf(workload)
	switch {
	case !opened || !timed || n.err != nil:
		return providers.Verdict{}
	case len(n.claims) > 0 && n.claims[0].Lasts == 0:
		return maxrun.Missing()
	case m.account.Err() != nil:
		return providers.Verdict{Reason: "RecordUnusable", Message: providers.Textf("%s", m.account.Err())}
	case !m.account.HasRoomFor(n.tenant):
		const words = "%d other tenants have used the budget in this period, which is the most"
		return providers.Verdict{Reason: "TooManyTenants", Own: true, Message: providers.Textf(words, providers.MostBudgetTenants)}
	}
	b := &balance{moment: m, need: n}
	for i, l := range n.limits {
		b.left[i], b.most[i] = m.left(n.tenant, l, 0, granted), m.most(n.tenant, l, 0)
	}
	verdict := b.verdict(granted)
	verdict.Balance = b
	if verdict.State == providers.Closed && workload.MaxRun == 0 {
		verdict.Message = maxrun.Assumed(verdict.Message, g.assume)
	}
	return verdict
}

// A balance is what a need's tenant has of each limit in the present period.
type balance struct {
	moment     *moment
	need       *need
	left, most [providers.MostBudgetResources]float64
}

func (b *balance) verdict(granted providers.TimedLedger) providers.Verdict {
	m, n := b.moment, b.need
	for i, l := range n.limits {
		if !m.couldFit(n.tenant, l, n.claims[i]) {
			return providers.Verdict{State: providers.Closed, Reason: "LargerThanBudget", Own: true, Hopeless: true, Message: &tooLarge{b, i}}
		}
	}
	for i, l := range n.limits {
		claim := n.claims[i]
		for at, period := range m.periods {
			needs := claim.Amount * period.HoursOf(time.Time{}, claim.Lasts)
			if needs == 0 {
				break
			}
			left := b.left[i]
			if at > 0 {
				left = m.left(n.tenant, l, at, granted)
			}
			if needs > left+b.most[i]*roundingSlack {
				message := &shortfall{b, i, at, needs, left}
				return providers.Verdict{State: providers.Closed, Reason: "OverBudget", Own: true, OpensAt: b.notBefore(i), Message: message}
			}
		}
	}
	return providers.Verdict{State: providers.Open, Reason: "WithinBudget", Message: (*fits)(n)}
}

// notBefore goes by what is spent, since a promise may come back at any time. It gives one of two times, and not the very
// moment, as each new time costs a write.
func (b *balance) notBefore(limit int) time.Time {
	m, claim := b.moment, b.need.claims[limit]
	unspent, renews := b.most[limit]-m.account.Spent(b.need.tenant, b.need.limits[limit].Name), m.periods[0].To
	reachesOver := renews.Add(-claim.Lasts)
	switch {
	case unspent <= 0:
		return renews
	case claim.Amount*claim.Lasts.Hours() > unspent+b.most[limit]*roundingSlack && reachesOver.After(m.now):
		return reachesOver
	default:
		return time.Time{}
	}
}

// couldFit reports whether a run would fit untouched budgets, if it began with any one period. Those differ in length.
func (m *moment) couldFit(name string, l tenant.Limit, claim providers.Claim) bool {
	fitsFrom := func(first int) bool {
		begins := m.periods[first].From
		if first == 0 {
			begins = m.start
		}
		ends := begins.Add(claim.Lasts)
		for at, from := first, begins; at < len(m.periods) && from.Before(ends); at, from = at+1, m.periods[at].To {
			hours := min(m.periods[at].To.Sub(from), ends.Sub(from)).Hours()
			if claim.Amount*hours > m.most(name, l, at)*(1+roundingSlack) {
				return false
			}
		}
		return true
	}
	// The later half is left for a long run to reach into.
	for first := range periodsAhead / 2 {
		if fitsFrom(first) {
			return true
		}
	}
	return false
}
