package engine

import (
	"slices"
	"time"

	"sluice.dev/sluice/internal/workload"
)

// A trace is a deleted Workload whose run or pause may still bear on other pauses.
type trace struct {
	*tracked
	// endsAt is when its run has settled, and its cool-downs are over.
	endsAt time.Time
}

// keepTrace is for a Workload that has just been deleted.
func (s *pausing) keepTrace(t *tracked) {
	end := t.endOfRun()
	if len(s.gates) == 0 || end.IsZero() {
		return
	}
	kept := trace{t, end}
	claims := t.grantedClaims()
	if record, _ := t.lastPause(t.deletedAt); record != nil {
		claims = slices.Concat(claims, record.Frees)
		for _, c := range record.CoolDowns {
			kept.endsAt = workload.Later(kept.endsAt, record.At.Add(c.For.Duration))
		}
	}
	for _, claim := range claims {
		kept.endsAt = workload.Later(kept.endsAt, end.Add(claim.Settle))
	}
	s.traces = append(s.traces, kept)
}

func (s *pausing) dropOldTraces(now time.Time) {
	s.traces = slices.DeleteFunc(s.traces, func(kept trace) bool { return now.Sub(kept.endsAt) > s.memory })
}

// withTraces yields the Workloads, and then the traces.
func (e *Engine) withTraces(yield func(*tracked) bool) {
	for _, t := range e.inOrder {
		if !yield(t) {
			return
		}
	}
	for _, kept := range e.pausing.traces {
		if !yield(kept.tracked) {
			return
		}
	}
}
