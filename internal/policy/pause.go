package policy

import (
	"errors"
	"fmt"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/providers"
)

const (
	defaultPauseAfter = 30 * time.Second
	// gatePools names the pool of a gate that hands out nothing. It is stored in Workloads.
	gatePools = "gate/"
)

// A Pause is a gate's leave to stop running jobs.
type Pause struct {
	After time.Duration
	// Workloads may be paused in any Per. It is 0 if there is no limit.
	Workloads int
	Per       time.Duration

	jobs   *expr.Program[bool]
	pauser providers.Pauser
}

// compilePause is for a gate that has been built.
func (g *Gate) compilePause(spec *v1alpha1.Pause) (f faults) {
	pauser, ok := g.inner.(providers.Pauser)
	if !ok || g.guard.foreign {
		f.add("pause", errors.New("only a promql, schedule or budget gate can pause"))
		return f
	}
	jobs, err := expr.Bool(spec.Jobs)
	if err != nil {
		f.add("pause.jobs", err)
		return f
	}
	g.resources["pause.jobs"] = jobs.Resources()
	g.Pause = &Pause{After: f.duration("pause.after", spec.After, defaultPauseAfter), jobs: jobs, pauser: pauser}
	switch {
	case spec.Rate != nil:
		g.Pause.Workloads, g.Pause.Per = int(spec.Rate.Workloads), f.duration("pause.rate.per", spec.Rate.Per, 0)
	case g.Reads() && !g.Claimer():
		// It cannot tell how many are enough, so it waits to see what each pause does.
		g.Pause.Workloads, g.Pause.Per = 1, time.Minute
	}
	return f
}

// Picks evaluates pause.jobs.
func (p *Pause) Picks(workload *providers.Workload) (bool, error) {
	picked := providers.Memo(workload, p, func() Demand {
		applies, err := p.jobs.Eval(workload)
		if err != nil {
			return Demand{Err: fmt.Errorf("pause.jobs failed: %w", err)}
		}
		return Demand{Applies: applies}
	})
	return picked.Applies, picked.Err
}

// OnlyReports is true of a policy that says whom it would pause, and pauses nobody.
func (p *Policy) OnlyReports() bool { return p.Shadow || p.FallsBack() }

// FreshFor is how long after a reading was begun the next must have come.
func (g *Gate) FreshFor() time.Duration {
	request, _ := g.Request()
	return request.TTL + request.Timeout
}

// Excesses is for a gate with a Pause. Each has a pool. A gate that crashes has none.
func (g *Gate) Excesses(reading providers.Reading) []providers.Excess {
	all, _ := guarded(g.guard, decideLimit, nil, func(providers.Ledger) []providers.Excess { return g.Pause.pauser.Excesses(reading) })
	for i := range all {
		if all[i].Pool == "" {
			all[i].Pool = gatePools + g.ID
		}
	}
	return all
}

// StandInClaims name the parts by which a gate with a Pause, and with nothing to hand out, judges a Workload.
func (g *Gate) StandInClaims(workload *providers.Workload) (claims []providers.Claim) {
	if g.Pause == nil || g.Claimer() {
		return nil
	}
	parts := []string{""}
	if divided, ok := g.inner.(providers.Divided); ok {
		parts = divided.PartsOf(workload)
	}
	for _, part := range parts {
		claims = append(claims, providers.Claim{Pool: gatePools + g.ID, Part: part, Amount: 1})
	}
	return claims
}
