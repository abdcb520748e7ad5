// Package policy compiles GatePolicies and GateProviders into what decisions use.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// Forever is the hold of a Workload that is never sent to Retry.
const Forever = time.Duration(math.MaxInt64)

const (
	defaultHold    = 2 * time.Minute
	defaultInitial = 30 * time.Second
	defaultMax     = 10 * time.Minute
	// longestDelay keeps a jittered delay within Kueue's 32-bit count of seconds.
	longestDelay = 365 * 24 * time.Hour
)

// A Policy is a compiled GatePolicy.
type Policy struct {
	Name string
	// Faults are why it cannot be applied. Gates then has only those that compile.
	Faults []error
	Gates  []*Gate
	// Misspellings are looked for only if there are no Faults.
	Misspellings []*Misspelling
	// LastValid is nil if no version is known to have compiled. If it stands in, Refused has the faults of the spec.
	LastValid *v1alpha1.ValidVersion
	Refused   []error

	Shadow, Strict bool
	// RampUpWorkloads is 0 if there is no limit.
	RampUpWorkloads int
	RampUpPer       time.Duration
	Hold            time.Duration
	Initial, Max    time.Duration
	ReleaseQuota    bool
	// Park and Steer are off without ReleaseQuota.
	Park, Steer bool
	// Deadline is 0 if there is none.
	Deadline       time.Duration
	DeadlineAction v1alpha1.DeadlineAction
	deadlineGates  []string
	// Overrides may have run out. The policy's own is the first.
	Overrides []*Override
	TopUps    []TopUp
}

// Broken stands in for a policy that cannot be had at all.
func Broken(name string, fault error) *Policy {
	p := compileSettings(name, v1alpha1.GatePolicySpec{})
	p.Faults = []error{fault}
	return p
}

// MissingFlavor describes the first ResourceFlavor that a gate names and that is not among the given ones.
func (p *Policy) MissingFlavor(flavors map[string]map[string]string) string {
	exists := func(flavor string) bool { _, found := flavors[flavor]; return found }
	for i, gate := range p.Gates {
		if check := gate.kind.CheckFlavors; check != nil && len(p.Faults) == 0 {
			if err := check(gate.spec, exists); err != nil {
				return fmt.Sprintf("spec.gates[%d].%s.%s", i, gate.field(), err)
			}
		}
	}
	return ""
}

// Doubts are those of all gates, each with its field in the policy.
func (p *Policy) Doubts() (doubts []string) {
	for i, gate := range p.Gates {
		for _, doubt := range gate.Doubts() {
			doubts = append(doubts, fmt.Sprintf("spec.gates[%d].%s", i, doubt))
		}
	}
	return doubts
}

// Fault words all the faults in one line, or gives nothing.
func (p *Policy) Fault() string { return InOneLine(p.Faults) }

// InOneLine words faults for a condition.
func InOneLine[E error](faults []E) string {
	line := ""
	for i, fault := range faults {
		if i > 0 {
			line += "; "
		}
		line += fault.Error()
	}
	return line
}

// Overdue reports whether a Workload that was first held at the given time, if ever, is past the deadline.
func (p *Policy) Overdue(heldSince, now time.Time) bool {
	return p.Deadline > 0 && !heldSince.IsZero() && Elapsed(heldSince, now, p.Deadline)
}

// Elapsed reports whether a hold or a deadline has surely passed, since a time that was cut to the second.
func Elapsed(since, now time.Time, d time.Duration) bool {
	return d == 0 || d != Forever && now.Sub(since.Add(time.Second)) >= d
}

// HoldOf is how long a gate, or for nil the policy itself, holds a Workload before a Retry.
func (p *Policy) HoldOf(gate *Gate) time.Duration {
	if gate != nil && gate.hold != nil {
		return *gate.hold
	}
	return p.Hold
}

// Parks reports whether a Workload that a gate, or for nil the policy itself, holds may be kept from taking quota.
func (p *Policy) Parks(gate *Gate) bool { return p.Park && p.HoldOf(gate) != Forever }

func compileSettings(name string, spec v1alpha1.GatePolicySpec) *Policy {
	var f faults
	backoff := cmp.Or(spec.Backoff, &v1alpha1.Backoff{})
	p := &Policy{
		Name: name, Shadow: spec.Mode == v1alpha1.ModeShadow, Strict: spec.Queueing == v1alpha1.StrictFIFO,
		Hold:         f.hold("spec.backoff.hold", backoff.Hold, defaultHold),
		ReleaseQuota: backoff.ReleaseQuota == nil || *backoff.ReleaseQuota,
	}
	p.Park, p.Steer = p.ReleaseQuota && (backoff.Park == nil || *backoff.Park), p.ReleaseQuota && spec.Steer
	initial := f.duration("spec.backoff.initial", backoff.Initial, defaultInitial)
	p.Max = f.duration("spec.backoff.max", backoff.Max, max(defaultMax, initial))
	p.Initial = min(initial, p.Max)
	switch {
	case initial < time.Second:
		f.add("spec.backoff.initial", errors.New("must be at least 1s"))
	case p.Max < time.Second || p.Max > longestDelay:
		f.add("spec.backoff.max", errors.New("must be from 1s to 1y"))
	case backoff.Initial != "" && initial > p.Max:
		f.add("spec.backoff.max", errors.New("must be no less than initial"))
	}
	if spec.Override != nil {
		p.Overrides = []*Override{{Override: *spec.Override}}
	}
	if spec.RampUp != nil {
		p.RampUpWorkloads, p.RampUpPer = int(spec.RampUp.Workloads), f.duration("spec.rampUp.per", spec.RampUp.Per, 0)
	}
	if spec.Deadline != nil {
		p.Deadline, p.DeadlineAction = f.duration("spec.deadline.after", spec.Deadline.After, 0), spec.Deadline.Then
		p.deadlineGates = spec.Deadline.Gates
	}
	p.Faults = f
	return p
}

// faults collects every mistake, each with its field, so that the user can mend them in one go.
type faults []error

func (f *faults) add(field string, err error) {
	if err != nil {
		*f = append(*f, fmt.Errorf("%s: %w", field, err))
	}
}

func (f *faults) duration(field string, value v1alpha1.Duration, fallback time.Duration) time.Duration {
	parsed, err := value.Or(fallback)
	if f.add(field, err); err != nil {
		return fallback
	}
	return parsed
}

func (f *faults) hold(field string, value v1alpha1.Hold, fallback time.Duration) time.Duration {
	if value == v1alpha1.HoldForever {
		return Forever
	}
	return f.duration(field, v1alpha1.Duration(value), fallback)
}
