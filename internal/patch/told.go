package patch

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// Told is what a held Workload says already of why it waits.
type Told int8

// What it can have been told.
const (
	NoReason Told = iota
	OldReasons
	PresentReasons
)

// Told is for an order to Hold or Tell, which writes nothing new to a Workload that has its present reasons.
func (o *Order) Told() Told {
	wl := o.Workload
	blank := func(c decide.Check) bool {
		return o.owesShadowReady(c) || o.speaks(c) && wl.Checks[c.Entry].Message == ""
	}
	reason := wl.Wait().As
	if o.Kind == decide.Tell && o.Waiter.Waits {
		reason = workload.QueuedBehind
	} else if o.Kind == decide.Tell {
		reason = workload.AwaitingQuota
	}
	switch {
	case wl.Decision == nil || wl.Decision.Reason != reason:
		return NoReason
	case o.Stage != decide.Parked && o.Kind != decide.Tell && slices.ContainsFunc(o.Checks, blank):
		return NoReason
	case wl.Decision.Key != o.key(wl.Decision.Reason, wl.Checks):
		return OldReasons
	default:
		return PresentReasons
	}
}

// owesShadowReady is never true without a reservation, when a Ready would admit the Workload unchecked at the next.
func (o *Order) owesShadowReady(c decide.Check) bool {
	return c.Policy.Shadow && c.State != kueue.CheckStateReady && o.Stage != decide.Parked
}

// key sums up what must change for a held Workload's words to be written again. A value that moves is no part of that.
func (o *Order) key(reason workload.Reason, entries []kueue.AdmissionCheckState) uint32 {
	var sum xxhash.Digest
	sum.Reset()
	words := func(all ...string) {
		for _, word := range all {
			_, _ = sum.WriteString(word)
		}
	}
	number := func(n int64) { _, _ = sum.Write(binary.AppendVarint(make([]byte, 0, binary.MaxVarintLen64), n)) }
	number(int64(o.Priority))
	findings, timed := o.Findings, false
	if reason == workload.AwaitingQuota {
		findings = o.Waiter.SteeredBy
	}
	for f := range findings.Holding() {
		words(f.Policy.Name, f.Reason(), f.Variant)
		timed = timed || !f.Verdict.OpensAt.IsZero() || f.Cause == judge.OverrideClosed
		if !f.Verdict.OpensAt.IsZero() {
			number(f.Verdict.OpensAt.Unix())
		}
		number(int64(f.Verdict.State))
		if f.Gate != nil {
			words(f.Gate.Revision)
		}
	}
	if timed {
		// When it can start goes by the gates that are open now too.
		for _, p := range o.Policies {
			for _, gate := range p.Gates {
				words(gate.Revision)
			}
			for _, override := range p.Overrides {
				words(override.Name)
			}
		}
	}
	if reason == workload.Held {
		number(o.Workload.ReservedAt.Unix())
		for _, c := range o.Checks {
			// The message is in it in case someone else has replaced it.
			words(string(c.Policy.DeadlineAction), entries[c.Entry].Message)
			number(int64(c.Policy.Deadline))
			number(int64(o.HoldLimit(c.Policy, o.Kind == decide.TakeBack)))
		}
	}
	return uint32(sum.Sum64())
}
