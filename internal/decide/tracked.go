package decide

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// tracked is one Workload, at the newest version known.
type tracked struct {
	key      string
	created  int64
	priority int32
	gone     bool

	object  *workload.Digest
	watched string
	// admittedAt and startedAt are the times in object, sharpened.
	admittedAt, startedAt time.Time
	// eligibleSince is when it was first seen free to take quota again after a backoff.
	eligibleSince time.Time

	// lost is the admission that a leftover Ready was given for.
	lost *workload.Assignment

	// ours and policies are worked out by resolve. Two checks may share a policy, which is then listed once.
	resolved bool
	ours     []entry
	policies []*policy.Policy

	view      *providers.Workload
	viewFault error
	// requests is the view's amounts, ready to be summed.
	requests []request

	known []knownClaims
	write writeState
	said  said
}

type request struct {
	resource corev1.ResourceName
	amount   float64
}

// An entry is one of our checks on a Workload.
type entry struct {
	index  int
	state  *kueue.AdmissionCheckState
	policy *policy.Policy
}

func servedFirst(a, b *tracked) int {
	if a.priority != b.priority {
		return cmp.Compare(b.priority, a.priority)
	}
	if a.created != b.created {
		return cmp.Compare(a.created, b.created)
	}
	return cmp.Compare(a.key, b.key)
}

func (e *Engine) resolve(t *tracked) {
	if t.resolved {
		return
	}
	t.resolved, t.ours, t.policies = true, nil, nil
	use := func(p *policy.Policy) {
		if p != nil && !slices.Contains(t.policies, p) {
			t.policies = append(t.policies, p)
		}
	}
	for i := range t.object.Checks {
		state := &t.object.Checks[i]
		if p := e.checks[state.Name]; p != nil {
			t.ours = append(t.ours, entry{i, state, p})
			use(p)
		}
	}
	// Entries that depend on the flavor vanish with the reservation.
	if t.onRecord() {
		for _, name := range t.object.Record.Checks {
			use(e.checks[name])
		}
	}
}

// isAt reports whether the newest version known is this one.
func (t *tracked) isAt(version *workload.Digest) bool {
	return t.object.ResourceVersion == version.ResourceVersion
}

// onRecord reports whether the Workload has no admission, and can be judged on the one that it last had.
func (t *tracked) onRecord() bool { return t.object.Stage == workload.Queued && t.object.Record != nil }

func (e *Engine) viewOf(t *tracked) (*providers.Workload, error) {
	if t.view == nil {
		assignment := t.object.Assignment
		if assignment == nil && t.lost != nil {
			assignment = t.lost
		} else if t.onRecord() {
			assignment = &t.object.Record.Admission
		}
		t.view, t.viewFault = e.cluster.View(t.object, assignment)
		if _, known := e.cluster.Namespaces[t.view.Namespace]; !known && t.viewFault == nil {
			t.viewFault = errNamespaceUnknown
		}
		t.requests = t.requests[:0]
		for _, set := range t.view.PodSets {
			for resource, amount := range set.Requests {
				t.requests = append(t.requests, request{resource, amount.AsApproximateFloat64()})
			}
		}
	}
	return t.view, t.viewFault
}

func (t *tracked) anyOurs(state kueue.CheckState) bool {
	return slices.ContainsFunc(t.ours, func(e entry) bool { return e.state.State == state })
}

func (t *tracked) allOursReady() bool {
	return len(t.ours) > 0 && !slices.ContainsFunc(t.ours, func(e entry) bool { return e.state.State != kueue.CheckStateReady })
}

// anyOther reports whether someone else's check is in one of the states.
func (t *tracked) anyOther(states ...kueue.CheckState) bool {
	for i, state := range t.object.Checks {
		if slices.Contains(states, state.State) && !slices.ContainsFunc(t.ours, func(e entry) bool { return e.index == i }) {
			return true
		}
	}
	return false
}

// heldAt is when this entry began to hold the present reservation.
func (t *tracked) heldAt(e entry) time.Time {
	return workload.Later(t.object.ReservedAt, e.state.LastTransitionTime.Time)
}

// firstHeldAt is when the Workload was first held, across retries.
func (t *tracked) firstHeldAt(e entry) time.Time {
	if t.object.Record != nil {
		return t.object.Record.HeldSince
	}
	return t.heldAt(e)
}

// waitingSince is firstHeldAt for a policy that holds the Workload, whose entry may have vanished.
func (t *tracked) waitingSince(p *policy.Policy) time.Time {
	if at := slices.IndexFunc(t.ours, func(e entry) bool { return e.policy == p }); at >= 0 {
		return t.firstHeldAt(t.ours[at])
	}
	return t.object.Record.HeldSince
}

// replaced returns the running slice that an elastic scale-up takes over from.
// The annotation alone proves nothing: the two must belong to one job.
func (e *Engine) replaced(t *tracked) *tracked {
	for next, steps := t, 0; next.object.Replaces != "" && steps < maxSlices; steps++ {
		old := e.byName[next.object.Replaces]
		if old == nil || old == t || !sameJob(old.object, t.object) {
			return nil
		}
		// Why Kueue finished it tells nothing: it is WorkloadSliceReplaced or OutOfSync, as a race within Kueue falls.
		if !old.admittedAt.IsZero() {
			e.resolve(old)
			return old
		}
		// That slice was itself replaced before it was admitted.
		next = old
	}
	return nil
}

func sameJob(a, b *workload.Digest) bool {
	return a.Namespace == b.Namespace && a.Job != "" && a.Job == b.Job
}
