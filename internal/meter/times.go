package meter

import (
	"time"

	"sluice.dev/sluice/internal/workload"
)

// lastRun gives the start and the end of the last run that a version shows. Each is zero if there is none.
func lastRun(wl *workload.Digest) (start, end time.Time) {
	if !wl.AdmittedAt.IsZero() {
		return wl.AdmittedAt, wl.FinishedAt()
	}
	if wl.StoppedAt.IsZero() {
		return start, end
	}
	// An eviction leaves no trace of the start. It was no earlier than the grant, or than all runs together allow.
	start = wl.StoppedAt.Add(-wl.Run().RanFor)
	if d := wl.Decision; d != nil && d.Reason == workload.Granted {
		start = workload.Later(start, earlier(d.At, wl.StoppedAt))
	}
	return start, wl.StoppedAt
}

// evictedAt is when a run ended that the next version no longer shows.
func evictedAt(before *workload.Digest, next sighting) time.Time {
	switch wl := next.wl; {
	case !wl.StoppedAt.IsZero():
		return wl.StoppedAt
	case !wl.AdmittedAt.IsZero():
		// It has been admitted again already.
		return earlier(before.AdmittedAt.Add(wl.Run().RanFor-before.Run().RanFor), wl.AdmittedAt)
	default:
		return next.at
	}
}

// resizedAt is when the number of pods changed between two versions of one run.
func resizedAt(before *workload.Digest, next sighting) time.Time {
	if reclaimed := next.wl.Run().ReclaimedAt; reclaimed.After(before.Run().ReclaimedAt) {
		return reclaimed
	}
	return next.at
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
