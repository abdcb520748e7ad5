package budget

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/providers"
)

// Describe shows the tenant that has the smallest share left.
func (g *gate) Describe(reading providers.Reading, claimed providers.Ledger) providers.Description {
	m, opened := reading.(*moment)
	granted, timed := claimed.(providers.TimedLedger)
	if !opened || !timed {
		return providers.Description{}
	}
	if m.account.Err() != nil {
		return providers.Description{Message: m.account.Err().Error()}
	}
	present := m.periods[0]
	description := providers.Description{
		State: providers.Open, Message: "no tenant has spent anything; " + m.renews(present),
		Tenants: &providers.Tenants{Elapsed: new(m.now.Sub(m.start).Seconds() / present.To.Sub(m.start).Seconds())},
	}
	fullest := 0.0
	for _, name := range m.tenants(granted) {
		for _, l := range g.limits.Of(name) {
			spent, promised, most := m.account.Spent(name, l.Name), granted.Promised(l.Pool, name, present), m.most(name, l, 0)
			use := providers.Use{Tenant: name, Limit: l.Name, Used: spent, Promised: promised, Most: most}
			description.Tenants.Uses = append(description.Tenants.Uses, use)
			if share := (spent + promised) / most; share > fullest {
				fullest = share
				description.Value, description.Claimed, description.Headroom = new(spent), new(promised), new(most-spent-promised)
				description.Upper, description.Bound = new(most), "at most "+hours(l, most).String()
				description.Message = fmt.Sprintf("tenant %q has spent %s and been promised %s of %s hours of %s; %s",
					name, hours(l, spent), hours(l, promised), hours(l, most), l.Name, m.renews(present))
			}
		}
	}
	if fullest >= 1-roundingSlack {
		description.State = providers.Closed
	}
	return description
}

// tenants lists, in order, those that have an entry in the account or the ledger.
func (m *moment) tenants(granted providers.Ledger) []string {
	names := m.account.Tenants()
	for _, kind := range m.limits.Kinds() {
		names = append(names, granted.Parts(kind.Pool)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
