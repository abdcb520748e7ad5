package engine

import (
	"cmp"
	"slices"

	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

// wants are what the waiters that would pass are waiting for.
type wants struct {
	byQuota map[cohortQuota]want
	// lastInStrict is the turn of the last of them in each StrictFIFO queue.
	lastInStrict map[*queues.Queue]workload.Turn
	// ofHeld are those that only held Workloads keep from quota.
	ofHeld []*waiter
	// parksDue are the cohorts with Workloads that are in the way, and not parked yet.
	parksDue map[string]bool
}

type cohortQuota struct {
	cohort string
	of     workload.FlavorResource
}

type want struct {
	// last is the turn of the one that Kueue would come to last, and largest the most that any asks for.
	last    workload.Turn
	largest float64
	// queue is nil if they are in several.
	queue *queues.Queue
}

func newWants() wants {
	return wants{byQuota: map[cohortQuota]want{}, lastInStrict: map[*queues.Queue]workload.Turn{}, parksDue: map[string]bool{}}
}

func (p *pass) noteWants(w *waiter) {
	queue, turn, q := w.choices.Queue, w.object.Turn, p.quota()
	if last, known := p.wants.lastInStrict[queue]; queue.Strict && (!known || last.Compare(turn) < 0) {
		p.wants.lastInStrict[queue] = turn
	}
	// What it lacks is then not known, so it wants all that it could have.
	guessedWrong := w.due.passedOver || w.object.Refusal == workload.NoNodes
	if w.forecast.Reach == forecast.Free && !guessedWrong {
		return
	}
	for _, option := range w.choices.Options {
		for _, use := range option.Uses {
			if guessedWrong || q.expected.Lacks(queue, use) {
				p.wants.add(queue, turn, use)
			}
		}
	}
	if uses := w.forecast.Option.Uses; w.forecast.Reach == forecast.OnceGivenBack && q.lasting.Fits(queue, uses) {
		q.lasting.Take(queue, uses)
		w.due.wantedSince = cmp.Or(w.due.wantedSince, p.now)
		p.wants.ofHeld = append(p.wants.ofHeld, w)
	}
}

func (all wants) add(queue *queues.Queue, turn workload.Turn, use workload.Use) {
	key := cohortQuota{queue.Cohort, use.Of}
	known, exists := all.byQuota[key]
	if !exists {
		known = want{last: turn, queue: queue}
	}
	if known.last.Compare(turn) < 0 {
		known.last = turn
	}
	if known.queue != queue {
		known.queue = nil
	}
	known.largest = max(known.largest, use.Thousandths)
	all.byQuota[key] = known
}

// anyOf reports whether someone waits for some of this quota.
func (all wants) anyOf(queue *queues.Queue, uses []workload.Use) bool {
	return slices.ContainsFunc(uses, func(use workload.Use) bool {
		_, wanted := all.byQuota[cohortQuota{queue.Cohort, use.Of}]
		return wanted
	})
}

// isInTheWay reports whether Kueue could give wanted quota to this Workload first, or would go no further than it.
func (all wants) isInTheWay(w *waiter) bool {
	queue, turn := w.choices.Queue, w.object.Turn
	if queue == nil {
		return false
	}
	if last, known := all.lastInStrict[queue]; known && turn.Compare(last) <= 0 {
		return true
	}
	for _, option := range w.choices.Options {
		for _, use := range option.Uses {
			theirs, wanted := all.byQuota[cohortQuota{queue.Cohort, use.Of}]
			if wanted && (theirs.queue != queue || turn.Compare(theirs.last) <= 0 || use.Thousandths < theirs.largest) {
				return true
			}
		}
	}
	return false
}

// tellHolders picks, for each waiter that held Workloads keep from quota, as many of those as it needs.
func (p *pass) tellHolders() {
	if len(p.wants.ofHeld) == 0 {
		return
	}
	usage := p.quota().expected.Clone()
	for _, holder := range p.quota().leaving {
		usage.Free(holder.Queue, holder.Uses)
	}
	left := slices.DeleteFunc(slices.Clone(p.held), func(s *subject) bool { return s.keepsQuota || p.engine.queueHolding(s.tracked) == nil })
	for _, w := range p.wants.ofHeld {
		queue, uses := w.choices.Queue, w.forecast.Option.Uses
		for _, s := range left {
			if usage.Fits(queue, uses) {
				break
			}
			theirs := p.engine.queueHolding(s.tracked)
			if theirs.Cohort == queue.Cohort && usage.LacksAnyOf(queue, uses, s.quotaInUse()) {
				usage.Free(theirs, s.quotaInUse())
				s.Holder.WantedSince = w.due.wantedSince
			}
		}
		usage.Take(queue, uses)
		left = slices.DeleteFunc(left, func(s *subject) bool { return !s.Holder.WantedSince.IsZero() })
	}
}
