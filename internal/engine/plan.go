package engine

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/patch"
	"sluice.dev/sluice/internal/workload"
)

const (
	// maxPlanned is how many writes of one kind a pass prepares. The next pass comes long before that many are made.
	maxPlanned = 256
	// At most so many delays end in any slot, which keeps renewals under two a second.
	endsPerSlot = 3
	slotSeconds = 2
)

// A plan is the writes of one pass.
type plan struct {
	byKind [decide.Kinds][]*Action
	// rewordings go last, as a whole backlog can be due one at once.
	rewordings []*Action
	tokens     [limits]int
	// ends counts the delays that end in each slot. It is nil until it is needed.
	ends map[int64]int
}

func (p *plan) inOrder() []*Action { return append(slices.Concat(p.byKind[:]...), p.rewordings...) }

// markGamble notes a gamble on the wake that was just planned, if there was room for it.
func (p *plan) markGamble(t *tracked, before int) {
	if wakes := p.byKind[decide.Wake]; len(wakes) > 0 && wakes[len(wakes)-1].tracked == t {
		wakes[len(wakes)-1].gambledBefore = before
	}
}

// planFor asks what a Workload is due, and plans that write unless it says nothing new or must wait for a later pass.
func (p *pass) planFor(s *subject) decide.Kind { return p.planWithin(s, otherRetries) }

// planWithin takes the limit that a Retry would count against.
func (p *pass) planWithin(s *subject, retries limit) decide.Kind {
	intent := decide.IntentOf(&s.Case)
	planned := p.add(s, intent, limitOf(intent.Kind, retries))
	if p.engine.simulation != nil {
		p.follow(s, intent.Kind, planned)
	}
	return intent.Kind
}

// add reports whether the write is in the plan.
func (p *pass) add(s *subject, intent decide.Intent, limit limit) bool {
	if intent.Kind == decide.Nothing || s.write.busy(p.now) || p.plan.tokens[limit] <= 0 {
		return false
	}
	order := patch.Order{Case: &s.Case, Intent: intent, Priority: s.turn.Priority}
	list := &p.plan.byKind[intent.Kind]
	if intent.Kind == decide.Hold || intent.Kind == decide.Tell {
		told := order.Told()
		// Nobody reads the words in a simulation.
		unread := p.engine.simulation != nil && (told == patch.OldReasons || intent.Kind == decide.Tell)
		if told == patch.PresentReasons || unread {
			return false
		}
		if told == patch.OldReasons {
			list = &p.plan.rewordings
		}
	}
	if len(*list) >= maxPlanned {
		return false
	}
	order.Spread = p.slotFrom
	*list = append(*list, newAction(s, order, limit))
	p.plan.tokens[limit]--
	return true
}

// slotFrom takes the first time, from the given one on, at which few other delays end.
func (p *pass) slotFrom(at time.Time) time.Time {
	if p.engine.simulation != nil {
		return workload.Later(at, p.now.Add(simulatedPark))
	}
	if p.plan.ends == nil {
		p.plan.ends = p.engine.endsOfDelays()
	}
	for p.plan.ends[at.Unix()/slotSeconds] >= endsPerSlot {
		at = at.Add(slotSeconds * time.Second)
	}
	p.plan.ends[at.Unix()/slotSeconds]++
	return at
}

func (e *Engine) endsOfDelays() map[int64]int {
	ends := map[int64]int{}
	for _, t := range e.inOrder {
		if sent := t.write.requeueAtSent; !sent.IsZero() {
			ends[sent.Unix()/slotSeconds]++
		} else if t.object.OurDelay() {
			ends[t.object.RequeueAt.Unix()/slotSeconds]++
		}
	}
	return ends
}
