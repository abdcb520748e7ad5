package providers

import (
	"fmt"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// State is a gate's answer. The zero value never admits.
type State int

// The states.
const (
	Unknown State = iota
	Closed
	Open
)

func (s State) String() string {
	switch s {
	case Open:
		return string(v1alpha1.GateOpen)
	case Closed:
		return string(v1alpha1.GateClosed)
	default:
		return string(v1alpha1.GateUnknown)
	}
}

// A Verdict is one gate's answer for one Workload.
type Verdict struct {
	State State
	// Reason is one of a few fixed words, such as OutOfBounds. A Workload's message is rewritten when it changes.
	Reason string
	// Message explains the verdict to the Workload's owner. See Textf.
	Message fmt.Stringer
	// Balance, if set, is what the Workload's tenant has left. Its owner can read that whatever the State.
	Balance fmt.Stringer
	// Own is set if the cause lies with this Workload or its tenant, so that its quota is of use to someone else.
	// It is then parked at once, at the cost of a write.
	Own bool
	// Hopeless is set if waiting cannot help. Such a Workload blocks nobody under StrictFIFO.
	Hopeless bool
	// OpensAt is the soonest that a Closed gate can open to this Workload, if it knows.
	OpensAt time.Time
	// UnknownSince is when an Unknown gate last had a usable answer for this Workload, or began asking.
	// While it is zero, onUnknown: Admit does not apply.
	UnknownSince time.Time
	// Unanswered is set if the gate is Unknown only because it has just started. That takes back no Ready, and leads to no Retry.
	Unanswered bool
}

// Textf is fmt.Sprintf, put off until the text is needed. Few verdicts are ever shown.
func Textf(format string, args ...any) fmt.Stringer {
	return &text{format, args}
}

type text struct {
	format string
	args   []any
}

func (t *text) String() string { return fmt.Sprintf(t.format, t.args...) }
