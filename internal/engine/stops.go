package engine

import (
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/pause"
	"sluice.dev/sluice/internal/workload"
)

// inDoubtFor is how long a pause that may have been written counts as made. The API server drops a request after as long.
const inDoubtFor = time.Minute

// A stop is what the end of a run frees in one room. Until readings show it, that counts against further pauses, and never as room.
type stop struct {
	amount float64
	// at is the latest that the pods can have gone. It is zero until Kueue has stopped them.
	at time.Time
}

type stops map[pause.Room][]stop

// stopsAfter finds the runs that are ending, or ended after a time, whoever ended them.
func (p *pass) stopsAfter(earliest time.Time) stops {
	all := stops{}
	for t := range p.engine.withTraces {
		_, sent := t.lastPause(p.now)
		end := t.endOfRun()
		ending := end.IsZero() && (sent || t.object.Stopping)
		if !ending && !end.After(earliest) {
			continue
		}
		for _, claim := range p.freedBy(t) {
			room := pause.Room{Pool: claim.Pool, Part: claim.Part}
			all[room] = append(all[room], stop{claim.Amount, end})
		}
	}
	return all
}

// unseen sums what an excess's reading need not show yet.
func (all stops) unseen(x *excess) (sum float64) {
	for _, s := range all[x.room()] {
		if s.at.IsZero() || s.at.After(x.shownUntil()) {
			sum += s.amount
		}
	}
	return sum
}

// lastPause counts one that was sent as if it were stored.
func (t *tracked) lastPause(now time.Time) (record *workload.Pause, sent bool) {
	if record := t.write.pauseSent; record != nil && now.Sub(record.At) < inDoubtFor {
		return record, true
	}
	return t.object.LastPause(), false
}

// endOfRun is zero for a Workload that runs, or never has. Kueue takes a Job's quota while its pods still terminate.
func (t *tracked) endOfRun() time.Time {
	switch wl := t.object; {
	case wl.Stage == workload.Finished && !wl.AdmittedAt.IsZero() && !wl.Replaced():
		return wl.FinishedAt().Add(time.Second)
	case wl.Stage == workload.Running && t.deleted:
		return t.deletedAt.Add(wl.Grace)
	case !wl.StoppedAt.IsZero():
		return wl.StoppedAt.Add(time.Second + wl.Grace)
	default:
		return time.Time{}
	}
}

// freedBy is what a Workload's last run had. A grant is not kept for long after someone else's eviction, and an admission is.
func (p *pass) freedBy(t *tracked) (claims []ledger.Claim) {
	if t.object.Paused {
		return t.object.LastPause().Frees
	}
	if p.now.Before(t.crashedUntil) {
		return t.grantedClaims()
	}
	p.guarded(t, func() { claims = p.takenBy(t) })
	if t.object.Stage == workload.Finished {
		// Its pods may all count as reclaimed by now.
		return ledger.Larger(claims, t.grantedClaims())
	}
	return claims
}
