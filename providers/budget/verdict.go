package budget

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/wallclock"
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
	// periods begin with what is left of the present one. length is that of the whole of it.
	periods []providers.Stretch
	length  time.Duration
}

func (g *gate) With(account providers.Account, now time.Time) providers.Reading {
	m := &moment{gate: g, account: account, now: now}
	for from := now; len(m.periods) < periodsAhead; {
		start, end := g.calendar.Period(from)
		m.periods, m.length, from = append(m.periods, providers.Stretch{Now: now, From: from, To: end}), cmp.Or(m.length, end.Sub(start)), end
	}
	return m
}

func (g *gate) Judge(reading providers.Reading, workload *providers.Workload, claimed providers.Ledger) providers.Verdict {
	m, opened := reading.(*moment)
	promised, timed := claimed.(providers.TimedLedger)
	n := g.needOf(workload)
	switch {
	case !opened || !timed || n.err != nil:
		return providers.Verdict{}
	case len(n.claims) > 0 && n.claims[0].Lasts == 0:
		return maxrun.Missing()
	case m.account.Err() != nil:
		return providers.Verdict{Reason: "RecordUnusable", Message: providers.Textf("%s", m.account.Err())}
	case !m.account.HasRoomFor(n.tenant):
		return providers.Verdict{Reason: "TooManyTenants", Own: true, Message: providers.Textf("%d other tenants have used the budget in this period, which is the most", providers.MostBudgetTenants)}
	}
	for i, l := range n.limits {
		if claim := n.claims[i]; claim.Amount*min(claim.Lasts, m.length).Hours() > l.Most/tenant.Milli*(1+roundingSlack) {
			return providers.Verdict{State: providers.Closed, Reason: "LargerThanBudget", Own: true, Hopeless: true, Message: providers.Textf(
				"needs %s hours of %s, more than the whole budget of %s a %s for tenant %q, so it cannot start unless that is raised or its run time is cut",
				hours(l, claim.Amount*claim.Lasts.Hours()), l.Resource, l.Show(l.Most), strings.ToLower(string(g.calendar.Per)), n.tenant)}
		}
	}
	for i, l := range n.limits {
		claim, spent := n.claims[i], m.account.Spent(n.tenant, string(l.Resource))
		for at, period := range m.periods {
			needs := claim.Amount * period.HoursOf(time.Time{}, claim.Lasts)
			if needs == 0 {
				break
			}
			if left := l.Most/tenant.Milli - spent - promised.Promised(l.Pool, n.tenant, period); needs > left+l.Most/tenant.Milli*roundingSlack {
				return providers.Verdict{State: providers.Closed, Reason: "OverBudget", Own: true, Message: &shortfall{m, n, i, at, needs, left}}
			}
			spent = 0
		}
	}
	return providers.Verdict{State: providers.Open, Reason: "WithinBudget", Message: (*fits)(n)}
}

// hours shows resource-hours to a hundredth, in the notation of their limit.
func hours(l tenant.Limit, amount float64) fmt.Stringer {
	if amount >= 1 {
		return l.Show(math.Round(amount*100) * (tenant.Milli / 100))
	}
	return l.Show(math.Round(max(0, amount)*1e4) * tenant.Milli / 1e4)
}

// fits is the commonest message, at no allocation.
type fits need

func (f *fits) String() string {
	var parts []string
	for i, l := range f.limits {
		parts = append(parts, fmt.Sprintf("%s hours of %s", hours(l, f.claims[i].Amount*f.claims[i].Lasts.Hours()), l.Resource))
	}
	return fmt.Sprintf("needs %s, which tenant %q has left", strings.Join(parts, " and "), f.tenant)
}

type shortfall struct {
	*moment
	need          *need
	limit, period int
	needs, left   float64
}

func (s *shortfall) String() string {
	l, claim, period := s.need.limits[s.limit], s.need.claims[s.limit], s.periods[s.period]
	words := fmt.Sprintf("needs %s hours of %s for a run of %s", hours(l, claim.Amount*claim.Lasts.Hours()), l.Resource, text.Duration(claim.Lasts))
	if s.period > 0 {
		words += fmt.Sprintf(", %s of them in the period from %s", hours(l, s.needs), wallclock.Words(period.From, s.now))
	} else if s.now.Add(claim.Lasts).After(period.To) {
		words += fmt.Sprintf(", %s of them in this period", hours(l, s.needs))
	}
	left := hours(l, s.left).String()
	if left == hours(l, s.needs).String() {
		left = "just under " + left
	}
	return fmt.Sprintf("%s, and tenant %q has %s of %s left; %s", words, s.need.tenant, left, l.Show(l.Most), s.renews(period))
}

func (m *moment) renews(period providers.Stretch) string {
	return fmt.Sprintf("it renews %s %s", wallclock.Words(period.To, m.now), m.calendar.Zone)
}

// Describe shows the tenant that has the smallest share left.
func (g *gate) Describe(reading providers.Reading, claimed providers.Ledger) providers.Description {
	m, opened := reading.(*moment)
	granted, timed := claimed.(providers.TimedLedger)
	if !opened || !timed {
		return providers.Description{}
	} else if m.account.Err() != nil {
		return providers.Description{Message: m.account.Err().Error()}
	}
	description, fullest := providers.Description{State: providers.Open, Message: "no tenant has spent anything; " + m.renews(m.periods[0])}, 0.0
	tenants := m.account.Tenants()
	for _, resource := range g.budget.Resources {
		tenants = append(tenants, granted.Parts(g.budget.Pool(resource))...)
	}
	for _, name := range tenants {
		for _, l := range g.limits.Of(name) {
			spent, promised := m.account.Spent(name, string(l.Resource)), granted.Promised(l.Pool, name, m.periods[0])
			most := l.Most / tenant.Milli
			if share := (spent + promised) / most; share > fullest {
				fullest = share
				description.Value, description.Claimed, description.Headroom = &spent, &promised, new(most-spent-promised)
				description.Upper, description.Bound = &most, "at most "+l.Show(l.Most).String()
				description.Message = fmt.Sprintf("tenant %q has spent %s and been promised %s of %s hours of %s; %s",
					name, hours(l, spent), hours(l, promised), l.Show(l.Most), l.Resource, m.renews(m.periods[0]))
			}
		}
	}
	if fullest >= 1-roundingSlack {
		description.State = providers.Closed
	}
	return description
}
