package metrics

import (
	"cmp"
	"maps"
	"slices"

	"sluice.dev/sluice/providers"
)

const (
	// mostUses and mostNamespaces bound the series of one gate.
	mostUses, mostNamespaces = 200, 200
	// otherNamespaces stands for all beyond that. No namespace has such a name.
	otherNamespaces = "(other)"
	secondsInHour   = 3600
)

// tenants shows the uses that are nearest to their limits.
func (g gauges) tenants(policy, gate string, tenants *providers.Tenants) {
	share := func(use providers.Use) float64 { return (use.Used + use.Promised) / use.Most }
	uses := slices.SortedStableFunc(slices.Values(tenants.Uses), func(a, b providers.Use) int { return cmp.Compare(share(b), share(a)) })
	if tenants.Elapsed != nil {
		g.set(budgetElapsed, *tenants.Elapsed, policy, gate)
	}
	for _, use := range uses[:min(len(uses), mostUses)] {
		labels := []string{policy, gate, use.Tenant, use.Limit}
		if tenants.Elapsed == nil {
			g.set(tenantUsed, use.Used, labels...)
			g.set(tenantLimit, use.Most, labels...)
			continue
		}
		g.set(budgetLimit, use.Most*secondsInHour, labels...)
		g.set(budgetSpent, use.Used*secondsInHour, labels...)
		g.set(budgetLeft, (use.Most-use.Used-use.Promised)*secondsInHour, labels...)
	}
}

// countWaits adds to each namespace the seconds that its Workloads have waited for a gate.
func (m *Metrics) countWaits(o owner, waiting map[string]int, seconds float64) {
	if m.namespaces[o] == nil {
		m.namespaces[o] = map[string]bool{}
	}
	known := m.namespaces[o]
	for _, namespace := range slices.Sorted(maps.Keys(waiting)) {
		label := namespace
		if !known[label] && len(known) >= mostNamespaces {
			label = otherNamespaces
		}
		known[label] = true
		m.waits.WithLabelValues(o.policy, o.gate, label).Add(float64(waiting[namespace]) * seconds)
	}
}
