package budget

import (
	"fmt"
	"math"
	"strings"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/wallclock"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/internal/tenant"
)

// hours shows resource-hours to a hundredth, in the notation of their limit.
func hours(l tenant.Limit, amount float64) fmt.Stringer {
	if amount >= 1 {
		return l.Show(math.Round(amount*100) * (tenant.Milli / 100))
	}
	return l.Show(math.Round(max(0, amount)*1e4) * tenant.Milli / 1e4)
}

// takes is what a need's whole run takes of one limit.
func (n *need) takes(limit int) string {
	l, claim := n.limits[limit], n.claims[limit]
	return fmt.Sprintf("%s hours of %s%s", hours(l, claim.Amount*claim.Lasts.Hours()), l.Name, n.origins[limit])
}

func (m *moment) renews(period providers.Stretch) string {
	return fmt.Sprintf("it renews %s %s", wallclock.Words(period.To, m.now), m.calendar.Zone)
}

// fits is the commonest message, at no allocation.
type fits need

func (f *fits) String() string {
	var parts []string
	for i := range f.limits {
		parts = append(parts, (*need)(f).takes(i))
	}
	return fmt.Sprintf("needs %s, which tenant %q has left", strings.Join(parts, " and "), f.tenant)
}

func (b *balance) String() string {
	var parts []string
	for i, l := range b.need.limits {
		parts = append(parts, fmt.Sprintf("%s of %s hours of %s", hours(l, b.left[i]), hours(l, b.most[i]), l.Name))
	}
	return fmt.Sprintf("tenant %q had %s left", b.need.tenant, strings.Join(parts, " and "))
}

type tooLarge struct {
	*balance
	limit int
}

func (t *tooLarge) String() string {
	const words = "needs %s, more than the whole budget of %s a %s for tenant %q, so it %s unless that is raised or its run time is cut"
	l := t.need.limits[t.limit]
	return fmt.Sprintf(words, t.need.takes(t.limit), hours(l, t.most[t.limit]), strings.ToLower(string(t.moment.calendar.Per)), t.need.tenant, l.CannotStart())
}

type shortfall struct {
	*balance
	limit, period int
	needs, left   float64
}

func (s *shortfall) String() string {
	m, l, claim := s.moment, s.need.limits[s.limit], s.need.claims[s.limit]
	period, most := m.periods[s.period], s.most[s.limit]
	words := fmt.Sprintf("needs %s for a run of %s", s.need.takes(s.limit), text.Duration(claim.Lasts))
	if s.period > 0 {
		words += fmt.Sprintf(", %s of them in the period from %s", hours(l, s.needs), wallclock.Words(period.From, m.now))
		most = l.Most / tenant.Milli
	} else if m.now.Add(claim.Lasts).After(period.To) {
		words += fmt.Sprintf(", %s of them in this period", hours(l, s.needs))
	}
	left := hours(l, s.left).String()
	if left == hours(l, s.needs).String() {
		left = "just under " + left
	}
	return fmt.Sprintf("%s, and tenant %q has %s of %s left; %s", words, s.need.tenant, left, hours(l, most), m.renews(period))
}
