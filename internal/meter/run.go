package meter

import (
	"cmp"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
)

// A run is how far one Workload has been charged.
type run struct {
	// running is the last version that showed it running. It is nil between runs.
	running *workload.Digest
	// until is the time up to which it has been charged, and charged the rate that it was last charged at.
	until   time.Time
	charged []ledger.Claim
	quote   quote
	// deletionHeardAfter is how late the watch told of the start of its deletion, and so is taken to tell of the end.
	deletionHeardAfter time.Duration
	// sightings are the versions that are yet to be charged.
	sightings []sighting
}

type sighting struct {
	wl   *workload.Digest
	at   time.Time
	gone bool
}

func (r *run) idle() bool { return r.running == nil && len(r.sightings) == 0 }

// A till charges runs up to one moment.
type till struct {
	book       *Book
	setting    Setting
	successors successors
	now        time.Time
}

func (t *till) settle(r *run) {
	for _, s := range r.sightings {
		if r.running != nil {
			t.follow(r, s)
		}
		if r.running == nil {
			t.begin(r, s)
		}
		if r.running != nil && s.gone {
			t.end(r, cmp.Or(t.successors.endOf(r), s.at.Add(-r.deletionHeardAfter)))
		}
	}
	r.sightings = nil
	if r.running == nil {
		return
	}
	if end := t.successors.endOf(r); !end.IsZero() {
		t.end(r, end)
		return
	}
	t.chargeUntil(r, t.now)
}

// follow takes the next version of a Workload that ran.
func (t *till) follow(r *run, s sighting) {
	before, wl := r.running, s.wl
	if !wl.AdmittedAt.Equal(before.AdmittedAt) {
		t.end(r, evictedAt(before, s))
		return
	}
	if !wl.SamePods(before) {
		t.chargeUntil(r, resizedAt(before, s))
	}
	if deleted := wl.Run().DeletedAt; !deleted.IsZero() && before.Run().DeletedAt.IsZero() {
		r.deletionHeardAfter = s.at.Sub(deleted)
	}
	r.running = wl
	if wl.Stage == workload.Finished && !wl.Replaced() {
		t.end(r, wl.FinishedAt())
	}
}

// begin takes a version that may show a run which is new, or which began and ended unseen.
func (t *till) begin(r *run, s sighting) {
	start, end := lastRun(s.wl)
	if start.IsZero() || !end.IsZero() && !end.After(r.until) {
		return
	}
	r.running, r.until = s.wl, workload.Later(r.until, earlier(start, t.now))
	// Kueue keeps only the time of the last reclaim, so all pods count until then.
	if reclaimed := s.wl.Run().ReclaimedAt; reclaimed.After(r.until) {
		t.charge(r, t.setting.rateOfAllPods(s.wl, t.book), reclaimed)
	}
	if !end.IsZero() && !s.wl.Replaced() {
		t.end(r, end)
	}
}

func (t *till) end(r *run, at time.Time) {
	t.chargeUntil(r, at)
	t.book.lastEnd = t.now
	r.running, r.charged, r.quote = nil, nil, quote{}
}

func (t *till) chargeUntil(r *run, to time.Time) {
	t.charge(r, r.quote.rateOf(r.running, t.setting, t.book), to)
}

// charge gives back what was charged beyond a time, since a Workload is taken to run until it is seen to have stopped.
func (t *till) charge(r *run, rate []ledger.Claim, to time.Time) {
	to = earlier(workload.Later(to, r.running.AdmittedAt), t.now)
	if to.After(r.until) {
		r.charged = rate
	}
	for _, claim := range r.charged {
		t.book.Charge(claim.Claim, r.until, to)
	}
	r.until = to
}
