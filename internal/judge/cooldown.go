package judge

import (
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/pause"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// CoolDown has a room grant nothing until the given time.
func (r *Round) CoolDown(room pause.Room, until time.Time) {
	if !r.Now.Before(until) {
		return
	}
	if r.coolsUntil == nil {
		r.coolsUntil = map[pause.Room]time.Time{}
	}
	r.coolsUntil[room] = until
}

// holdIfCooling replaces an outcome that could let a Workload into a room that is cooling down.
func (r *Round) holdIfCooling(f *Finding, g *gateRound, view *providers.Workload) {
	if len(r.coolsUntil) == 0 || f.Verdict.State == providers.Closed {
		return
	}
	claims := f.claims
	if !g.Claimer() {
		claims = g.StandInClaims(view)
	}
	var until time.Time
	for _, claim := range claims {
		if ledger.Bookable(claim) {
			until = workload.Later(until, r.coolsUntil[pause.Room{Pool: claim.Pool, Part: claim.Part}])
		}
	}
	if until.IsZero() {
		return
	}
	message := providers.Textf("jobs were paused, so none starts before %s", text.Clock(until))
	f.Outcome = Outcome{Cause: CoolingDown, Verdict: providers.Verdict{State: providers.Closed, OpensAt: until, Message: message}}
}
