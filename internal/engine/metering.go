package engine

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/workload"
)

// metering is how far a Workload's use has been charged to budgets.
type metering struct {
	until time.Time
	// claims are those that it was last charged for.
	claims []ledger.Claim
}

// SetBook gives what was spent before this engine began. It must come before the first pass.
func (e *Engine) SetBook(book *meter.Book) { e.book = book }

// Budgets gives the records to store, as of the last pass.
func (e *Engine) Budgets() []v1alpha1.GateBudget { return e.round.Budgets() }

func lasts(claim ledger.Claim) bool { return claim.Lasts > 0 }

// chargeRunning charges for the time since the last pass.
func (e *Engine) chargeRunning(t *tracked, claims []ledger.Claim, now time.Time) {
	if slices.ContainsFunc(claims, lasts) {
		t.metering.claims = claims
		e.charge(t, t.object.AdmittedAt, now)
	}
}

// chargeEnded charges for the rest of a run that has ended, or for all of one that began and ended unseen.
func (e *Engine) chargeEnded(t *tracked) {
	if start, end := t.object.LastRun(); end.After(t.metering.until) {
		if grant := t.grant(); t.metering.claims == nil && grant != nil {
			t.metering.claims = grant.Claims
		}
		e.charge(t, start, end)
		t.metering.claims = nil
	}
}

func (e *Engine) charge(t *tracked, start, end time.Time) {
	for _, claim := range t.metering.claims {
		if lasts(claim) {
			e.book.Charge(claim.Claim, workload.Later(start, t.metering.until), end)
		}
	}
	t.metering.until = end
}
