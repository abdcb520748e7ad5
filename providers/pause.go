package providers

import (
	"fmt"
	"time"
)

// A Pauser is a Gate that can tell when running work has more than there is. Only built-in types may pause.
type Pauser interface {
	// Excesses lists the parts in which the gate is over. That is more than Closed: a value that is in doubt, a default,
	// and one that stands in for another are never over.
	Excesses(reading Reading) []Excess
}

// A Divided gate is a Pauser that hands out nothing, and judges each Workload by some parts of its reading.
// A Claimer's parts are those of its claims, and any other gate has one part with no name.
type Divided interface {
	// PartsOf names those parts. The names are stored, as those of a Claim are.
	PartsOf(workload *Workload) []string
}

// An Excess is one part of a gate that is over.
type Excess struct {
	// Pool is that of the claims which cause it. It is empty if the gate hands out nothing.
	Pool, Part string
	// Amount is how much of those claims must end. If it is 0, all must.
	Amount float64
	// Settle is how long after a Workload has stopped the readings show that.
	Settle time.Duration
	// Message explains it to the owner of a paused Workload.
	Message fmt.Stringer
}
