package meter

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/workload"
)

// successors are, by job, the slices of elastic jobs that name one which they take over from.
type successors map[types.UID][]*workload.Digest

func (s successors) note(wl *workload.Digest) {
	s.drop(wl)
	if wl.Replaces() != "" {
		s[wl.Job] = append(s[wl.Job], wl)
	}
}

func (s successors) drop(wl *workload.Digest) {
	rest := slices.DeleteFunc(s[wl.Job], func(other *workload.Digest) bool { return other.UID == wl.UID })
	if len(rest) == 0 {
		delete(s, wl.Job)
		return
	}
	s[wl.Job] = rest
}

func (s successors) of(old *workload.Digest) *workload.Digest {
	for _, next := range s[old.Job] {
		if next.Replaces() == old.Namespace+"/"+old.Name && next.TookOverFrom(old) {
			return next
		}
	}
	return nil
}

// endOf is when a replaced slice stopped standing for its pods, which run on until a later slice is admitted.
// It is zero while the slice does stand for them, and for any other Workload.
func (s successors) endOf(r *run) time.Time {
	slice := r.running
	if !slice.Replaced() {
		return time.Time{}
	}
	// The count ends a cycle.
	for range len(s[slice.Job]) {
		next := s.of(slice)
		if next == nil {
			break
		}
		if !next.AdmittedAt.IsZero() {
			return next.AdmittedAt
		}
		if !next.Replaced() {
			return next.FinishedAt()
		}
		slice = next
	}
	// The slice that was to take over has been evicted or deleted.
	return workload.Later(slice.FinishedAt(), r.until)
}
