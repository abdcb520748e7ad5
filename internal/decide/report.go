package decide

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

const maxResources = 32

// A Tally counts the Workloads that a policy holds, with those that are backing off.
type Tally struct {
	Waiting int
	// BackingOff of them have given their quota back.
	BackingOff int
	// Since is when the one that has waited longest was first held.
	Since time.Time
	// Requests sums what they ask for, by resource.
	Requests map[corev1.ResourceName]float64
}

func (t *Tally) add(held *tracked, since time.Time) {
	t.Waiting++
	if held.object.Stage != workload.Reserved {
		t.BackingOff++
	}
	if t.Since.IsZero() || since.Before(t.Since) {
		t.Since = since
	}
	// A record can be edited to name any number of resources, and each would be a series.
	for _, request := range held.requests {
		if _, known := t.Requests[request.resource]; known || len(t.Requests) < maxResources {
			t.Requests[request.resource] += request.amount
		}
	}
}

// A PolicyReport is how a policy stood at the last pass.
type PolicyReport struct {
	Tally
	Gates []GateReport
}

// A GateReport is how a gate stood at the last pass.
type GateReport struct {
	Name string
	providers.Description
	ReadAt time.Time
	// Err is why the last read failed, if it did.
	Err     *providers.ReadError
	Waiting int
}

func (p *pass) count(t *tracked, findings []Finding) {
	var counted *policy.Policy
	for i := range findings {
		f := &findings[i]
		if !f.enforced() {
			continue
		}
		if f.gate != nil {
			f.gate.waiting++
		}
		// A policy's findings lie together.
		if f.Policy != counted {
			counted = f.Policy
			p.policies[counted].tally.add(t, t.waitingSince(counted))
		}
	}
}

// Report describes each policy that a check uses, by name.
func (e *Engine) Report() map[string]PolicyReport {
	reports := map[string]PolicyReport{}
	if e.lastPass != nil {
		for _, s := range e.lastPass.policies {
			reports[s.Name] = s.report()
		}
	}
	return reports
}

// Describe reports on a policy as a pass would with no Workloads.
func Describe(p *policy.Policy, snapshotOf func(*policy.Gate) readings.Snapshot, now time.Time) PolicyReport {
	return newPolicyState(p, ledger.New(), snapshotOf, now).report()
}

func (s *policyState) report() PolicyReport {
	report := PolicyReport{Tally: s.tally}
	if len(s.Faults) == 0 {
		for _, g := range s.gates {
			report.Gates = append(report.Gates, g.report())
		}
	}
	return report
}

func (g *gateState) report() GateReport {
	r := GateReport{Name: g.Name, ReadAt: g.snapshot.ReadAt, Err: g.snapshot.Err, Waiting: g.waiting}
	if g.unusable != nil {
		blank := g.Describe(nil, g.ledger)
		r.Description = providers.Description{Bound: blank.Bound, Lower: blank.Lower, Upper: blank.Upper, Message: g.unusable.Message.String()}
		if r.Err != nil {
			r.Message = r.Err.Error()
		}
	} else if r.Description = g.Describe(g.snapshot.Reading, g.ledger); r.Err != nil {
		r.Message += "; this reading stands in, as " + r.Err.Error()
	}
	r.Message, r.Bound = text.Line(cmp.Or(r.Message, r.State.String()), text.MaxMessage), text.Line(r.Bound, 256)
	return r
}

// CacheHits calls hit with how many verdicts each gate gave from a cached reading in the last pass.
func (e *Engine) CacheHits(hit func(gate *policy.Gate, verdicts int)) {
	for _, s := range e.lastPass.policies {
		for _, g := range s.gates {
			if g.judged > 0 && g.Reads() {
				hit(g.Gate, g.judged)
			}
		}
	}
}
