package engine

import (
	"cmp"
	"errors"
	"time"

	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

var errNamespaceUnknown = errors.New("the labels of its namespace are not known yet")

// tracked is one Workload, at the newest version known.
type tracked struct {
	key      string
	priority int32
	deleted  bool

	object *workload.Digest
	// watchedVersion is the last one that the watch gave.
	watchedVersion string
	situation      situation
	// view is made when it is first needed. It memoizes what gates made of it.
	view      *providers.Workload
	viewFault error
	// uses and prospects are also made when first needed.
	uses      []workload.Use
	prospects *prospects

	// admittedAt and startedAt are the latest moments that those times in object can stand for.
	admittedAt, startedAt time.Time
	// dueQuotaSince is how long it has been queued, would pass, and seems to have quota.
	dueQuotaSince time.Time
	write         writeState
}

func servedFirst(a, b *tracked) int {
	if a.priority != b.priority {
		return cmp.Compare(b.priority, a.priority)
	}
	return cmp.Or(a.object.CreationTimestamp.Compare(b.object.CreationTimestamp.Time), cmp.Compare(a.key, b.key))
}

// isAt reports whether the newest version known is this one.
func (t *tracked) isAt(version *workload.Digest) bool {
	return t.object.ResourceVersion == version.ResourceVersion
}

// grant is the one that was last sent or else stored, if any.
func (t *tracked) grant() *workload.Grant {
	if t.write.grantSent != nil || t.object.Decision == nil {
		return t.write.grantSent
	}
	return t.object.Decision.Grant
}

func (t *tracked) forgetViews() {
	t.view, t.uses, t.prospects = nil, nil, nil
}

// usesNow is only for a Workload with quota.
func (t *tracked) usesNow() []workload.Use {
	if t.uses == nil {
		t.uses = t.object.Assignment.Uses()
	}
	return t.uses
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

// situationOf adds what other Workloads and our own writes tell of one.
func (e *Engine) situationOf(t *tracked) situation {
	s := t.situation
	if old := e.byName[t.object.Replaces()]; old != nil {
		s.scaleUp = t.object.MayTakeOverFrom(old.object)
	}
	s.preemptor = e.preemptors[t.object.UID]
	if s.unconfirmed = t.write.grantSent != nil; s.unconfirmed {
		s.stage = granted
	}
	return s
}

// latest gives the latest moment that a time cut to the second can stand for, given that it is past.
func latest(stamp, now time.Time) time.Time {
	switch next := stamp.Add(time.Second); {
	case stamp.IsZero():
		return stamp
	case next.Before(now):
		return next
	default:
		return workload.Later(stamp, now)
	}
}
