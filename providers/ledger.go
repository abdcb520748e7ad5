package providers

import (
	"cmp"
	"time"
)

// A Claimer is a Gate that hands out something of which there is only so much.
type Claimer interface {
	// Claims lists what the Workload takes if it is let through. The answer is recorded with the grant, where the
	// Workload's owner can read it. It is also asked about running Workloads, and the larger answer counts.
	// The reading is the last good one, and nil if there is none.
	Claims(reading Reading, workload *Workload) []Claim
}

// A Claim is an amount that a granted Workload holds of a pool.
type Claim struct {
	// Pool is shared by all gates that name it, in any policy. It and Part are stored: keep them short, UTF-8, and the
	// same from one release to the next.
	Pool string
	// Part is a division of the pool, such as one tenant. A claim with no part counts against every part.
	Part string
	// Amount must be finite and positive; any other is not booked.
	Amount float64
	// Settles is set if readings come to show the use. The claim then counts only against readings begun less than
	// Settle after the Workload started. Otherwise it counts until the Workload ends.
	Settles bool
	Settle  time.Duration
	// Lasts is for a claim on a budget, which is charged Amount for each hour. It is how long the Workload should run, if known.
	Lasts time.Duration
	// Detail is for a claim that no one number can tell. See Ledger.Details.
	Detail any
	// Note is recorded in place of Detail, which cannot be. See RecordedDetail.
	Note string
}

// A RecordedDetail is the Detail of a recorded claim with a Note, once no gate works that claim out any more.
type RecordedDetail struct {
	Note     string
	Workload *Workload
}

// A Ledger is what Sluice has let through and the gate's reading cannot show. It leaves out the Workload being judged.
type Ledger interface {
	// Claimed sums the claims that count against one part of a pool or, for an empty part, against any.
	Claimed(pool, part string) float64
	// Parts lists, in order, the parts of a pool that claims name.
	Parts(pool string) []string
	// Details lists those of a pool's claims, settled or not. Booked only ever grows at its end, so a gate may go on
	// from where it stopped with the same Ledger. Tried are the judged Workload's own, from the gates before this one.
	Details(pool string) (booked, tried []any)
}

// A TimedLedger also knows when its claims count. Every Ledger that Sluice hands to a gate is one.
type TimedLedger interface {
	Ledger
	// Promised sums amount times hours, within a stretch of time, over the claims on a part that last a known time.
	Promised(pool, part string, within Stretch) float64
	// Against gives the ledger as it bears on a value from an earlier reading, which was begun at the given time.
	Against(readAt time.Time) TimedLedger
}

// A Stretch is the time From one moment To another. Now is when a Workload that has not started is taken to start.
type Stretch struct{ Now, From, To time.Time }

// HoursOf is how much of the stretch a run covers. It has not started if that time is zero.
func (s Stretch) HoursOf(started time.Time, lasts time.Duration) float64 {
	ends := cmp.Or(started, s.Now).Add(lasts)
	return max(0, min(s.To.Sub(s.From), ends.Sub(s.From))).Hours()
}
