// Package loop runs the decision engine: changes and readings in, writes out, on one goroutine.
package loop

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"sluice.dev/sluice/controller/internal/metrics"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/controller/internal/status"
	"sluice.dev/sluice/controller/internal/writer"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

const (
	maxWritesInFlight = 8
	// writeTimeout is no more than the lease has left when a write may still begin.
	writeTimeout = 5 * time.Second
	// tick drives what depends on time alone: holds, deadlines, rampUp and stale readings.
	tick = time.Second
	// restFactor keeps quick passes to a fifth of one core, however fast changes come.
	restFactor = 4
	// leastRest lets a burst of changes share one pass.
	leastRest = 2 * time.Millisecond
	// longestRest lets a decision come within a second, also beside a gate that uses up its time in every pass.
	longestRest = 400 * time.Millisecond
	// stuckAfter is many times the longest pass.
	stuckAfter = 15 * time.Second
)

// A Loop decides for as long as this replica leads.
type Loop struct {
	Store    *objects.Store
	Compiler policy.Compiler
	Writer   writer.Writer
	Status   *status.Publisher
	MayWrite func() bool
	Metrics  *metrics.Metrics
	// Live reads past the cache.
	Live client.Reader
	// Core reaches Nodes and Pods.
	Core toolscache.Getter

	fleetWatch *objects.FleetWatch
	fleet      *providers.Fleet

	engine  *engine.Engine
	book    *meter.Book
	config  config
	cluster workload.Cluster
	queues  queues.Set
	inbox   inbox
	stale   map[objects.Topic]bool
	// unforeseen is set if a Workload has changed in a way that calls for a pass before the next tick.
	unforeseen bool
	results    chan result
	inFlight   int
	writes     sync.WaitGroup
	// lastPass is nil until this replica leads.
	lastPass atomic.Pointer[time.Time]
}

// Healthy fails once the leader has made no pass for a while, so that it is restarted.
func (l *Loop) Healthy(*http.Request) error {
	if last := l.lastPass.Load(); last != nil && time.Since(*last) > stuckAfter {
		return fmt.Errorf("no round of decisions for %s", time.Since(*last).Round(time.Second))
	}
	return nil
}

type result struct {
	action  *engine.Action
	outcome engine.Outcome
	written *workload.Digest
}

// Run returns once ctx has ended and the last write is over, so that the next leader sees them all.
func (l *Loop) Run(ctx context.Context) error {
	l.inbox.signal, l.results = make(chan struct{}, 1), make(chan result, maxWritesInFlight)
	l.stale = map[objects.Topic]bool{objects.Config: true, objects.Cluster: true, objects.Queues: true}
	l.config = config{compiler: l.Compiler, readings: readings.NewCache(ctx, l.inbox.alert)}
	l.config.readings.Observe = l.Metrics.Read
	l.engine = engine.New(l.snapshotOf, judge.NewStopwatch())
	defer l.writes.Wait()
	l.lastPass.Store(new(time.Now()))
	if err := l.takeOver(ctx); err != nil {
		return err
	}
	log.FromContext(ctx).Info("Deciding")
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var rested <-chan time.Time
	for due, urgent, report := true, true, true; ctx.Err() == nil; {
		// Each grant of a release changes its Workload twice. Those changes can wait for the tick, as the plan foresaw them.
		if rested == nil && (urgent || due && !l.engine.HasGrantsPlanned(2*maxWritesInFlight)) {
			began := time.Now()
			if err := l.decide(ctx, report); err != nil && ctx.Err() == nil {
				return err
			}
			due, urgent, report = false, false, false
			rested = time.After(min(longestRest, max(leastRest, restFactor*time.Since(began))))
		}
		l.dispatch(ctx)
		select {
		case <-ctx.Done():
		case <-rested:
			rested = nil
		case <-ticker.C:
			urgent, report = true, true
		case <-l.inbox.signal:
			l.takeChanges()
			due, urgent = due || l.unforeseen, l.inbox.alerted.Swap(false) || len(l.stale) > 0 || urgent
		case r := <-l.results:
			l.inFlight--
			l.Metrics.Wrote(r.action, r.outcome)
			if r.outcome == engine.Written {
				l.Status.Granted(r.action)
			}
			l.engine.Done(r.action, r.outcome, r.written, time.Now())
			due = true
		}
	}
	return nil
}

// takeChanges returns the changes that it has applied.
func (l *Loop) takeChanges() []objects.Change {
	now, changes := time.Now(), l.inbox.take()
	for _, change := range changes {
		if change.Topic == objects.Budgets {
			l.noteRecord(change)
			continue
		}
		wl, isWorkload := change.Object.(*workload.Digest)
		if !isWorkload {
			l.stale[change.Topic] = true
			continue
		}
		l.unforeseen = l.unforeseen || change.Deleted || !l.engine.Foresaw(wl)
		l.engine.Observe(wl, now)
		if change.Deleted {
			l.engine.Forget(wl.UID, now)
		}
	}
	return changes
}

// decide makes a pass, and publishes its outcome if asked to or if the configuration has changed.
func (l *Loop) decide(ctx context.Context, report bool) error {
	l.takeChanges()
	report = report || l.stale[objects.Config]
	if err := l.pass(ctx); err != nil {
		return err
	}
	if report && l.MayWrite() {
		snapshot := status.Snapshot{
			Checks: l.config.checks, Set: l.config.set, Generations: l.config.generations,
			Cluster: l.cluster, Queues: l.queues, Reports: l.engine.Round().Report(), Uncovered: l.uncovered(),
			Budgets: l.book.Unstored(l.engine.Budgets()), Ended: l.book.Ended(),
		}
		l.Status.Publish(snapshot)
		l.Metrics.Show(snapshot)
	}
	return nil
}

func (l *Loop) pass(ctx context.Context) error {
	if l.stale[objects.Cluster] {
		var err error
		if l.cluster, err = l.Store.Cluster(ctx); err != nil {
			return err
		}
		l.engine.SetCluster(l.cluster)
	}
	if l.stale[objects.Queues] {
		var err error
		if l.queues, err = l.Store.Queues(ctx); err != nil {
			return err
		}
		l.engine.SetQueues(l.queues)
		covered, err := l.Store.CoveredResources(ctx)
		if err != nil {
			return err
		}
		if !slices.Equal(covered, l.config.compiler.Covered) {
			l.config.compiler.Covered, l.stale[objects.Config] = covered, true
		}
	}
	if l.stale[objects.Config] {
		if err := l.config.load(ctx, l.Store); err != nil {
			return err
		}
		l.engine.SetChecks(l.config.checks)
	}
	if l.stale[objects.Secrets] {
		l.config.readings.RetryNow()
	}
	began := time.Now()
	l.surveyFleet(ctx)
	l.engine.Decide(began)
	for _, crash := range l.engine.Crashes() {
		l.Metrics.Crashed()
		l.Writer.TellOf(ctx, crash)
	}
	l.Metrics.Passed(l.engine.Round(), time.Since(began))
	clear(l.stale)
	l.unforeseen = false
	l.lastPass.Store(new(time.Now()))
	return nil
}

func (l *Loop) dispatch(ctx context.Context) {
	for l.inFlight < maxWritesInFlight && ctx.Err() == nil && l.MayWrite() {
		action, planned := l.engine.Next(time.Now())
		if !planned {
			return
		}
		l.inFlight++
		// A write that has begun is let finish at shutdown, since one cut short could still land.
		writeCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
		l.writes.Go(func() {
			defer cancel()
			outcome, written := l.Writer.Write(writeCtx, action)
			l.results <- result{action, outcome, written}
		})
	}
}
