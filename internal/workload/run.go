package workload

import (
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// reclaimManager is the field manager with which Kueue writes status.reclaimablePods, and nothing else.
const reclaimManager = "kueue-reclaimable-pods"

// RunFacts are what only the meter needs to know of a Workload.
type RunFacts struct {
	// ReclaimedAt is when pods were last reclaimed. It is zero if Kueue does not show that.
	ReclaimedAt time.Time
	// DeletedAt is zero unless the Workload is being deleted.
	DeletedAt time.Time
	// RanFor is the length of all the runs that evictions have ended.
	RanFor time.Duration
}

// runFactsOf is nil if there are none, as for a backlog.
func runFactsOf(wl *kueue.Workload) *RunFacts {
	var facts RunFacts
	for _, entry := range wl.ManagedFields {
		if entry.Manager == reclaimManager && entry.Time != nil {
			facts.ReclaimedAt = entry.Time.Time
		}
	}
	if wl.DeletionTimestamp != nil {
		facts.DeletedAt = wl.DeletionTimestamp.Time
	}
	if seconds := wl.Status.AccumulatedPastExecutionTimeSeconds; seconds != nil {
		facts.RanFor = time.Duration(*seconds) * time.Second
	}
	if facts == (RunFacts{}) {
		return nil
	}
	return new(facts)
}

// Run gives the Workload's RunFacts.
func (f *Facts) Run() RunFacts {
	if f.run == nil {
		return RunFacts{}
	}
	return *f.run
}

// FinishedAt is zero unless the Workload has finished.
func (f *Facts) FinishedAt() time.Time { return f.finishedAt }

// Replaced reports whether Kueue has finished this slice of an elastic job for a newer one, while its pods ran on.
func (d *Digest) Replaced() bool { return d.replacement != nil }

// SamePods reports whether two versions have as many unfinished pods in each pod set.
func (d *Digest) SamePods(other *Digest) bool {
	return slices.EqualFunc(d.podSets, other.podSets, func(a, b podSetSpec) bool { return a.unfinished() == b.unfinished() })
}
