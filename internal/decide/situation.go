package decide

import (
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
)

// A Stage is where a Workload stands with Sluice.
type Stage int8

// The stages.
const (
	// Unasked is running, being evicted, deactivated, rejected or finished, or has quota and no check of ours.
	Unasked Stage = iota
	// Queued waits for quota.
	Queued
	// Leftover has no quota, and a verdict of ours from when it had.
	Leftover
	// Reserved has quota, and waits for our answer.
	Reserved
	// Granted has quota, and Ready from all our checks.
	Granted
	// PartlyGranted has Ready from only some, as when a check joins its queue after the grant.
	PartlyGranted
	// Retrying has our Retry, and still has its quota.
	Retrying
	// Parked waits out a delay of ours with no quota, whether it has given that back or never had it.
	Parked
	// Stranded was evicted while it waited for us, and Kueue will not queue it again.
	Stranded
)

// A Situation is what one version of a Workload says of itself and of our checks.
type Situation struct {
	Workload *workload.Digest
	Stage    Stage
	Others   Others
	Checks   []Check
	// Policies are those of the checks, each once.
	Policies []*policy.Policy
	// HeldSince is when it was first held, across Retries. It is zero for a Ready that was given at once.
	HeldSince time.Time
}

// Others are the states that other controllers' checks are in.
type Others struct{ Pending, Retry, Rejected bool }

// A Check is one of ours on a Workload.
type Check struct {
	Name   kueue.AdmissionCheckReference
	Policy *policy.Policy
	// Entry is the index of its entry, or NoEntry.
	Entry int
	State kueue.CheckState
	// Since is when its hold of this reservation began.
	Since time.Time
}

// NoEntry is for a check that depends on the flavor. Its entry vanishes with the reservation.
const NoEntry = -1

// deletedCheck stands in for the policy of a check that is gone, and whose Retry must still be taken back.
var deletedCheck = &policy.Policy{Shadow: true}

// SituationOf reads a Workload.
func SituationOf(wl *workload.Digest, ours policy.Checks) Situation {
	s := Situation{Workload: wl}
	s.readChecks(ours)
	s.Stage, s.HeldSince = s.stage(), s.firstHeld()
	return s
}

func (s *Situation) readChecks(ours policy.Checks) {
	wl := s.Workload
	policyOf := func(entry kueue.AdmissionCheckState) *policy.Policy {
		if ours[entry.Name] == nil && wl.RetryStands && entry.State == kueue.CheckStateRetry && wl.Decision.Names(entry.Name) {
			return deletedCheck
		}
		return ours[entry.Name]
	}
	holdsFrom := wl.ReservedAt
	for _, entry := range wl.Checks {
		if policyOf(entry) != nil {
			continue
		}
		s.Others.Pending = s.Others.Pending || entry.State == kueue.CheckStatePending
		s.Others.Retry = s.Others.Retry || entry.State == kueue.CheckStateRetry
		s.Others.Rejected = s.Others.Rejected || entry.State == kueue.CheckStateRejected
		if s.ReadyTakenBack() {
			// What that check waited for is not given up the moment that it comes.
			holdsFrom = workload.Later(holdsFrom, entry.LastTransitionTime.Time)
		}
	}
	for i, entry := range wl.Checks {
		s.add(Check{entry.Name, policyOf(entry), i, entry.State, workload.Later(holdsFrom, entry.LastTransitionTime.Time)})
	}
	if wl.Stage == workload.Queued && wl.Attempts() > 0 {
		s.Expect(wl.CheckNames(), ours)
	}
}

// Expect adds checks that a Workload without quota could meet. It changes no copy of the situation.
func (s *Situation) Expect(names []kueue.AdmissionCheckReference, ours policy.Checks) {
	s.Checks, s.Policies = slices.Clip(s.Checks), slices.Clip(s.Policies)
	for _, name := range names {
		s.add(Check{Name: name, Policy: ours[name], Entry: NoEntry, State: kueue.CheckStatePending})
	}
}

func (s *Situation) add(c Check) {
	if c.Policy == nil || slices.ContainsFunc(s.Checks, func(known Check) bool { return known.Name == c.Name }) {
		return
	}
	s.Checks = append(s.Checks, c)
	if c.Policy != deletedCheck && !slices.Contains(s.Policies, c.Policy) {
		s.Policies = append(s.Policies, c.Policy)
	}
}

func (s *Situation) stage() Stage {
	wl := s.Workload
	noQuota, delayed := wl.Stage == workload.Queued, wl.Active && wl.OurDelay()
	hasVerdict := s.any(kueue.CheckStateReady) || s.any(kueue.CheckStateRetry) && !delayed || s.any(kueue.CheckStateRejected) && wl.Active
	switch {
	case noQuota && hasVerdict:
		return Leftover
	case wl.Stranded && (len(s.Checks) > 0 || wl.Decision != nil):
		return Stranded
	case delayed && (noQuota || wl.Stage == workload.Leaving):
		return Parked
	case noQuota && wl.Active:
		return Queued
	case wl.Stage != workload.Reserved || len(s.Checks) == 0 || s.any(kueue.CheckStateRejected):
		return Unasked
	case s.any(kueue.CheckStateRetry):
		return Retrying
	case s.allReady():
		return Granted
	case s.ShowsReady():
		return PartlyGranted
	default:
		return Reserved
	}
}

func (s *Situation) firstHeld() (first time.Time) {
	wl := s.Workload
	if wl.Decision != nil && !wl.Decision.HeldSince.IsZero() {
		return wl.Decision.HeldSince
	}
	if wl.Stage == workload.Queued {
		return first
	}
	for _, c := range s.Checks {
		since := c.Since
		if c.State == kueue.CheckStateReady {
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

func (s *Situation) any(state kueue.CheckState) bool {
	return slices.ContainsFunc(s.Checks, func(c Check) bool { return c.State == state })
}

func (s *Situation) allReady() bool {
	return len(s.Checks) > 0 && !slices.ContainsFunc(s.Checks, func(c Check) bool { return c.State != kueue.CheckStateReady })
}

// ShowsReady reports whether a Ready of ours could let the Workload start.
func (s *Situation) ShowsReady() bool {
	enforcedReady := func(c Check) bool { return c.State == kueue.CheckStateReady && !c.Policy.Shadow }
	return slices.ContainsFunc(s.Checks, enforcedReady) || s.allReady()
}

// Dispatched reports whether a MultiKueue worker may have the Workload. Some dispatchers nominate workers at the
// reservation, but none is sent anything before our Ready.
func (s *Situation) Dispatched() bool {
	return s.Workload.HasCluster || s.Workload.Nominated && s.ShowsReady()
}

// GrantRecorded reports whether the Decision has a grant for this reservation.
func (s *Situation) GrantRecorded() bool {
	return s.decidedOnThisReservation() && s.Workload.Decision.Reason == workload.Granted
}

// ReadyTakenBack reports whether this reservation had a grant, and lost it.
func (s *Situation) ReadyTakenBack() bool {
	return s.decidedOnThisReservation() && s.Workload.Decision.ReadyTakenBack
}

func (s *Situation) decidedOnThisReservation() bool {
	return s.Workload.Decision != nil && s.Workload.Decision.ReservedAt.Equal(s.Workload.ReservedAt)
}

// SetAside reports whether someone else keeps the Workload from quota.
func (s *Situation) SetAside() bool {
	othersDelay := !s.Workload.OurDelay() && !s.Workload.RequeueAt.IsZero()
	return s.Workload.SetAside || s.Others.Retry || s.Others.Rejected || othersDelay
}
