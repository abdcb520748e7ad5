package engine

import (
	"slices"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// serveUnjudged is for a Workload that may start whatever the gates say, whose verdict is left over, or that is stranded.
func (p *pass) serveUnjudged(t *tracked) {
	s := p.subjectOf(t)
	if p.mayStart(t) {
		claims := p.takenBy(t)
		p.bookGranted(t, claims)
		if s.Grant == nil {
			s.Grant = &workload.Grant{Job: t.object.Job, Claims: claims}
		}
	}
	p.planFor(s)
}

// reconsider judges Workloads that have a Ready. Those that lose it are booked last, so that only the excess does.
func (p *pass) reconsider(list []*tracked) {
	var takenBack []*tracked
	for _, t := range list {
		p.guarded(t, func() {
			s := p.subjectOf(t)
			s.Findings = p.judgeAdmission(s, nil)
			intent := p.planWithin(s, usefulRetries)
			if intent == decide.TakeBack {
				takenBack = append(takenBack, t)
			} else {
				p.bookGranted(t, ledger.Larger(p.takenBy(t), s.Findings.Claims()))
			}
		})
	}
	for _, t := range takenBack {
		p.guarded(t, func() { p.bookGranted(t, p.takenBy(t)) })
	}
}

func (p *pass) serveHolder(t *tracked) {
	s := p.subjectOf(t)
	if s.Stage == decide.Retrying {
		s.Policies = p.stillAsked(t)
	}
	s.Findings = p.judgeAdmission(s, nil)
	if !s.Findings.Hold() && !p.kept.Empty() {
		s.Findings = p.judgeAdmission(s, p.kept)
		s.OnlyInLine = s.Findings.Hold()
	}
	if !s.Findings.Hold() {
		p.planFor(s)
		p.bookGranted(t, s.Findings.Claims())
		return
	}
	s.Holder.BehindPaused = p.pauses != nil && p.isBehindPaused(t, p.engine.queueHolding(t))
	if s.OnlyInLine {
		p.kept.KeepPlace(s.Findings)
	} else {
		p.moveIfItMay(s)
		p.round.KeepPlace(s.Findings)
	}
	p.round.CountWaiting(s.Findings, t.view, s.HeldSince, workload.Held)
	t.keepsQuota = !s.GivesQuotaBack()
	p.held = append(p.held, s)
}

// serveUnlisted keeps a Workload's room in the moment between its reservation and Kueue's listing of the checks on its flavors.
func (p *pass) serveUnlisted(t *tracked) {
	s := p.subjectOf(t)
	s.Policies = p.engine.countedUnder(t)
	if len(s.Policies) == 0 || policy.Elapsed(t.object.ReservedAt, p.now, decide.KeepTime) {
		return
	}
	if findings := p.judgeAdmission(s, p.kept); !findings.Hold() {
		p.kept.KeepRoom(findings)
	}
}

func (p *pass) judgeAdmission(s *subject, behind *judge.Line) judge.Findings {
	view := p.engine.viewOf(s.tracked)
	return p.ask(s, judge.Subject{View: view, Fault: s.viewFault, Policies: s.Policies, Behind: behind})
}

// stillAsked leaves out the policies whose checks have left the queue. Kueue removes their entries only after a delay.
func (p *pass) stillAsked(t *tracked) []*policy.Policy {
	last := p.engine.choicesOf(t).Last()
	if last == nil {
		return t.situation.Policies
	}
	return slices.DeleteFunc(slices.Clone(t.situation.Policies), func(pol *policy.Policy) bool { return !slices.Contains(last.Policies, pol) })
}

// moveIfItMay keeps quota and room on another flavor for a held Workload that would pass there, and can be steered there.
func (p *pass) moveIfItMay(s *subject) {
	queue := p.engine.queueHolding(s.tracked)
	if queue == nil || !s.Findings.HoldBy((*judge.Finding).Steers) {
		return
	}
	// What it has of other resources, it can have again.
	expected := p.quota().expected
	expected.Free(queue, s.quotaInUse())
	w := p.waiterOf(s)
	expected.Take(queue, s.quotaInUse())
	f := w.forecast
	if f.Outcome != forecast.Passes || f.Reach != forecast.Free || !w.choices.Excludes(f.Avoids, s.object.Assignment) {
		return
	}
	if w.judgeBehind(p.kept, f.Option).Hold() {
		return
	}
	s.Holder.MayMove = true
	expected.Take(queue, f.Option.Uses)
	p.kept.KeepRoom(f.Findings)
}
