package simulate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/cmd/sluice/internal/trace"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/internal/simkueue"
	"sluice.dev/sluice/internal/workload"
)

const (
	// givenUpAfter is how long jobs may wait while none runs, comes or ends. Every budget has renewed twice by then.
	givenUpAfter = 100 * 24 * time.Hour
	// mostRounds is far more than any moment needs to come to rest.
	mostRounds = 10_000
)

type run struct {
	*Site
	cluster    *cluster
	histories  histories
	kueue      *simkueue.Kueue
	engine     *engine.Engine
	simulation *engine.Simulation
	now        time.Time

	// jobs are all, of which the first so many have been submitted. present are those in Kueue, by their Workloads' names.
	jobs      []job
	submitted int
	present   map[string]*job
	ends      endings
	// unseen are the Workloads that have changed since the engine last looked.
	unseen []*job
	// lastMove is when a job last came, started or ended.
	lastMove time.Time
	record   *record
}

// Run plays a trace to its end.
func (s *Site) Run(ctx context.Context, t *trace.Trace) (*Result, error) {
	first, last := t.Jobs[0].Submitted, t.Jobs[len(t.Jobs)-1].Submitted
	c, err := s.clusterFor(t.Jobs)
	if err != nil {
		return nil, err
	}
	past, err := s.histories(ctx, first, last)
	if err != nil {
		return nil, err
	}
	r := &run{Site: s, cluster: c, histories: past, now: first, present: map[string]*job{}, jobs: make([]job, len(t.Jobs)), record: newRecord(c.ClusterQueues)}
	for i := range t.Jobs {
		r.jobs[i] = job{Job: &t.Jobs[i], number: i}
	}
	r.start()
	for next := first; !next.IsZero(); next = r.nextEvent() {
		r.now = next
		err = errors.Join(ctx.Err(), r.step())
		if err != nil {
			return nil, err
		}
	}
	return r.result(t.Notes), nil
}

func (r *run) start() {
	r.kueue = simkueue.New(simkueue.Options{Now: func() time.Time { return r.now }, Watch: r.see})
	r.kueue.Configure(r.cluster.Setup)
	r.simulation = &engine.Simulation{Held: r.noteHold}
	r.engine = engine.New(func(gate *policy.Gate) readings.Snapshot { return r.histories.snapshotAt(gate, r.now) }, nil)
	r.engine.Simulate(r.simulation)
	r.engine.SetCluster(r.cluster.Cluster)
	r.engine.SetQueues(queues.New(r.cluster.ClusterQueues, r.cluster.LocalQueues, nil))
	r.engine.SetChecks(r.checks)
}

// nextEvent is zero once nothing more can happen.
func (r *run) nextEvent() time.Time {
	next := r.ends.first()
	if r.submitted < len(r.jobs) {
		next = sooner(next, r.jobs[r.submitted].Submitted)
	}
	if len(r.present) == 0 || next.IsZero() && r.now.Sub(r.lastMove) > givenUpAfter {
		return next
	}
	return sooner(next, sooner(r.simulation.NextPass(), r.histories.nextChange(r.now)))
}

// step lets jobs end and come, and then Kueue and the engine take turns until both are at rest.
func (r *run) step() error {
	freesQuota := r.ends.due(r.now) != nil
	for j := r.ends.due(r.now); j != nil; j = r.ends.due(r.now) {
		r.finish(j)
	}
	for r.submitted < len(r.jobs) && !r.jobs[r.submitted].Submitted.After(r.now) {
		r.submit(&r.jobs[r.submitted])
		r.submitted++
	}
	// Kueue waits a second before it hands freed quota on. That is time enough to wake the parked jobs whose turn it is.
	if !freesQuota || !slices.ContainsFunc(r.kueue.Workloads, isDelayed) {
		r.kueue.Settle()
	}
	r.showEngine()
	for range mostRounds {
		err := r.pass()
		if err != nil {
			return err
		}
		r.endDelays()
		r.kueue.Settle()
		news := r.showEngine()
		if !news {
			r.record.sample(r.now, len(r.present)-r.ends.Len())
			r.tellProgress()
			return nil
		}
	}
	return fmt.Errorf("the simulation does not come to rest at %s", r.now.Format(time.RFC3339))
}

// showEngine hands it the newest version of each Workload that has changed, and reports whether that calls for a pass.
func (r *run) showEngine() (news bool) {
	for _, j := range r.unseen {
		j.unseen = false
		if j.gone {
			continue
		}
		if j.workload.ResourceVersion != j.shown {
			digest := workload.DigestOf(j.workload)
			news = news || !r.engine.Foresaw(digest)
			r.engine.Observe(digest, r.now)
		}
		if j.rejected() {
			r.remove(j)
		}
	}
	r.unseen = r.unseen[:0]
	return news
}

// pass makes one, and all its writes.
func (r *run) pass() error {
	r.engine.Decide(r.now)
	if crashes := r.engine.Crashes(); len(crashes) > 0 {
		return Failure{fmt.Errorf("the engine crashed on %s: %s", r.present[crashes[0].Workload.Name].Name, crashes[0].Cause)}
	}
	for action, more := r.engine.Next(r.now); more; action, more = r.engine.Next(r.now) {
		update := r.kueue.UpdateStatus
		if action.Kind == decide.Steer {
			update = r.kueue.Update
		}
		j := r.present[action.Workload.Name]
		written := update(action.Workload.Name, action.ApplyTo)
		r.engine.Done(action, engine.Written, workload.DigestOf(written), r.now)
		j.shown = written.ResourceVersion
		r.noteWrite(j, action.Kind)
	}
	return nil
}

// endDelays has Kueue look at each Workload whose delay is over, and that the engine has not renewed.
func (r *run) endDelays() {
	for _, wl := range r.kueue.Workloads {
		if isDelayed(wl) && !wl.Status.RequeueState.RequeueAt.After(r.now) {
			r.kueue.Reconcile(wl.Name)
		}
	}
}

func isDelayed(wl *kueue.Workload) bool {
	return wl.Status.RequeueState != nil && wl.Status.RequeueState.RequeueAt != nil
}

func (r *run) tellProgress() {
	if r.options.Progress != nil {
		r.options.Progress(r.submitted-len(r.present), len(r.jobs))
	}
}
