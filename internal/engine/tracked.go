package engine

import (
	"errors"
	"time"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

var errNamespaceUnknown = errors.New("the labels of its namespace are not known yet")

// tracked is one Workload, at the newest version known.
type tracked struct {
	object    *workload.Digest
	situation decide.Situation
	turn      workload.PoolTurn
	likes     *likes
	// watchedVersion is the last one that the watch gave.
	watchedVersion  string
	deleted, hasRun bool
	deletedAt       time.Time

	// These are made when they are first needed. A view memoizes what gates made of it.
	view      *providers.Workload
	viewFault error
	uses      []workload.Use
	choices   *forecast.Choices
	taken     *taken

	// admittedAt and startedAt are the latest moments that those times in object can stand for.
	admittedAt, startedAt time.Time
	due                   due
	// gatedSince is how long gates have held or steered it while it was queued.
	gatedSince time.Time
	// shadowPassed is set once Enforce would have let it pass too.
	shadowPassed bool
	// heldBy is kept only in a simulation.
	heldBy holder
	// keepsQuota is set if the last pass found it held, with no Retry ahead.
	keepsQuota bool
	// gambledBefore is the count of runs that its cohort must reach before it is woken on another gamble.
	gambledBefore int
	// unsteeredUntil follows Kueue's refusal of our steering, and uneditedUntil the API server's.
	unsteeredUntil, uneditedUntil time.Time
	crashedUntil                  time.Time
	write                         writeState
}

// isAt reports whether the newest version known is this one.
func (t *tracked) isAt(version *workload.Digest) bool {
	return t.object.ResourceVersion == version.ResourceVersion
}

// stage counts a Ready that was sent as if it were stored.
func (t *tracked) stage() decide.Stage {
	if t.write.grantSent != nil {
		return decide.Granted
	}
	return t.situation.Stage
}

// grant is the one that was last sent or else stored, if any.
func (t *tracked) grant() *workload.Grant {
	if t.write.grantSent != nil || t.object.Decision == nil {
		return t.write.grantSent
	}
	return t.object.Decision.Grant
}

func (t *tracked) grantedClaims() []ledger.Claim {
	if grant := t.grant(); grant != nil {
		return grant.Claims
	}
	return nil
}

func (t *tracked) forgetViews() {
	t.view, t.uses, t.choices, t.taken = nil, nil, nil, nil
}

// quotaInUse is only for a Workload with quota.
func (t *tracked) quotaInUse() []workload.Use {
	if t.uses == nil {
		t.uses = t.object.QuotaInUse()
	}
	return t.uses
}

// queueHolding returns the queue whose quota a Workload has, if any.
func (e *Engine) queueHolding(t *tracked) *queues.Queue {
	wl := t.object
	if wl.Assignment == nil || wl.Stage == workload.Finished || wl.Parent {
		return nil
	}
	return e.queues.ByName[wl.Assignment.ClusterQueue]
}

func (e *Engine) viewOf(t *tracked) *providers.Workload {
	if t.view == nil {
		t.view, t.viewFault = e.view(t.object, t.object.JudgedOn())
	}
	return t.view
}

func (e *Engine) view(wl *workload.Digest, assignment *workload.Assignment) (*providers.Workload, error) {
	view, fault := e.cluster.View(wl, assignment)
	if _, known := e.cluster.Namespaces[view.Namespace]; !known && fault == nil {
		fault = errNamespaceUnknown
	}
	return view, fault
}

func (e *Engine) choicesOf(t *tracked) *forecast.Choices {
	if t.choices == nil || t.choices.Guessed && t.likes.sums != nil {
		t.choices = forecast.ChoicesOf(t.object, e.queues, queues.FlavorsOf(e.cluster), t.likes.sums)
		t.choices.Bind(e.checks)
	}
	return t.choices
}
