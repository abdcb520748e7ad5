// Package providers is the contract between Sluice and its gates.
//
// A gate only reads and judges. Caching, backoff, timeouts and recovery from panics are put around every gate alike.
package providers

import (
	"context"
	"time"
)

// A Gate asks one question of the outside world.
type Gate interface {
	// Key names the question. Gates of one type and provider with equal keys share one Reading.
	// A gate with an empty key is never read, and judges a nil Reading.
	Key() string
	// Read is the only method that may do I/O. An error means Unknown; see ReadError.
	Read(ctx context.Context) (Reading, error)
	// Judge decides on one Workload. It is called often, and must be quick and change none of its arguments.
	Judge(reading Reading, workload *Workload, ledger Ledger) Verdict
}

// A Reading is what Read returned. It does not depend on any Workload, and is never changed.
type Reading any

// A Screener is a Gate that can tell some things from the Workload alone, and so also while reads fail.
type Screener interface {
	// Screen reports whether the gate applies. An error holds this Workload, whatever onUnknown says.
	Screen(workload *Workload) (applies bool, err error)
}

// A Preparer is a Gate that derives its own view, such as an index or a history, from each shared Reading.
// Its other methods are then handed that view.
type Preparer interface {
	// Prepare is given the view that it last returned, or nil at the start and after a gap longer than maxStale.
	Prepare(reading Reading, readAt time.Time, previous Reading) Reading
}

// A Timed gate judges by the clock. It has an empty key.
type Timed interface {
	// At gives the Reading for one pass. It is handed the time, so that tests and `sluice check --at` can choose that.
	At(now time.Time) Reading
}

// A Coverer is a Gate that cannot judge every ResourceFlavor. Status, metrics and `sluice check` name those that it cannot.
type Coverer interface {
	// Uncovered says why not, or is empty.
	Uncovered(reading Reading, flavor string, nodeLabels map[string]string) string
}

// A ResourceNamer is a Gate whose spec names resources. One that no ClusterQueue covers turns the policy's Ready False.
// If a field names no other, the gate is Unknown.
type ResourceNamer interface {
	// NamedResources is by field, such as "limits". It never changes.
	NamedResources() map[string][]string
}

// A Counter is a Gate that limits some devices, and so could be taken to limit all.
type Counter interface {
	// Uncounted names those that a Workload uses for free.
	Uncounted(workload *Workload) []string
}

// A Doubter is a Gate whose spec can be read in two ways. Status and `sluice check` say so.
type Doubter interface {
	// Doubts each begin with their field, and say how it is taken. They never change.
	Doubts() []string
}

// A Describer is a Gate that can sum itself up for the policy's status.
type Describer interface {
	// Describe is given a nil reading while there is no usable one, and only its bounds are then used.
	Describe(reading Reading, ledger Ledger) Description
}

// A Description is a gate at its worst, apart from any one Workload.
type Description struct {
	State State
	// Each number is nil where the gate has none. Value must keep within Lower and Upper.
	Value, Lower, Upper *float64
	// Claimed has been granted and is not in the reading yet. Headroom can still be granted.
	Claimed, Headroom *float64
	// Bound is what the value must be, such as "below 85".
	Bound   string
	Message string
	// Tenants is for a gate with limits for each.
	Tenants *Tenants
}

// Tenants is what they have used of a gate's limits.
type Tenants struct {
	Uses []Use
	// Elapsed is the part of a budget's period that has gone by. It is nil for any other gate.
	Elapsed *float64
}

// A Use is one tenant's of one limit. Only a budget has anything Promised.
type Use struct {
	Tenant, Limit        string
	Used, Promised, Most float64
}

// A ReadError is a failed read that can be explained. Of any other error, Workloads are told only that the read failed.
type ReadError struct {
	// Summary is shown to the owners of Workloads: no URL, secret or raw reply belongs in it.
	Summary string
	// Detail is shown to operators only, and may quote the backend.
	Detail string
	// RetryAfter is the least time before the next read.
	RetryAfter time.Duration
	// Misconfigured is set if only an edit can help. It turns the policy's Ready condition False.
	Misconfigured bool
}

func (e *ReadError) Error() string {
	if e.Detail == "" {
		return e.Summary
	}
	return e.Summary + ": " + e.Detail
}
