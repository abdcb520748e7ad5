// Package meter works out what each run has cost, from the versions of its Workload. It is for one goroutine, does no
// I/O, and is handed the time.
//
// A run is the time for which a Workload is admitted. Its rate is the claims that it is charged for each hour. An Account
// is what one budget's tenants have spent in the present period, its record is the GateBudget that stores it, and the
// Book holds all Accounts. A gate owns its Account while some ClusterQueue lists its check, or would but for a bypass.
package meter

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/workload"
)

// A Meter charges runs to a Book.
type Meter struct {
	book *Book
	// runs has each Workload that has ever been admitted, so that none is charged twice.
	runs map[types.UID]*run
	// due are those that run, or have versions that are not charged yet.
	due        []*run
	successors successors
}

// New returns a Meter that goes on from what the Book holds.
func New(book *Book) *Meter {
	return &Meter{book: book, runs: map[types.UID]*run{}, successors: successors{}}
}

// Book is the one that the Meter charges.
func (m *Meter) Book() *Book { return m.book }

// Observe takes the next version of a Workload.
func (m *Meter) Observe(wl *workload.Digest, now time.Time) {
	m.successors.note(wl)
	r := m.runs[wl.UID]
	if r == nil && wl.AdmittedAt.IsZero() && wl.StoppedAt.IsZero() {
		return
	}
	if r == nil {
		r = &run{}
		m.runs[wl.UID] = r
	}
	m.enqueue(r, sighting{wl: wl, at: now})
}

// Forget takes the last version of a Workload that has been deleted.
func (m *Meter) Forget(wl *workload.Digest, now time.Time) {
	m.successors.drop(wl)
	if r := m.runs[wl.UID]; r != nil {
		m.enqueue(r, sighting{wl: wl, at: now, gone: true})
		delete(m.runs, wl.UID)
	}
}

func (m *Meter) enqueue(r *run, s sighting) {
	if r.idle() {
		m.due = append(m.due, r)
	}
	r.sightings = append(r.sightings, s)
}

// Charge brings the Book up to now.
func (m *Meter) Charge(setting Setting, now time.Time) {
	m.book.Assign(setting.askedBudgets(), setting.budgets(), now)
	m.book.TopUp(maps.Values(setting.Checks), now)
	t := till{book: m.book, setting: setting, successors: m.successors, now: now}
	for _, r := range m.due {
		// With no budget, only a change to a run needs noting.
		if len(m.book.accounts) > 0 || len(r.sightings) > 0 {
			t.settle(r)
		}
	}
	m.due = slices.DeleteFunc(m.due, (*run).idle)
}
