package engine

import (
	"cmp"
	"maps"
	"slices"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
)

// A benefit is what a Retry is good for. Each policy's go in this order.
type benefit int

const (
	// letsAJobStart frees just the quota that a Workload which would pass lacks, or moves its own to another flavor.
	letsAJobStart benefit = iota
	// freesWanted frees some quota that such a Workload waits for.
	freesWanted
	// ownReason frees quota that most others could use.
	ownReason
	sharedReason
)

type dueRetry struct {
	*subject
	benefit benefit
}

// planRetries serves the held Workloads that have quota. Policies take turns at Retries, beginning with the one that has
// waited longest.
func (p *pass) planRetries() {
	p.tellHolders()
	byPolicy := map[string][]dueRetry{}
	for _, s := range p.held {
		p.guarded(s.tracked, func() {
			by := s.RetriedBy()
			if by == nil || s.Stage != decide.Reserved || s.write.busy(p.now) {
				p.planFor(s)
				return
			}
			byPolicy[by.Policy.Name] = append(byPolicy[by.Policy.Name], dueRetry{s, p.benefitOf(s, by)})
		})
	}
	lastRetry := p.engine.pace.lastRetry
	names := slices.SortedFunc(maps.Keys(byPolicy), func(a, b string) int { return cmp.Or(lastRetry[a]-lastRetry[b], cmp.Compare(a, b)) })
	for _, retries := range byPolicy {
		slices.SortStableFunc(retries, func(a, b dueRetry) int { return int(a.benefit - b.benefit) })
	}
	for i := 0; len(names) > 0; i++ {
		for _, name := range names {
			retry := byPolicy[name][i]
			p.guarded(retry.tracked, func() { p.planRetry(retry) })
		}
		names = slices.DeleteFunc(names, func(name string) bool { return len(byPolicy[name]) == i+1 })
	}
}

func (p *pass) benefitOf(s *subject, by *decide.Check) benefit {
	queue := p.engine.queueHolding(s.tracked)
	// Until those in the way are parked, the quota would only go to the next of them.
	wanted := queue != nil && !p.wants.parksDue[queue.Cohort] && p.wants.anyOf(queue, s.quotaInUse())
	switch {
	case s.Holder.MayMove || wanted && !s.Holder.WantedSince.IsZero():
		return letsAJobStart
	case wanted:
		return freesWanted
	case s.Findings.HoldBy(func(f *judge.Finding) bool { return f.Policy == by.Policy && f.Verdict.Own }):
		return ownReason
	default:
		return sharedReason
	}
}

func (p *pass) planRetry(retry dueRetry) {
	limit := otherRetries
	if retry.benefit <= freesWanted && p.plan.tokens[usefulRetries] > 0 {
		limit = usefulRetries
	}
	retry.Holder.RetryPaced = p.plan.tokens[limit] <= 0
	p.planWithin(retry.subject, limit)
}
