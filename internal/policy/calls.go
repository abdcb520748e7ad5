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
	request.Historian, _ = g.inner.(readings.Historian)
	if g.Provider != nil {
		request.Source, request.Timeout = g.Provider.Name, g.Provider.timeout
	} else if g.spec.Plugin != nil {
		request.Source = "plugin:" + g.spec.Plugin.Name
	}
	return request, g.Reads()
}

// Reads reports whether the gate judges readings, and not the ledger alone.
func (g *Gate) Reads() bool { return g.key != "" }

// Steady reports whether what the gate claims goes by the Workload alone, and so need be asked only once.
func (g *Gate) Steady() bool {
	return !g.Claimer() || !g.Reads() && !g.Surveys() && !g.guard.foreign && g.Budget() == nil
}

// Timed reports whether the gate goes by the clock alone.
func (g *Gate) Timed() bool {
	_, ok := g.inner.(providers.Timed)
	return ok
}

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
	return guarded(g.guard, setUpLimit, nil, func(providers.Ledger) providers.Reading { return preparer.Prepare(reading, readAt, previous) })
}

// Surveys reports whether the gate needs Nodes and Pods.
func (g *Gate) Surveys() bool {
	_, ok := g.inner.(providers.Surveyor)
	return ok
}

// Survey joins a snapshot with the Nodes and Pods of one pass, if the gate needs them.
func (g *Gate) Survey(snapshot readings.Snapshot, fleet *providers.Fleet) readings.Snapshot {
	surveyor, ok := g.inner.(providers.Surveyor)
	if !ok || g.Reads() && snapshot.Reading == nil {
		return snapshot
	}
	reading := snapshot.Reading
	surveyed, failure := guarded(g.guard, decideLimit, nil, func(providers.Ledger) providers.Reading { return surveyor.Survey(reading, fleet) })
	if failure != nil {
		return readings.Snapshot{Since: snapshot.Since, Err: failure}
	}
	snapshot.Reading = surveyed
	return snapshot
}

// At gives the reading of a gate that judges by the time, or by what was spent. Any other's snapshot stays as it is.
func (g *Gate) At(snapshot readings.Snapshot, accounts Accounts, now time.Time) readings.Snapshot {
	switch inner := g.inner.(type) {
	case providers.Metered:
		if budget := g.Budget(); budget != nil {
			snapshot.Reading = inner.With(accounts.Open(budget, now), now)
		}
	case providers.Timed:
		snapshot.Reading, snapshot.Err = guarded(g.guard, decideLimit, nil, func(providers.Ledger) providers.Reading { return inner.At(now) })
	}
	return snapshot
}

// A Demand is what a gate can tell of a Workload without judging it.
type Demand struct {
	Applies bool
	Claims  []providers.Claim
	// Err is a fault that holds this Workload only.
	Err error
}

// DemandOf evaluates `when`, and asks the gate whether it applies and what the Workload takes.
func (g *Gate) DemandOf(reading providers.Reading, workload *providers.Workload) (Demand, *providers.ReadError) {
	when := g.evaluateWhen(workload)
	if !when.Applies && when.Err == nil {
		return when, nil
	}
	return guarded(g.guard, decideLimit, nil, func(providers.Ledger) Demand {
		demand := when
		if screener, ok := g.inner.(providers.Screener); ok && demand.Applies {
			demand.Applies, demand.Err = screener.Screen(workload)
		}
		// A running Workload on which an expression fails is counted as far as it can be.
		if claimer, ok := g.inner.(providers.Claimer); ok && (demand.Applies || demand.Err != nil) {
			demand.Claims = claimer.Claims(reading, workload)
		}
		return demand
	})
}

func (g *Gate) evaluateWhen(workload *providers.Workload) Demand {
	if g.when == nil {
		return Demand{Applies: true}
	}
	return providers.Memo(workload, g, func() Demand {
		applies, err := g.when.Eval(workload)
		if err != nil {
			return Demand{Err: fmt.Errorf("when failed: %w", err)}
		}
		return Demand{Applies: applies}
	})
}

// Judge asks the gate for its verdict.
func (g *Gate) Judge(reading providers.Reading, workload *providers.Workload, ledger providers.Ledger) (providers.Verdict, *providers.ReadError) {
	return guarded(g.guard, decideLimit, ledger, func(ledger providers.Ledger) providers.Verdict {
		verdict := g.inner.Judge(reading, workload, ledger)
		if verdict.State != providers.Open && verdict.State != providers.Closed {
			verdict.State = providers.Unknown
		}
		if verdict.Message == nil {
			verdict.Message = providers.Textf("%s", cmp.Or(verdict.Reason, verdict.State.String()))
		} else if g.guard.foreign {
			// String is foreign code too, and must run here.
			verdict.Message = providers.Textf("%s", verdict.Message.String())
		}
		if g.guard.foreign && verdict.Balance != nil {
			verdict.Balance = providers.Textf("%s", verdict.Balance.String())
		}
		return verdict
	})
}

// Describe sums the gate up. The reading is nil if there is no usable one.
func (g *Gate) Describe(reading providers.Reading, ledger providers.Ledger) providers.Description {
	description, failure := guarded(g.guard, decideLimit, ledger, func(ledger providers.Ledger) providers.Description {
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

// Doubts say where the gate's spec can be read in two ways. Each begins with its field.
func (g *Gate) Doubts() (doubts []string) {
	doubter, ok := g.inner.(providers.Doubter)
	if !ok {
		return nil
	}
	own, _ := guarded(g.guard, decideLimit, nil, func(providers.Ledger) []string { return doubter.Doubts() })
	for _, doubt := range own {
		doubts = append(doubts, g.field()+"."+doubt)
	}
	return doubts
}

// Uncounted names the devices that a Workload uses, and that a gate which limits others leaves free.
func (g *Gate) Uncounted(workload *providers.Workload) []string {
	counter, ok := g.inner.(providers.Counter)
	if !ok || !g.evaluateWhen(workload).Applies {
		return nil
	}
	names, _ := guarded(g.guard, decideLimit, nil, func(providers.Ledger) []string { return counter.Uncounted(workload) })
	return names
}

// Uncovered says why the gate cannot judge a flavor, if so.
func (g *Gate) Uncovered(reading providers.Reading, flavor string, nodeLabels map[string]string) string {
	coverer, ok := g.inner.(providers.Coverer)
	if !ok || g.Reads() && reading == nil {
		return ""
	}
	why, _ := guarded(g.guard, decideLimit, nil, func(providers.Ledger) string { return coverer.Uncovered(reading, flavor, nodeLabels) })
	return why
}
