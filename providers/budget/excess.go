package budget

import (
	"sluice.dev/sluice/providers"
)

var _ providers.Pauser = (*gate)(nil)

// Excesses goes by what was spent. What was only promised is no reason to stop a job.
func (g *gate) Excesses(reading providers.Reading) (all []providers.Excess) {
	m, opened := reading.(*moment)
	if !opened || m.account.Err() != nil {
		return nil
	}
	for _, name := range m.account.Tenants() {
		for _, l := range g.limits.Of(name) {
			if m.account.Spent(name, l.Name) < m.most(name, l, 0) {
				continue
			}
			const words = "tenant %q has spent all its %s hours of %s; %s"
			message := providers.Textf(words, name, hours(l, m.most(name, l, 0)), l.Name, m.renews(m.periods[0]))
			all = append(all, providers.Excess{Pool: l.Pool, Part: name, Message: message})
		}
	}
	return all
}
