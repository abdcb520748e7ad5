package engine

import (
	"slices"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// firmness is how surely a Workload would be held, were it given quota.
type firmness int

const (
	// mayPass would pass, or wait only for rampUp or for a policy that does not park.
	mayPass firmness = iota
	// heldInDoubt is held for want of an answer. That parks nobody, and wakes nobody.
	heldInDoubt
	heldForSure
)

func firmnessOf(findings judge.Findings) (firmest firmness) {
	for f := range findings.Holding() {
		switch {
		case f.Cause == judge.RampUp || !f.Policy.Parks(f.Gate):
		case inDoubt(f):
			firmest = max(firmest, heldInDoubt)
		default:
			return heldForSure
		}
	}
	return firmest
}

func inDoubt(f *judge.Finding) bool {
	return unanswered(f) || f.Cause == judge.GateFailed || f.Cause == judge.InvalidPolicy || f.Cause == judge.InvalidAdmission
}

// A trial is the findings on one option.
type trial struct {
	*option
	findings judge.Findings
}

// gatesPass is true even if it must wait for rampUp.
func (t trial) gatesPass() bool {
	return !t.findings.HoldBy(func(f *judge.Finding) bool { return f.Cause != judge.RampUp })
}

// An outlook is what a Workload would meet at its next reservation.
type outlook struct {
	// trial is the one that counts. It has no option if there is nothing to judge.
	trial
	firmness firmness
	// passing are the options on which the gates let it through.
	passing []trial
	// avoids is how it should be steered.
	avoids []workload.Exclusion
}

// outlookOf judges each option. A Workload that was held on its last admission is likely to get the same again, so
// another option counts only if it is steered there, or only that has quota.
func (p *pass) outlookOf(t *tracked, s *situation, pr *prospects) (o outlook) {
	var last trial
	if pr.last != nil && (s.retried || t.object.Stage == workload.Reserved) {
		last = p.try(t, s, pr.last)
	}
	var held []trial
	for i, option := range pr.options {
		tried := last
		if option != last.option {
			tried = p.try(t, s, option)
		}
		if firm := firmnessOf(tried.findings); i == 0 {
			o.trial, o.firmness = tried, firm
		} else {
			o.firmness = min(o.firmness, firm)
		}
		if tried.gatesPass() {
			o.passing = append(o.passing, tried)
		} else if pr.steers {
			held = append(held, tried)
		}
	}
	if pr.steers && !s.mayBeRunning() {
		o.avoids = p.exclusions(t, held, o.passing, last)
	}
	excluded := func(t trial) bool { return p.engine.cluster.Excludes(o.avoids, t.assignment) }
	hasQuota := func(t trial) bool { return p.quota().has(pr.queue, t.uses) }
	if o.passing = slices.DeleteFunc(o.passing, excluded); len(o.passing) > 0 {
		o.trial = o.passing[max(0, slices.IndexFunc(o.passing, hasQuota))]
	}
	switch {
	case last.option == nil || excluded(last):
	case last.gatesPass():
		o.trial, o.firmness, o.passing = last, mayPass, append(o.passing, last)
	case s.couldPreempt:
		o.trial, o.firmness = last, firmnessOf(last.findings)
	case len(o.passing) == 0 || hasQuota(last) || !hasQuota(o.trial):
		o.trial = last
	}
	return o
}

func (p *pass) try(t *tracked, s *situation, o *option) trial {
	if len(o.policies) == 0 {
		return trial{option: o}
	}
	if o.view == nil {
		o.view, o.fault = p.engine.view(t.object, o.assignment)
	}
	subject := p.subjectOf(t, s)
	subject.View, subject.Fault, subject.Policies = o.view, o.fault, o.policies
	return trial{o, p.round.WithRampUp(p.round.Judge(subject), subject)}
}

// exclusions keep a Workload from the options on which a policy that steers holds it, if it would pass on another.
func (p *pass) exclusions(t *tracked, held, passing []trial, last trial) []workload.Exclusion {
	var avoid, keep []*workload.Assignment
	for _, tried := range passing {
		// Kueue would give it that size again, and not its smallest.
		if last.option != nil && !last.gatesPass() && tried.assignment.SameFlavors(last.assignment) {
			held = append(held, last)
		} else {
			keep = append(keep, tried.assignment)
		}
	}
	for _, tried := range held {
		if tried.findings.HoldBy(steers) {
			avoid = append(avoid, tried.assignment)
		} else if tried.findings.HoldBy(unanswered) {
			return t.object.Avoids
		}
	}
	if len(keep) == 0 {
		return nil
	}
	return p.engine.cluster.Exclusions(avoid, keep)
}

func steers(f *judge.Finding) bool { return f.Policy.Steer && f.Cause != judge.RampUp && !inDoubt(f) }
