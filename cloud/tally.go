package cloud

import (
	"maps"
	"slices"
	"unique"

	"sluice.dev/sluice/providers"
)

// A tally is the granted pods that are on no Node yet, as one ledger has them so far.
type tally struct {
	*survey
	ledger providers.Ledger
	booked int
	// counted keeps a pod set from counting twice, when two gates cover it or an elastic job has two slices.
	counted map[providers.Member]int
	waiting batches

	// plan and verdicts stand until waiting changes.
	plan     *plan
	verdicts map[unique.Handle[string]]providers.Verdict
}

type batches map[*offer]batch

// A plan is the machines to add for some batches, and what they take.
type plan struct {
	machines map[*offer]int
	// crowded holds the pools whose machines are a worst case, as unlike pods wait for the same Nodes.
	crowded map[*offer]bool
	spent   spending
}

// tallyOf also returns the orders that the judged Workload has put to earlier gates.
func (s *survey) tallyOf(ledger providers.Ledger) (*tally, []*order) {
	booked, tried := ledger.Details(s.gate.scope)
	if s.tally == nil || s.tally.ledger != ledger {
		s.tally = &tally{
			survey: s, ledger: ledger, counted: make(map[providers.Member]int, len(booked)), waiting: batches{},
			verdicts: map[unique.Handle[string]]providers.Verdict{},
		}
	}
	t := s.tally
	for _, o := range s.ordersIn(booked[t.booked:]) {
		for _, d := range o.demands {
			if pods := t.uncounted(o, d); pods > 0 {
				t.counted[d.member] = d.pods
				t.waiting.add(s.fitOf(d.shape), pods)
				t.plan = nil
				clear(t.verdicts)
			}
		}
	}
	t.booked = len(booked)
	return t, s.ordersIn(tried)
}

func (s *survey) ordersIn(details []any) (orders []*order) {
	for _, detail := range details {
		switch c := detail.(type) {
		case claim:
			if c.account == "" || c.account == s.ID {
				orders = append(orders, c.order)
			}
		case providers.RecordedDetail:
			orders = append(orders, s.gate.recordedOrder(c))
		}
	}
	return orders
}

// uncounted is how many pods of a set are neither on a Node nor in the tally.
func (t *tally) uncounted(o *order, d demand) int {
	placed, member := 0, d.member
	for _, member.Group = range o.groups {
		placed += t.placed[member]
	}
	return d.pods - max(placed, t.counted[d.member])
}

func (b batches) add(f *fit, pods int) {
	if b[f.site.offer] == nil {
		b[f.site.offer] = batch{}
	}
	b[f.site.offer][f] += pods
}

// plus shares with b the batches that more does not touch.
func (b batches) plus(more batches) batches {
	sum := maps.Clone(b)
	for o, added := range more {
		sum[o] = maps.Clone(added)
		for f, pods := range b[o] {
			sum[o][f] += pods
		}
	}
	return sum
}

func (t *tally) standing() *plan {
	if t.plan == nil {
		t.plan = t.planFor(t.waiting)
	}
	return t.plan
}

func (s *survey) planFor(all batches) *plan {
	p := &plan{machines: map[*offer]int{}, crowded: map[*offer]bool{}, spent: spending{}}
	offers := slices.SortedFunc(maps.Keys(all), choosierFirst)
	for _, o := range offers {
		if slices.ContainsFunc(offers, func(other *offer) bool { return other != o && o.overlaps(other) }) {
			// Two pools must not both count on one Node's room.
			p.machines[o], p.crowded[o] = all[o].pods(), true
		} else {
			p.machines[o], p.crowded[o] = all[o].nodes(), len(all[o]) > 1
		}
		o.spend(p.machines[o], p.spent, s.late)
	}
	return p
}

func (t *tally) judge(o *order, tried []*order) providers.Verdict {
	plain := len(tried) == 0 && !slices.ContainsFunc(o.demands, func(d demand) bool { return t.uncounted(o, d) != d.pods })
	if verdict, known := t.verdicts[o.key]; known && plain {
		return verdict
	}
	own, seen := batches{}, map[providers.Member]bool{}
	for _, each := range append([]*order{o}, tried...) {
		for _, d := range each.demands {
			f := t.fitOf(d.shape)
			if verdict, refused := refuse(f); refused && each == o {
				return t.remember(o, plain, verdict)
			}
			if pods := t.uncounted(each, d); pods > 0 && !seen[d.member] {
				seen[d.member] = true
				own.add(f, pods)
			}
		}
	}
	return t.remember(o, plain, t.verdictOn(own))
}

func (t *tally) remember(o *order, plain bool, verdict providers.Verdict) providers.Verdict {
	if plain {
		t.verdicts[o.key] = verdict
	}
	return verdict
}
