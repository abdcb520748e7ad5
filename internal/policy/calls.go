package policy

import (
	"cmp"
	"fmt"
	"time"

	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

// Request returns what the gate needs read, if anything.
func (g *Gate) Request() (readings.Request, bool) {
	request := readings.Request{Key: g.key, TTL: g.ttl, Timeout: defaultTimeout, MaxStale: g.MaxStale, Read: g.inner.Read, Prepare: g.prepare}
	if g.Provider != nil {
		request.Source, request.Timeout = g.Provider.Name, g.Provider.timeout
	} else if g.spec.Plugin != nil {
		request.Source = "plugin:" + g.spec.Plugin.Name
	}
	return request, g.Reads()
}

// Reads reports whether the gate judges readings, and not the ledger alone.
func (g *Gate) Reads() bool { return g.key != "" }

// Claimer reports whether the gate hands out anything.
func (g *Gate) Claimer() bool {
	_, ok := g.inner.(providers.Claimer)
	return ok
}

func (g *Gate) prepare(reading providers.Reading, readAt time.Time, previous providers.Reading) (providers.Reading, *providers.ReadError) {
	preparer, ok := g.inner.(providers.Preparer)
	if !ok {
		return reading, nil
	}
	return guarded(g.guard, nil, func(providers.Ledger) providers.Reading { return preparer.Prepare(reading, readAt, previous) })
}

// Surveys reports whether the gate needs Nodes and Pods.
func (g *Gate) Surveys() bool {
	_, ok := g.inner.(providers.Surveyor)
	return ok
}

// Survey joins a snapshot with the Nodes and Pods of one pass, if the gate needs them.
func (g *Gate) Survey(snapshot readings.Snapshot, fleet *providers.Fleet) readings.Snapshot {
	surveyor, ok := g.inner.(providers.Surveyor)
	if !ok || snapshot.Reading == nil {
		return snapshot
	}
	reading := snapshot.Reading
	surveyed, failure := guarded(g.guard, nil, func(providers.Ledger) providers.Reading { return surveyor.Survey(reading, fleet) })
	if failure != nil {
		return readings.Snapshot{Since: snapshot.Since, Err: failure}
	}
	snapshot.Reading = surveyed
	return snapshot
}

// A Scope is whether a gate applies to a Workload.
type Scope struct {
	Applies bool
	// Err is a fault that holds this Workload only.
	Err error
}

// ScopeFor evaluates `when`, and asks the gate what it can tell without a reading.
func (g *Gate) ScopeFor(workload *providers.Workload) Scope {
	// A plugin's answer is not kept, as it may be a failure that passes.
	if g.guard.foreign {
		return g.screen(workload, providers.Memo(workload, g, func() Scope { return g.evaluateWhen(workload) }))
	}
	return *providers.Memo(workload, g, func() *Scope {
		switch scope := g.screen(workload, g.evaluateWhen(workload)); scope {
		case applying:
			return &applying
		case exempt:
			return &exempt
		default:
			return &scope
		}
	})
}

// Nearly all Workloads share these two.
var applying, exempt = Scope{Applies: true}, Scope{}

func (g *Gate) evaluateWhen(workload *providers.Workload) Scope {
	if g.when == nil {
		return Scope{Applies: true}
	}
	applies, err := g.when.Eval(workload)
	if err != nil {
		return Scope{Err: fmt.Errorf("when failed: %w", err)}
	}
	return Scope{Applies: applies}
}

func (g *Gate) screen(workload *providers.Workload, when Scope) Scope {
	screener, ok := g.inner.(providers.Screener)
	if !ok || !when.Applies {
		return when
	}
	scope, failure := guarded(g.guard, nil, func(providers.Ledger) (s Scope) {
		s.Applies, s.Err = screener.Screen(workload)
		return s
	})
	if failure != nil {
		return Scope{Err: fmt.Errorf("%s", failure.Summary)}
	}
	return scope
}

// Judge asks the gate for its verdict.
func (g *Gate) Judge(reading providers.Reading, workload *providers.Workload, ledger providers.Ledger) providers.Verdict {
	verdict, failure := g.judge(reading, workload, ledger)
	if failure != nil {
		return Failed(failure)
	}
	if verdict.State != providers.Open && verdict.State != providers.Closed {
		verdict.State = providers.Unknown
	}
	if verdict.Message == nil {
		verdict.Message = providers.Textf("%s", cmp.Or(verdict.Reason, verdict.State.String()))
	}
	return verdict
}

// judge and Claims run for every waiting Workload. A closure that goes to guarded is allocated, so ours avoid it.
func (g *Gate) judge(reading providers.Reading, workload *providers.Workload, ledger providers.Ledger) (providers.Verdict, *providers.ReadError) {
	if !g.guard.foreign {
		return recovered(ledger, func(ledger providers.Ledger) providers.Verdict { return g.inner.Judge(reading, workload, ledger) })
	}
	return guarded(g.guard, ledger, func(ledger providers.Ledger) providers.Verdict {
		verdict := g.inner.Judge(reading, workload, ledger)
		if verdict.Message != nil {
			// String is foreign code too, and must run here.
			verdict.Message = providers.Textf("%s", verdict.Message.String())
		}
		return verdict
	})
}

// Failed is the verdict of a gate whose own code failed.
func Failed(failure *providers.ReadError) providers.Verdict {
	return providers.Verdict{Reason: "GateFailed", Message: providers.Textf("%s", failure.Summary)}
}

// Claims lists what a Workload takes.
func (g *Gate) Claims(reading providers.Reading, workload *providers.Workload) ([]providers.Claim, *providers.ReadError) {
	claimer, ok := g.inner.(providers.Claimer)
	if !ok {
		return nil, nil
	}
	if !g.guard.foreign {
		return recovered(nil, func(providers.Ledger) []providers.Claim { return claimer.Claims(reading, workload) })
	}
	return guarded(g.guard, nil, func(providers.Ledger) []providers.Claim { return claimer.Claims(reading, workload) })
}

// Describe sums the gate up. The reading is nil if there is no usable one.
func (g *Gate) Describe(reading providers.Reading, ledger providers.Ledger) providers.Description {
	description, failure := guarded(g.guard, ledger, func(ledger providers.Ledger) providers.Description {
		if describer, ok := g.inner.(providers.Describer); ok {
			return describer.Describe(reading, ledger)
		}
		return providers.Description{State: providers.Open, Message: "the verdict depends on the Workload"}
	})
	if failure != nil {
		return providers.Description{Message: failure.Error()}
	}
	return description
}
