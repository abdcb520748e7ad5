package engine

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/workload"
)

// unsteeredFor is how long a Workload is left unsteered once Kueue has refused it as it was steered.
const unsteeredFor = 10 * time.Minute

// A departure is a start that its Workload no longer shows, and that rampUp must still count.
type departure struct {
	entries []kueue.AdmissionCheckState
	at      time.Time
}

// likes are the Workloads that Kueue cannot tell apart. What it has shown of one holds for all.
type likes struct {
	count int
	sums  workload.Sums
}

// Foresaw reports whether a version of a Workload changes nothing that a pass has not counted on: it is what our own write
// made, or it has only started as it was granted. It is asked before Observe.
func (e *Engine) Foresaw(wl *workload.Digest) bool {
	t := e.workloads[wl.UID]
	return t != nil && (t.isAt(wl) || t.situation.Stage == decide.Granted && wl.Stage == workload.Running)
}

// Observe takes a version of a Workload from the watch, which may be older than one that a write returned.
func (e *Engine) Observe(wl *workload.Digest, now time.Time) {
	t := e.workloads[wl.UID]
	if t == nil {
		t = &tracked{turn: workload.PoolTurnOf(&wl.ObjectMeta, 0), object: &workload.Digest{}}
		e.workloads[wl.UID], e.byName[t.turn.Key] = t, t
		e.inOrder, e.unsorted = append(e.inOrder, t), true
	}
	// The version that a write returned gives way to the watch's own copy, or both would stay in memory.
	// Versions go backwards only when etcd was restored, and then the watch is right.
	if !Newer(t.object.ResourceVersion, wl.ResourceVersion) || Newer(t.watchedVersion, wl.ResourceVersion) {
		e.update(t, wl, now)
	}
	t.watchedVersion = wl.ResourceVersion
}

// Forget drops a deleted Workload.
func (e *Engine) Forget(uid types.UID, now time.Time) {
	t := e.workloads[uid]
	if t == nil {
		return
	}
	e.meter.Forget(t.object, now)
	if !t.admittedAt.IsZero() {
		e.depart(t.object, t.admittedAt)
	} else if t.object.Stage == workload.Reserved && (t.write.grantSent != nil || t.situation.ShowsReady()) {
		e.depart(t.object, now)
	}
	e.countRun(t)
	e.leaveLikes(t)
	t.deleted, t.deletedAt, e.unsorted = true, now, true
	e.pausing.keepTrace(t)
	delete(e.workloads, uid)
	if e.byName[t.turn.Key] == t {
		delete(e.byName, t.turn.Key)
	}
}

func (e *Engine) update(t *tracked, wl *workload.Digest, now time.Time) {
	e.meter.Observe(wl, now)
	e.noteStart(t, wl, now)
	if wl.Stage == workload.Finished {
		e.countRun(t)
	}
	if wl.PreemptedBy != "" {
		e.preemptors[wl.PreemptedBy] = true
	}
	if len(wl.Avoids) > 0 && e.refusesSteering(wl) {
		t.unsteeredUntil = now.Add(unsteeredFor)
	}
	if wl.Assignment != nil {
		t.due, t.gatedSince = due{}, time.Time{}
	}
	if !t.isAt(wl) {
		t.write.sawNewVersion()
	}
	e.joinLikes(t, wl)
	// A view shares its labels with the version that it was made from, and would keep them in memory.
	t.forgetViews()
	t.object, t.situation = wl, decide.SituationOf(wl, e.checks)
	e.rank(t)
	if wl.Stage == workload.Running && !t.hasRun {
		t.hasRun = true
		e.countRun(t)
	}
}

// refusesSteering lets a steered Workload wait for nodes that may never come, unless its whole queue would wait with it.
func (e *Engine) refusesSteering(wl *workload.Digest) bool {
	queue, _ := e.queues.Of(wl)
	return wl.Refusal == workload.Unschedulable || wl.Refusal == workload.NoNodes && queue != nil && queue.Strict
}

func (e *Engine) noteStart(t *tracked, wl *workload.Digest, now time.Time) {
	if !wl.AdmittedAt.Equal(t.object.AdmittedAt) {
		if !t.admittedAt.IsZero() {
			e.depart(t.object, t.admittedAt)
		}
		t.admittedAt = latest(wl.AdmittedAt, now)
	} else if !wl.StoppedAt.IsZero() && !wl.StoppedAt.Equal(t.object.StoppedAt) {
		// It started and was evicted unseen, as before a restart. Its start was no later than this.
		e.depart(wl, latest(wl.StoppedAt, now))
	}
	if !wl.StartedAt.Equal(t.object.StartedAt) {
		t.startedAt = latest(wl.StartedAt, now)
	}
}

// latest gives the latest moment that a time cut to the second can stand for, given that it is past.
func latest(stamp, now time.Time) time.Time {
	switch next := stamp.Add(time.Second); {
	case stamp.IsZero():
		return stamp
	case next.Before(now):
		return next
	default:
		return workload.Later(stamp, now)
	}
}

func (e *Engine) depart(wl *workload.Digest, at time.Time) {
	e.departures = append(e.departures, departure{wl.Checks, at})
}

func (e *Engine) countRun(t *tracked) {
	if queue := e.queueHolding(t); queue != nil && t.object.Stage == workload.Running {
		e.runs[queue.Cohort]++
	}
}

func (e *Engine) joinLikes(t *tracked, wl *workload.Digest) {
	if t.likes == nil || t.object.Likeness != wl.Likeness {
		e.leaveLikes(t)
		if e.likes[wl.Likeness] == nil {
			e.likes[wl.Likeness] = &likes{}
		}
		t.likes = e.likes[wl.Likeness]
		t.likes.count++
	}
	if sums := wl.Sums(); sums != nil {
		t.likes.sums = sums
	}
}

func (e *Engine) leaveLikes(t *tracked) {
	if t.likes == nil {
		return
	}
	t.likes.count--
	if t.likes.count == 0 {
		delete(e.likes, t.object.Likeness)
	}
}

func (e *Engine) rank(t *tracked) {
	priority, _ := e.cluster.Priority(t.object)
	if priority != t.turn.Priority {
		t.turn.Priority, e.unsorted = priority, true
	}
}

// Newer compares two resource versions of Workloads. Any is newer than none.
func Newer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return order > 0 || err != nil && version != "" && version != than
}
