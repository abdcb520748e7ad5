package cloud

import (
	"slices"
	"unique"

	"sluice.dev/sluice/providers"
)

// grants are the granted pods that are on no Node yet, as one ledger has them so far.
type grants struct {
	booked int
	// counted keeps a pod set from counting twice, when two gates cover it or an elastic job has two slices.
	counted map[providers.Member]int
	plan    *plan
	// verdicts stand until the plan changes.
	verdicts map[unique.Handle[string]]providers.Verdict
}

// grantsIn also returns the jobs that the judged Workload has put to earlier gates.
func (s *survey) grantsIn(ledger providers.Ledger) (*grants, []*job) {
	booked, tried := ledger.Details(s.gate.scope)
	if s.grants[ledger] == nil {
		s.grants[ledger] = &grants{counted: map[providers.Member]int{}, plan: s.planFor(pods{}), verdicts: map[unique.Handle[string]]providers.Verdict{}}
	}
	g := s.grants[ledger]
	for _, j := range s.jobsIn(booked[g.booked:]) {
		own := pods{}
		for _, set := range j.sets {
			if count := g.uncounted(j, set); count > 0 && s.candidatesFor(set.shape).uncovered == "" {
				g.counted[set.member], own = set.pods, g.plan.place(set.shape, count, own)
			}
		}
		if len(own) > 0 {
			g.plan = s.planFor(g.plan.waiting.plus(own))
			clear(g.verdicts)
		}
	}
	g.booked = len(booked)
	return g, s.jobsIn(tried)
}

func (s *survey) jobsIn(details []any) (jobs []*job) {
	for _, detail := range details {
		switch c := detail.(type) {
		case claim:
			if c.account == "" || c.account == s.ID {
				jobs = append(jobs, c.job)
			}
		case providers.RecordedDetail:
			jobs = append(jobs, s.gate.recordedJob(c))
		}
	}
	return jobs
}

// uncounted is how many pods of a set are neither on a Node nor in the plan.
func (g *grants) uncounted(j *job, set podSet) int {
	placed, member := 0, set.member
	for _, member.Group = range j.groups {
		placed += g.plan.placed[member]
	}
	return set.pods - max(placed, g.counted[set.member])
}

func (g *grants) judge(j *job, tried []*job) providers.Verdict {
	if len(tried) > 0 || slices.ContainsFunc(j.sets, func(set podSet) bool { return g.uncounted(j, set) != set.pods }) {
		return g.judgeAfresh(j, tried)
	}
	verdict, known := g.verdicts[j.key]
	if !known {
		verdict = g.judgeAfresh(j, nil)
		g.verdicts[j.key] = verdict
	}
	return verdict
}

func (g *grants) judgeAfresh(j *job, tried []*job) providers.Verdict {
	own, seen := pods{}, map[providers.Member]bool{}
	var uncovered *providers.Verdict
	for _, each := range append([]*job{j}, tried...) {
		for _, set := range each.sets {
			if verdict, apart := g.plan.verdictOnShape(set.shape); apart && each == j && verdict.State != providers.Open {
				return verdict
			} else if apart && each == j {
				uncovered = &verdict
			} else if count := g.uncounted(each, set); !apart && count > 0 && !seen[set.member] {
				seen[set.member], own = true, g.plan.place(set.shape, count, own)
			}
		}
	}
	verdict := g.plan.verdictOn(own)
	if verdict.State == providers.Open && uncovered != nil {
		if len(own) > 0 {
			uncovered.Message = providers.Textf("%s; and %s", verdict.Message, uncovered.Message)
		}
		return *uncovered
	}
	if last := j.sets[len(j.sets)-1]; verdict.State == providers.Closed && len(g.plan.rank(last.shape, last.pods)) > 1 {
		verdict.Message = providers.Textf("%s; the other machines that could run it have no room either", verdict.Message)
	}
	return verdict
}
