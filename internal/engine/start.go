package engine

import (
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
)

// startOf works out what can be said of when a held Workload starts. That asks the gates many times, so it is done only
// for a write that is about to be made.
func (p *pass) startOf(s *subject) (start workload.Start) {
	p.guarded(s.tracked, func() {
		questions := p.questionsFor(s)
		if len(questions) == 0 {
			return
		}
		start.NotBefore = p.round.NotBefore(questions)
		start.RoomFreeBy = p.roomFreeBy(s.Findings)
		// Room that is only kept for others is not in the round's ledger, so any size would seem to pass.
		if !s.OnlyInLine && !s.MayBeRunning() {
			start.Smaller = p.round.Smaller(questions[0])
		}
	})
	return start
}

// questionsFor has one for each assignment that the Workload has or could get, as it starts on whichever opens first.
func (p *pass) questionsFor(s *subject) (questions []judge.Subject) {
	question := judge.Subject{Object: s.object, HeldSince: s.DeadlineFrom(), Credit: p.creditOf(s.tracked)}
	if s.Stage != decide.Queued && s.Stage != decide.Parked {
		question.View, question.Policies = p.engine.viewOf(s.tracked), s.Policies
		question.Fault = s.viewFault
		questions = append(questions, question)
	}
	for _, option := range p.engine.choicesOf(s.tracked).Options {
		if option.View == nil {
			option.View, option.Fault = p.engine.view(s.object, option.Assignment)
		}
		question.View, question.Fault, question.Policies = option.View, option.Fault, option.Policies
		questions = append(questions, question)
	}
	return questions
}

// roomFreeBy is when the last of the jobs that have the room must have ended. It is zero if any may run on for ever.
// The end of a job frees nothing that a budget has been charged.
func (p *pass) roomFreeBy(findings judge.Findings) (last time.Time) {
	var needs []ledger.Claim
	for f := range findings.Holding() {
		if f.Gate != nil && f.Gate.Budget() == nil {
			needs = append(needs, f.Needs()...)
		}
	}
	if len(needs) == 0 || findings.Hopeless() {
		return last
	}
	for _, t := range p.engine.inOrder {
		hasRoom := t.object.Stage == workload.Running || t.stage() == decide.Granted
		if !hasRoom || !ledger.Overlap(p.roomOf(t), needs) {
			continue
		}
		run := p.engine.viewOf(t).MaxRun
		if run == 0 || t.object.Stage != workload.Running {
			return time.Time{}
		}
		last = workload.Later(last, t.object.AdmittedAt.Add(run).Add(time.Second))
	}
	return last
}

// roomOf asks the gates only about a Workload with no grant, such as one that began before the policy.
func (p *pass) roomOf(t *tracked) []ledger.Claim {
	if t.grant() != nil || p.now.Before(t.crashedUntil) {
		return t.grantedClaims()
	}
	return p.takenBy(t)
}
