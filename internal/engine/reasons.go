package engine

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

func (s *situation) reasonWhileHeld() workload.Reason {
	if s.stage == parked {
		return s.reasonWithoutQuota()
	}
	return workload.Held
}

func (s *situation) reasonWithoutQuota() workload.Reason {
	if s.retried {
		return workload.BackingOff
	}
	return workload.Parked
}

// owesShadowReady is never true without a reservation, when a Ready would admit the Workload unchecked at the next.
func (d *draft) owesShadowReady(c *check) bool {
	return c.policy.Shadow && c.state != kueue.CheckStateReady && d.situation.stage != parked
}

// hasReason reports whether a held Workload has been told something of why it waits now.
func (d *draft) hasReason() bool {
	wl := d.tracked.object
	if wl.Decision == nil || wl.Decision.Reason != d.situation.reasonWhileHeld() {
		return false
	}
	return d.situation.stage == parked || !slices.ContainsFunc(d.situation.checks, func(c check) bool {
		return d.owesShadowReady(&c) || wl.Checks[c.index].Message == ""
	})
}

func (d *draft) reasonsAreCurrent() bool {
	wl := d.tracked.object
	return wl.Decision.Key == d.key(wl.Decision.Reason, wl.Checks)
}

// key sums up what must change for a held Workload's words to be written again. A value that moves is no part of that.
func (d *draft) key(reason workload.Reason, entries []kueue.AdmissionCheckState) uint32 {
	var sum xxhash.Digest
	sum.Reset()
	words := func(all ...string) {
		for _, word := range all {
			_, _ = sum.WriteString(word)
		}
	}
	number := func(n int64) { _, _ = sum.Write(binary.AppendVarint(make([]byte, 0, binary.MaxVarintLen64), n)) }
	for f := range d.findings.Holding() {
		words(f.Policy.Name, f.Reason(), f.Variant)
		if !f.Verdict.OpensAt.IsZero() {
			number(f.Verdict.OpensAt.Unix())
		}
		if number(int64(f.Verdict.State)); f.Gate != nil {
			words(f.Gate.Revision)
		}
	}
	if reason == workload.Held {
		number(d.tracked.object.ReservedAt.Unix())
		for _, c := range d.situation.checks {
			// The message is in it in case someone else has replaced it.
			words(string(c.policy.DeadlineAction), entries[c.index].Message)
			number(int64(c.policy.Deadline))
			number(int64(d.holdLimit(c.policy)))
		}
	}
	return uint32(sum.Sum64())
}
