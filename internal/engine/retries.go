package engine

import (
	"cmp"
	"maps"
	"slices"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
)

// A use is what a Retry is good for. Each policy's go in this order.
type use int

const (
	// letsAJobStart frees quota that a Workload which would pass waits for, or moves its own to another flavor.
	letsAJobStart use = iota
	// ownReason frees quota that most others could use.
	ownReason
	sharedReason
	uses
)

type dueRetry struct {
	draft
	intent intent
	use    use
}

// enterRetry lets a Retry compete for a turn, unless as many like it have been entered as could be made.
func (p *pass) enterRetry(d draft, in intent) bool {
	retry := dueRetry{d, in, sharedReason}
	// Who waits in this pass is not known yet.
	if d.situation.mayMove || p.freesWanted(d.tracked, p.engine.wanted) {
		retry.use = letsAJobStart
	} else if d.findings.HoldBy(func(f *judge.Finding) bool { return f.Policy == in.by.policy && f.Verdict.Own }) {
		retry.use = ownReason
	}
	entered := p.retries[in.by.policy]
	if len(entered[retry.use]) >= usefulRetryBurst {
		return false
	}
	entered[retry.use] = append(entered[retry.use], retry)
	p.retries[in.by.policy] = entered
	return true
}

func (p *pass) freesWanted(t *tracked, wanted wants) bool {
	queue := p.engine.queueHolding(t)
	return queue != nil && len(wanted) > 0 && wanted.anyOf(queue, t.usesNow())
}

// planRetries lets the policies take turns, beginning with the one that has waited longest. Those left over are given a reason.
func (p *pass) planRetries() {
	pace := &p.engine.pace
	var lines [][]dueRetry
	for _, pol := range slices.SortedFunc(maps.Keys(p.retries), func(a, b *policy.Policy) int {
		return cmp.Or(cmp.Compare(pace.lastRetry[a.Name], pace.lastRetry[b.Name]), cmp.Compare(a.Name, b.Name))
	}) {
		entered := p.retries[pol]
		lines = append(lines, slices.Concat(entered[:]...))
	}
	for ; len(lines) > 0; lines = slices.DeleteFunc(lines, func(line []dueRetry) bool { return len(line) == 0 }) {
		for i, line := range lines {
			p.planRetry(line[0])
			lines[i] = line[1:]
		}
	}
}

func (p *pass) planRetry(retry dueRetry) {
	// Until those in the way are parked, the quota would only go to the next of them.
	useful := retry.situation.mayMove || p.freesWanted(retry.tracked, p.wanted) && !p.parksDue[p.engine.queueHolding(retry.tracked).Cohort]
	switch {
	case useful && p.budget[usefulRetries] > 0:
		p.queue(retry.draft, retry.intent, usefulRetries)
	case p.budget[otherRetries] > 0:
		p.queue(retry.draft, retry.intent, otherRetries)
	default:
		p.plan(retry.draft, intent{kind: Hold})
	}
}
