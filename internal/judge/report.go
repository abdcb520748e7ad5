package judge

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// maxResources bounds the series that Workloads can cause, since they can name any number of resources.
const maxResources = 32

// A Tally counts the Workloads that a policy holds, wherever they wait.
type Tally struct {
	Waiting int
	// BackingOff of them have given their quota back, and Parked were kept from taking any.
	BackingOff, Parked int
	// Since is when the one that has waited longest was first held.
	Since time.Time
	// Requests sums what they ask for, by resource.
	Requests map[corev1.ResourceName]float64
}

func (t *Tally) add(view *providers.Workload, since time.Time, as workload.Reason) {
	if t.Waiting++; as == workload.BackingOff {
		t.BackingOff++
	} else if as == workload.Parked {
		t.Parked++
	}
	if t.Since.IsZero() || since.Before(t.Since) {
		t.Since = since
	}
	for i := range view.PodSets {
		for resource, amount := range view.PodSets[i].Requests {
			if _, known := t.Requests[resource]; known || len(t.Requests) < maxResources {
				t.Requests[resource] += amount.AsApproximateFloat64()
			}
		}
	}
}

// CountWaiting enters a Workload in the reports of the policies and gates that hold it.
func (r *Round) CountWaiting(findings Findings, view *providers.Workload, since time.Time, as workload.Reason) {
	var counted *policyRound
	for f := range findings.Holding() {
		if counted == nil || counted.Policy != f.Policy {
			counted = r.policies[f.Policy]
			counted.tally.add(view, since, as)
		}
		if at := slices.Index(f.Policy.Gates, f.Gate); at >= 0 {
			counted.gates[at].waiting++
		}
	}
}

// A PolicyReport is how a policy stood in one round.
type PolicyReport struct {
	Tally
	Gates []GateReport
}

// A GateReport is how a gate stood in one round.
type GateReport struct {
	Name string
	providers.Description
	ReadAt time.Time
	// Err is why the last read failed, if it did.
	Err     *providers.ReadError
	Waiting int
}

// Report describes each policy, by name.
func (r *Round) Report() map[string]PolicyReport {
	reports := map[string]PolicyReport{}
	for _, p := range r.policies {
		report := PolicyReport{Tally: p.tally}
		if len(p.Faults) == 0 {
			for _, g := range p.gates {
				report.Gates = append(report.Gates, g.report(r.granted.Against(g.snapshot.ReadAt)))
			}
		}
		reports[p.Name] = report
	}
	return reports
}

func (g *gateRound) report(granted providers.Ledger) GateReport {
	r := GateReport{Name: g.Name, ReadAt: g.snapshot.ReadAt, Err: g.snapshot.Err, Waiting: g.waiting}
	unusable := g.unusable
	if g.allowance.slow {
		unusable = tooSlow
	}
	if unusable != nil {
		blank := g.Describe(nil, granted)
		r.Description = providers.Description{Bound: blank.Bound, Lower: blank.Lower, Upper: blank.Upper, Message: unusable.Verdict.Message.String()}
		if r.Err != nil {
			r.Message = r.Err.Error()
		}
	} else if r.Description = g.Describe(g.snapshot.Reading, granted); r.Err != nil {
		r.Message += "; this reading stands in, as " + r.Err.Error()
	}
	r.Message, r.Bound = text.Line(cmp.Or(r.Message, r.State.String()), text.MaxMessage), text.Line(r.Bound, 256)
	return r
}

// CacheHits yields how many verdicts each gate gave from a cached reading.
func (r *Round) CacheHits(yield func(gate *policy.Gate, verdicts int) bool) {
	for g := range r.gates {
		if g.judged > 0 && g.Reads() && !yield(g.Gate, g.judged) {
			return
		}
	}
}
