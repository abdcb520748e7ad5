package simulate

import (
	"container/heap"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/cmd/sluice/internal/trace"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/workload"
)

// forQuota stands for a gate while a job waits only for Kueue.
const forQuota = "(Kueue's quota)"

// A job is one of the trace's, as it fares in a run. One that is stopped goes on later from where it was.
type job struct {
	*trace.Job
	number int
	// workload is the newest version, and shown the last that the engine made itself.
	workload     *kueue.Workload
	shown        string
	unseen, gone bool

	// startedAt is its first start. since is when it last began to run, or to wait for its present reason.
	startedAt, since time.Time
	ran              time.Duration
	// running is the admission that it runs on, if it does. It then has a place among the endings.
	running *kueue.Admission
	endsAt  time.Time
	place   int

	heldBy   *judge.Finding
	waits    map[string]time.Duration
	pausedAt time.Time
	finished bool
	// why is set once it is known that it does not run to its end.
	why string
}

func (j *job) rejected() bool { return j.workload.Spec.Active != nil && !*j.workload.Spec.Active }

// length is how long it runs in all. Kueue stops it at the end of its run time.
func (j *job) length() time.Duration {
	if most := j.Spec.MaximumExecutionTimeSeconds; most != nil {
		return min(j.Duration, time.Duration(*most)*time.Second)
	}
	return j.Duration
}

func (r *run) submit(j *job) {
	// Jobs of one second are in the order of their names.
	name := fmt.Sprintf("job-%07d", j.number)
	wl := &kueue.Workload{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: j.Tenant, Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(r.now.Truncate(time.Second)),
			Labels: j.Spec.Labels, Annotations: j.Spec.Annotations,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: j.Spec.APIVersion, Kind: j.Spec.Kind, Name: name, UID: types.UID(name), Controller: new(true)}},
		},
		Spec: j.Spec.WorkloadSpec,
	}
	wl.Spec.QueueName = kueue.LocalQueueName(r.cluster.localQueues[route{j.Tenant, j.Queue}])
	if class := classOf(j.Spec); class != "" {
		wl.Spec.PriorityClassRef = kueue.NewWorkloadPriorityClassRef(class)
	}
	j.since, j.waits, r.present[name], r.lastMove = r.now, map[string]time.Duration{}, j, r.now
	r.kueue.Create(wl)
}

// see is the watch on Kueue.
func (r *run) see(wl *kueue.Workload, deleted bool) {
	if deleted {
		return
	}
	j := r.present[wl.Name]
	j.workload = wl
	if !j.unseen {
		j.unseen, r.unseen = true, append(r.unseen, j)
	}
	admitted := meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadAdmitted)
	runs := admitted && !j.finished
	if runs && j.running == nil {
		r.begin(j)
	} else if !runs && j.running != nil {
		r.stop(j)
	}
}

func (r *run) begin(j *job) {
	r.countWait(j)
	if j.startedAt.IsZero() {
		j.startedAt = r.now
	}
	if !j.pausedAt.IsZero() {
		r.record.paused += r.now.Sub(j.pausedAt).Hours()
	}
	j.running, j.endsAt, j.pausedAt, r.lastMove = j.workload.Status.Admission, r.now.Add(j.length()-j.ran), time.Time{}, r.now
	heap.Push(&r.ends, j)
	r.record.use(j.running, 1)
}

func (r *run) stop(j *job) {
	heap.Remove(&r.ends, j.place)
	r.record.use(j.running, -1)
	j.ran, j.since, j.running, r.lastMove = j.ran+r.now.Sub(j.since), r.now, nil, r.now
}

func (r *run) finish(j *job) {
	j.finished, r.record.lastEnd = true, r.now
	r.kueue.UpdateStatus(j.workload.Name, func(wl *kueue.Workload) {
		finished := metav1.Condition{Type: kueue.WorkloadFinished, Status: metav1.ConditionTrue, Reason: "Succeeded"}
		finished.LastTransitionTime = metav1.NewTime(r.now.Truncate(time.Second))
		meta.SetStatusCondition(&wl.Status.Conditions, finished)
	})
	r.engine.Observe(workload.DigestOf(j.workload), r.now)
	r.remove(j)
}

// remove keeps of a job only what the result needs.
func (r *run) remove(j *job) {
	r.countWait(j)
	r.record.addWaits(j.waits)
	r.kueue.Delete(j.workload.Name)
	r.engine.Forget(j.workload.UID, r.now)
	delete(r.present, j.workload.Name)
	j.gone, j.workload, j.heldBy, j.waits = true, nil, nil, nil
}

func (r *run) noteHold(uid types.UID, by *judge.Finding) {
	j := r.present[string(uid)]
	r.countWait(j)
	j.heldBy = nil
	if by != nil {
		j.heldBy = new(*by)
	}
}

// countWait gives the time since the last count to what held the job meanwhile.
func (r *run) countWait(j *job) {
	if j.running != nil {
		return
	}
	if waited := r.now.Sub(j.since); waited > 0 {
		j.waits[j.gate()] += waited
	}
	j.since = r.now
}

func (j *job) gate() string {
	if j.heldBy == nil {
		return forQuota
	}
	return j.heldBy.Policy.Name + "/" + j.heldBy.Name()
}

func (r *run) noteWrite(j *job, kind decide.Kind) {
	switch kind {
	case decide.Pause:
		j.pausedAt = r.now
		r.record.pauses++
	case decide.Reject:
		j.why = "rejected past its deadline, at " + j.reason()
	default:
	}
}

// reason is what keeps a job from running.
func (j *job) reason() string {
	if j.heldBy != nil {
		return j.gate() + ": " + j.heldBy.Words()
	}
	if quota := meta.FindStatusCondition(j.workload.Status.Conditions, kueue.WorkloadQuotaReserved); quota != nil && quota.Message != "" {
		return "Kueue: " + quota.Message
	}
	return "Kueue: a job ahead of it blocks the queue"
}
