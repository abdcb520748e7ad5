package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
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
	// BackingOff of them have given their quota back, Parked were kept from taking any, Paused were stopped, and
	// Queued wait for quota as any other.
	BackingOff, Parked, Paused, Queued int
	// Since is when the one that has waited longest was first held.
	Since time.Time
	// Requests sums what they ask for. ByGate does so for each gate that holds any, and for rampUp and the like.
	Requests Requests
	ByGate   map[string]Requests
	// ByNamespace counts them for each of those gates.
	ByNamespace map[string]map[string]int
}

// Requests are amounts by resource.
type Requests map[corev1.ResourceName]float64

// A waiter is a Workload that a policy holds. They are summed up only for a report, which few passes make.
type waiter struct {
	view  *providers.Workload
	since time.Time
	as    workload.Reason
	// gates has a bit for each of the policy's gates that holds it. Otherwise cause says what does.
	gates uint64
	cause Cause
}

// CountWaiting enters a Workload in the reports of the policies and gates that hold it.
func (r *Round) CountWaiting(findings Findings, view *providers.Workload, since time.Time, as workload.Reason) {
	var counted *policyRound
	for f := range findings.Holding() {
		if counted == nil || counted.Policy != f.Policy {
			counted = r.policies[f.Policy]
			counted.waiting = append(counted.waiting, waiter{view: view, since: since, as: as, cause: f.Cause})
		}
		if at := slices.Index(f.Policy.Gates, f.Gate); at >= 0 {
			counted.gates[at].countWaiting(f, view)
			counted.waiting[len(counted.waiting)-1].gates |= 1 << at
		}
	}
}

func (g *gateRound) countWaiting(f *Finding, view *providers.Workload) {
	g.waiting++
	if f.Cause != ExpressionFailed {
		return
	}
	g.failing++
	if g.failing == 1 {
		g.firstFailure = providers.Textf("in namespace %s, %s", view.Namespace, f.Verdict.Message)
	}
}

func (p *policyRound) tally() Tally {
	t := Tally{Waiting: len(p.waiting), Requests: Requests{}, ByGate: map[string]Requests{}, ByNamespace: map[string]map[string]int{}}
	for _, w := range p.waiting {
		switch w.as {
		case workload.BackingOff:
			t.BackingOff++
		case workload.Parked:
			t.Parked++
		case workload.QueuedBehind:
			t.Queued++
		case workload.Paused:
			t.Paused++
		default:
		}
		if t.Since.IsZero() || w.since.Before(t.Since) {
			t.Since = w.since
		}
		holders := p.holdersOf(&w)
		for _, gate := range holders {
			if t.ByGate[gate] == nil {
				t.ByGate[gate], t.ByNamespace[gate] = Requests{}, map[string]int{}
			}
			t.ByNamespace[gate][w.view.Namespace]++
		}
		for i := range w.view.PodSets {
			for resource, amount := range w.view.PodSets[i].Requests {
				t.addRequest(holders, resource, amount.AsApproximateFloat64())
			}
		}
	}
	return t
}

func (p *policyRound) holdersOf(w *waiter) (names []string) {
	if w.gates == 0 {
		return []string{policyWideNames[w.cause]}
	}
	for i, gate := range p.Gates {
		if w.gates&(1<<i) != 0 {
			names = append(names, gate.Name)
		}
	}
	return names
}

func (t *Tally) addRequest(gates []string, resource corev1.ResourceName, amount float64) {
	_, known := t.Requests[resource]
	if !known && len(t.Requests) >= maxResources {
		return
	}
	t.Requests[resource] += amount
	for _, gate := range gates {
		t.ByGate[gate][resource] += amount
	}
}

// A PolicyReport is how a policy stood in one round.
type PolicyReport struct {
	Tally
	// ShadowHeld is what the running Workloads request that Enforce would still be holding.
	ShadowHeld map[ShadowHold]Requests
	Gates      []GateReport
}

// A GateReport is how a gate stood in one round.
type GateReport struct {
	Name string
	providers.Description
	ReadAt time.Time
	// Err is why the last read failed, if it did.
	Err *providers.ReadError
	// Failing counts those of the Waiting for which an expression fails.
	Waiting, Failing int
	// Pauses is nil for a gate with no pause.
	Pauses *PauseReport
}

// Report describes each policy, by name.
func (r *Round) Report() map[string]PolicyReport {
	reports := map[string]PolicyReport{}
	for _, p := range r.policies {
		report := PolicyReport{Tally: p.tally(), ShadowHeld: p.shadowTally()}
		if len(p.Faults) == 0 {
			for _, g := range p.gates {
				report.Gates = append(report.Gates, g.report(p.Policy))
			}
		}
		reports[p.Name] = report
	}
	return reports
}

func (g *gateRound) report(p *policy.Policy) GateReport {
	r := GateReport{Name: g.Name, ReadAt: g.snapshot.ReadAt, Err: g.snapshot.Err, Waiting: g.waiting, Failing: g.failing, Pauses: g.pauses.worded(p, g.Gate)}
	unusable := g.unusable
	if g.allowance.slow {
		unusable = tooSlow
	}
	if unusable != nil {
		blank := g.Describe(nil, g.ledger)
		r.Description = providers.Description{Bound: blank.Bound, Lower: blank.Lower, Upper: blank.Upper, Message: unusable.Verdict.Message.String()}
		if r.Err != nil {
			r.Message = r.Err.Error()
		}
	} else if r.Description = g.Describe(g.snapshot.Reading, g.ledger); r.Err != nil {
		r.Message += "; this reading stands in, as " + r.Err.Error()
	}
	if g.failing > 0 && unusable == nil {
		r.Message = fmt.Sprintf("it cannot judge %d of the Workloads that wait: %s. For the others, %s", g.failing, g.firstFailure, r.Message)
		r.State = providers.Unknown
	}
	r.Message, r.Bound = text.Line(cmp.Or(r.Message, r.State.String()), text.MaxMessage), text.Line(r.Bound, 256)
	return r
}

// Uncovered lists those of the flavors that a gate of the policy cannot judge. nodeLabels has those of each flavor.
func (r *Round) Uncovered(p *policy.Policy, flavors []string, nodeLabels map[string]map[string]string) (uncovered []v1alpha1.UncoveredFlavor) {
	for _, flavor := range flavors {
		for _, g := range r.policies[p].gates {
			if why := g.Uncovered(g.snapshot.Reading, flavor, nodeLabels[flavor]); why != "" {
				uncovered = append(uncovered, v1alpha1.UncoveredFlavor{Flavor: flavor, Gate: g.Name, Message: text.Line(why, text.MaxMessage)})
			}
		}
	}
	return uncovered
}

// Budgets gives what has been spent and promised.
func (r *Round) Budgets() []v1alpha1.GateBudget {
	return r.Spent.Records(r.ledger.Against(r.Now), r.Now)
}

// CacheHits yields how many verdicts each gate gave from a cached reading.
func (r *Round) CacheHits(yield func(gate *policy.Gate, verdicts int) bool) {
	for g := range r.gates {
		if g.judged > 0 && g.Reads() && !yield(g.Gate, g.judged) {
			return
		}
	}
}
