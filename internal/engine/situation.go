package engine

import (
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// A stage is where a Workload stands with Sluice.
type stage int

const (
	// unasked is running, being evicted, deactivated, rejected or finished, or has quota and no check of ours.
	unasked stage = iota
	// queued waits for quota.
	queued
	// leftover has no quota, and a verdict of ours from when it had.
	leftover
	// reserved has quota, and waits for our answer.
	reserved
	// granted has quota, and Ready from all our checks.
	granted
	// partlyGranted has Ready from only some, as when a check joins its queue after the grant.
	partlyGranted
	// retrying has our Retry, and still has its quota.
	retrying
	// parked waits out a delay of ours with no quota, whether it has given that back or never had it.
	parked
)

// A situation is all that intentOf knows of a Workload.
type situation struct {
	stage  stage
	checks []check
	// policies are those of the checks, each once.
	policies []*policy.Policy

	// heldSince is when it was first held, across Retries. It is zero for a Ready that was given at once.
	heldSince time.Time
	// requeueAt is when Kueue ends a delay. ourDelay is set if Sluice asked for that, and so may cut it short.
	requeueAt time.Time
	ourDelay  bool
	// evicting is set while Kueue takes its quota.
	evicting bool
	// retried has been sent to Retry since it was first held. retryStands is set while our Retry keeps it from quota.
	retried, retryStands bool
	// setAside is kept from quota by someone else.
	setAside bool

	// showsReady is set if a Ready of ours could let it start.
	showsReady bool
	// recorded is set if the Decision has a grant for this reservation. readyTakenBack is set if it had one.
	recorded, readyTakenBack bool

	// These are the states of other controllers' checks.
	otherPending, otherRetry, otherRejected bool
	// dispatched is with a MultiKueue worker. A variant belongs to another Workload.
	dispatched, variant bool

	// These take more than the digest to know. unconfirmed is set while a Ready that was sent may or may not be stored.
	scaleUp, preemptor, unconfirmed bool

	// These take a look at its queue. inTheWay is set if it could take quota that a Workload which would pass waits for.
	firmness               firmness
	couldPreempt, inTheWay bool
	// justSubmitted may be with Kueue's scheduler right now.
	justSubmitted bool
	// offCourse is not steered as it should be. mayMove has quota, and would pass on another flavor.
	offCourse, mayMove bool
}

// A check is one of ours on a Workload.
type check struct {
	name   kueue.AdmissionCheckReference
	policy *policy.Policy
	// index is that of its entry, or -1: entries that depend on the flavor vanish with the reservation.
	index int
	state kueue.CheckState
	// since is when its hold of this reservation began.
	since time.Time
}

// deletedCheck stands in for the policy of a check that is gone, and whose Retry must still be taken back.
var deletedCheck = &policy.Policy{Shadow: true}

func situationOf(wl *workload.Digest, ours Checks) situation {
	s := situation{
		requeueAt: wl.RequeueAt, ourDelay: wl.OurDelay(), evicting: wl.Stage == workload.Leaving,
		dispatched: wl.Dispatched, variant: wl.Variant, retried: wl.Attempts() > 0, retryStands: wl.RetryStands,
	}
	if d := wl.Decision; d != nil && d.ReservedAt.Equal(wl.ReservedAt) {
		s.recorded, s.readyTakenBack = d.Reason == workload.Granted, d.ReadyTakenBack
	}
	s.readChecks(wl, ours)
	s.setAside = wl.SetAside || s.otherRetry || s.otherRejected || !s.ourDelay && !s.requeueAt.IsZero()
	s.stage, s.heldSince = s.stageOf(wl), s.firstHeld(wl)
	enforcedReady := slices.ContainsFunc(s.checks, func(c check) bool { return c.state == kueue.CheckStateReady && !c.policy.Shadow })
	if s.showsReady = enforcedReady || s.allReady(); s.stage == reserved && enforcedReady {
		s.stage = partlyGranted
	}
	return s
}

func (s *situation) readChecks(wl *workload.Digest, ours Checks) {
	holdsFrom := wl.ReservedAt
	policyOf := func(entry kueue.AdmissionCheckState) *policy.Policy {
		if ours[entry.Name] == nil && wl.RetryStands && entry.State == kueue.CheckStateRetry && wl.Decision.Names(entry.Name) {
			return deletedCheck
		}
		return ours[entry.Name]
	}
	for _, entry := range wl.Checks {
		if policyOf(entry) != nil {
			continue
		}
		s.otherPending = s.otherPending || entry.State == kueue.CheckStatePending
		s.otherRetry = s.otherRetry || entry.State == kueue.CheckStateRetry
		s.otherRejected = s.otherRejected || entry.State == kueue.CheckStateRejected
		if s.readyTakenBack {
			// What that check waited for is not given up the moment that it comes.
			holdsFrom = workload.Later(holdsFrom, entry.LastTransitionTime.Time)
		}
	}
	for i, entry := range wl.Checks {
		s.add(check{entry.Name, policyOf(entry), i, entry.State, workload.Later(holdsFrom, entry.LastTransitionTime.Time)})
	}
	if wl.Stage == workload.Queued && wl.Attempts() > 0 {
		for _, decided := range wl.Decision.Checks {
			s.add(check{name: decided.Name, policy: ours[decided.Name], index: -1, state: kueue.CheckStatePending})
		}
	}
}

func (s *situation) add(c check) {
	if c.policy == nil || slices.ContainsFunc(s.checks, func(known check) bool { return known.name == c.name }) {
		return
	}
	if s.checks = append(s.checks, c); c.policy != deletedCheck && !slices.Contains(s.policies, c.policy) {
		s.policies = append(s.policies, c.policy)
	}
}

func (s *situation) stageOf(wl *workload.Digest) stage {
	noQuota, delayed := wl.Stage == workload.Queued, wl.Active && s.ourDelay
	switch {
	case noQuota && (s.any(kueue.CheckStateReady) || s.any(kueue.CheckStateRetry) && !delayed || s.any(kueue.CheckStateRejected) && wl.Active):
		return leftover
	case delayed && (noQuota || s.evicting):
		return parked
	case noQuota && wl.Active:
		return queued
	case wl.Stage != workload.Reserved || len(s.checks) == 0 || s.any(kueue.CheckStateRejected):
		return unasked
	case s.any(kueue.CheckStateRetry):
		return retrying
	case s.allReady():
		return granted
	default:
		return reserved
	}
}

func (s *situation) firstHeld(wl *workload.Digest) (first time.Time) {
	if wl.Decision != nil && !wl.Decision.HeldSince.IsZero() {
		return wl.Decision.HeldSince
	}
	if wl.Stage == workload.Queued {
		return first
	}
	for _, c := range s.checks {
		since := c.since
		if c.state == kueue.CheckStateReady {
			// With no Decision to say so, only a late Ready shows that the Workload was held.
			if wl.Decision != nil && !wl.Decision.FromAnnotation || since.Sub(wl.ReservedAt) <= time.Second {
				continue
			}
			since = wl.ReservedAt
		}
		if first.IsZero() || since.Before(first) {
			first = since
		}
	}
	return first
}

func (s *situation) any(state kueue.CheckState) bool {
	return slices.ContainsFunc(s.checks, func(c check) bool { return c.state == state })
}

func (s *situation) allReady() bool {
	return len(s.checks) > 0 && !slices.ContainsFunc(s.checks, func(c check) bool { return c.state != kueue.CheckStateReady })
}
