package decide

import (
	"cmp"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// A Tally counts the Workloads that a policy holds, with those that are backing off.
type Tally struct {
	Waiting int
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

func (p *pass) count(_ *tracked, findings []Finding) {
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
			p.policies[counted].tally.Waiting++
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
		r.Bound, r.Message = g.Describe(nil, g.ledger).Bound, g.unusable.Message.String()
		if r.Err != nil {
			r.Message = r.Err.Error()
		}
	} else if r.Description = g.Describe(g.snapshot.Reading, g.ledger); r.Err != nil {
		r.Message += "; this reading stands in, as " + r.Err.Error()
	}
	r.Message, r.Bound = text.Line(cmp.Or(r.Message, r.State.String()), text.MaxMessage), text.Line(r.Bound, 256)
	return r
}
