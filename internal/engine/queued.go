package engine

import (
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

const (
	// reserveTime is how long room is kept for a Workload that Kueue has quota for. Kueue needs a second.
	reserveTime = 5 * time.Second
	// firstTryTime is left to Kueue before a new Workload is parked. Its scheduler writes from its own copy, whatever the
	// version. That would undo a park made meanwhile, and a preemptor could then evict its victim twice.
	firstTryTime = 2 * time.Second
	// handOverTime is allowed where others must first give their quota up.
	handOverTime = time.Minute
)

// A turn is when, in a pass, a Workload without quota is served.
type turn int

const (
	// inLine is by priority and age, among those that have quota.
	inLine turn = iota
	// afterReserved is for a queue in which Kueue has passed over a Workload that seemed to have quota.
	afterReserved
	// atTheEnd is for those whose queue has no quota for them.
	atTheEnd
	turns
)

// serveQueued judges a Workload without quota, and keeps its place or its room. That grants nothing: it is judged afresh
// once it has quota. If its turn has not come, that turn is returned.
func (p *pass) serveQueued(t *tracked, now turn) turn {
	if t.situation.stage == queued && len(t.object.Avoids) == 0 && !p.engine.enforcesNear(t) {
		return now
	}
	pr := p.engine.prospectsOf(t)
	s := p.queuedSituation(t, pr)
	quotaComes := func(o *option) bool {
		return s.couldPreempt || p.quota().has(pr.queue, o.uses) || s.keepsTurn() && p.quota().wouldHave(pr.queue, o.uses)
	}
	switch {
	case now == atTheEnd:
	case s.setAside || !pr.any(quotaComes):
		return atTheEnd
	case now == inLine && p.passedOver[pr.queue] && !s.keepsTurn():
		return afterReserved
	}
	o := p.outlookOf(t, &s, pr)
	passes := o.option != nil && !o.findings.Hold()
	if now != atTheEnd && passes && !quotaComes(o.option) {
		return atTheEnd
	}
	if !passes || now == atTheEnd || s.stage == parked {
		t.dueQuotaSince = time.Time{}
	} else if t.dueQuotaSince.IsZero() {
		t.dueQuotaSince = p.now
	}
	s.firmness = o.firmness
	if d := (draft{pass: p, tracked: t, situation: s, findings: o.findings, avoids: o.avoids}); s.stage == queued && s.firmness == heldForSure {
		p.parkable = append(p.parkable, d)
	} else {
		p.planQueued(d)
	}
	switch {
	case passes:
		p.keepRoom(t, &s, pr, &o, now)
	case o.option != nil:
		if now != atTheEnd {
			p.round.KeepPlace(o.findings)
		}
		if s.stage == parked {
			p.round.CountWaiting(o.findings, o.view, s.heldSince, s.reasonWhileHeld())
		}
	}
	return now
}

func (p *pass) queuedSituation(t *tracked, pr *prospects) situation {
	s := p.engine.situationOf(t)
	s.checks, s.policies = slices.Clip(s.checks), slices.Clip(s.policies)
	for _, name := range pr.checks {
		s.add(check{name: name, policy: p.engine.checks[name], index: -1, state: kueue.CheckStatePending})
	}
	s.setAside = s.setAside || pr.stopped || s.mayBeRunning()
	s.justSubmitted = !policy.Elapsed(t.object.CreationTimestamp.Time, p.now, firstTryTime)
	s.couldPreempt = !s.setAside && p.quota().couldPreempt(t, pr)
	return s
}

// planParks comes when it is known who waits for which quota.
func (p *pass) planParks() {
	for _, d := range p.parkable {
		pr := d.tracked.prospects
		if d.situation.inTheWay = p.wanted.inTheWay(d.tracked, pr); p.planQueued(d) == Park && d.situation.inTheWay {
			p.parksDue[pr.queue.Cohort] = true
		}
	}
}

func (p *pass) planQueued(d draft) Kind {
	d.situation.offCourse = !slices.Equal(d.avoids, d.tracked.object.Avoids)
	in := intentOf(&d.situation, d.findings, p.now)
	// Steering that the API server has just refused must not keep a Workload parked.
	if in.kind == Steer && d.tracked.write.refused {
		d.situation.offCourse = false
		if instead := intentOf(&d.situation, d.findings, p.now); instead.kind != nothing && instead.kind != Hold {
			in = instead
		}
	}
	p.plan(d, in)
	return in.kind
}

// keepRoom is for a Workload that would pass. One that Kueue passes over for too long holds up nobody.
func (p *pass) keepRoom(t *tracked, s *situation, pr *prospects, o *outlook, now turn) {
	hasQuota := p.quota().has(pr.queue, o.uses)
	passedOver := !t.dueQuotaSince.IsZero() && p.now.Sub(t.dueQuotaSince) > s.patience()
	for _, passing := range o.passing {
		for _, use := range passing.uses {
			if !s.setAside && (passedOver || !hasQuota && p.quota().lacks(pr.queue, use)) {
				p.wanted.add(t, pr.queue, use)
			}
		}
	}
	if passedOver {
		p.passedOver[pr.queue] = true
		return
	}
	p.round.KeepRoom(o.findings)
	if hasQuota && !s.setAside {
		p.quota().take(pr.queue, o.uses, false)
	}
	// Those who wait for a start never give their quota back, so one who needs that quota must not take the start.
	if now == atTheEnd || hasQuota && (t.dueQuotaSince.IsZero() || p.now.Sub(t.dueQuotaSince) <= reserveTime) {
		for _, pol := range o.policies {
			p.round.CountStart(pol, p.now)
		}
	}
}

// keepsTurn reports whether StrictFIFO has held the Workload, so that those behind it must give way even with their quota.
func (s *situation) keepsTurn() bool {
	return !s.heldSince.IsZero() && slices.ContainsFunc(s.policies, func(p *policy.Policy) bool { return p.Strict && !p.Shadow })
}

// patience is how long Kueue may take to reserve quota for the Workload.
func (s *situation) patience() time.Duration {
	patience := reserveTime
	if s.preemptor {
		patience = handOverTime
	}
	for _, p := range s.policies {
		if p.Strict && s.keepsTurn() {
			patience = max(patience, handOverTime+p.LongestHold())
		}
	}
	return patience
}

// mayMove reports whether a held Workload with quota would pass on another flavor that has quota, and keeps that for it.
func (p *pass) mayMove(t *tracked, s *situation) bool {
	pr := p.engine.prospectsOf(t)
	o := p.outlookOf(t, s, pr)
	if !p.engine.cluster.Excludes(o.avoids, t.object.Assignment) || o.findings.Hold() {
		return false
	}
	more := slices.DeleteFunc(slices.Clone(o.uses), func(use workload.Use) bool {
		return slices.ContainsFunc(t.usesNow(), func(has workload.Use) bool { return has.Of == use.Of })
	})
	if !p.quota().has(pr.queue, more) {
		return false
	}
	p.quota().take(pr.queue, more, false)
	p.round.KeepRoom(o.findings)
	return true
}
