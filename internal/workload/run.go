package workload

import (
	"encoding/json"
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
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

// bypassedChecks reads the record that `sluice bypass` leaves on a ClusterQueue. A malformed one names no checks.
func bypassedChecks(queue *kueue.ClusterQueue) []kueue.AdmissionCheckStrategyRule {
	var record struct {
		Checks []kueue.AdmissionCheckStrategyRule `json:"checks"`
		Undone *struct{}                          `json:"undone"`
	}
	err := json.Unmarshal([]byte(queue.Annotations[v1alpha1.BypassAnnotation]), &record)
	if err != nil || record.Undone != nil {
		return nil
	}
	return record.Checks
}

// BypassedFor names the checks that the queue would ask about an assignment, but for a bypass.
func (q *Queue) BypassedFor(a *Assignment) []kueue.AdmissionCheckReference {
	return (&Queue{Checks: q.bypassed}).ChecksFor(a)
}
