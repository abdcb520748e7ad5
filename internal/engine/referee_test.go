package engine_test

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/simkueue"
	"sluice.dev/sluice/internal/story"
)

// A referee holds a scenario against a Kueue with no check. It works the gates out by itself, and asks nothing of the engine.
//
// Two whole runs cannot be compared once a job has been held, as they part ways for good. So the Kueue with no check is
// made anew for each question, from the jobs that run at that moment.
type referee struct {
	*scenario
	// wasParked has those that were parked or backed off, and have not started since.
	wasParked map[string]bool
	wokenAt   map[string]time.Time
	// preempting has those that evicted a job while they would pass, and have not had quota since.
	preempting map[string]bool
}

func newReferee(s *scenario) *referee {
	r := &referee{scenario: s, wasParked: map[string]bool{}, wokenAt: map[string]time.Time{}, preempting: map[string]bool{}}
	s.onChange = r.watchChange
	s.Cleanup(func() {
		if s.Failed() {
			s.Logf("limit %d, %+v, %s\n%s\n%s", s.limit, s.setup.Queues, s.setup.Settings, strings.Join(s.log, "\n"), s.simulation)
		}
	})
	return r
}

func (r *referee) queueOf(job story.Job) story.Queue {
	return r.setup.Queues[slices.IndexFunc(r.setup.Queues, func(q story.Queue) bool { return q.Name == job.Queue })]
}

func (r *referee) flavorsOf(job story.Job) []string {
	if r.queueOf(job).A100 > 0 {
		return []string{story.H100, story.A100}
	}
	return []string{story.H100}
}

func (r *referee) gated(job story.Job, flavor string) bool {
	return job.Team != "c" && (flavor == story.H100 || !r.queueOf(job).CheckOnH100)
}

func podsOf(admission *kueue.Admission) int32 { return *admission.PodSetAssignments[0].Count }

func (r *referee) usedBy(team string) (used int32) {
	for _, wl := range r.sim.Workloads {
		started := running(wl) || flavorOf(wl) != "" && entryIn(wl, kueue.CheckStateReady) != nil
		if started && wl.Namespace == team && r.gated(r.jobs[wl.Name], flavorOf(wl)) {
			used += podsOf(wl.Status.Admission)
		}
	}
	return used
}

func (r *referee) passes(job story.Job, flavor string, pods int32) bool {
	return !r.gated(job, flavor) || !slices.Contains(r.hot, flavor) && r.usedBy(job.Team)+pods <= r.limit
}

func (r *referee) passingFlavors(job story.Job, pods int32) []string {
	return slices.DeleteFunc(r.flavorsOf(job), func(flavor string) bool { return !r.passes(job, flavor, pods) })
}

// ahead is the order of submission, within a priority.
func ahead(a, b story.Job) bool {
	return a.Urgent && !b.Urgent || a.Urgent == b.Urgent && a.Name < b.Name
}

// behindAPlace is the exception that queueing: StrictFIFO makes.
func (r *referee) behindAPlace(job story.Job) bool {
	return r.strict && slices.ContainsFunc(r.sim.Workloads, func(wl *kueue.Workload) bool {
		other := r.jobs[wl.Name]
		couldStart := !other.Uncovered && !r.queueOf(other).Stopped && cmp.Or(other.Least, other.Pods) <= r.limit
		waitsForRoom := !running(wl) && r.usedBy(other.Team)+other.Pods > r.limit
		return job.Team != "c" && other.Team == job.Team && ahead(other, job) && couldStart && waitsForRoom
	})
}

// alone is a Kueue with no check, and the jobs that run now.
func (r *referee) alone() *simkueue.Kueue {
	alone := simkueue.New(simkueue.Options{Now: r.sim.Now})
	alone.Configure(story.Setup{Queues: r.setup.Queues}.Objects("", ""))
	for _, wl := range r.sim.Workloads {
		if running(wl) {
			alone.Create(wl.DeepCopy())
		}
	}
	return alone
}

// resubmitted is a waiting job as its owner made it, but for the flavors that a policy may steer it from.
func (r *referee) resubmitted(wl *kueue.Workload) *kueue.Workload {
	job := r.jobs[wl.Name]
	fresh := r.workloadOf(job)
	fresh.CreationTimestamp = wl.CreationTimestamp
	passing := r.passingFlavors(job, job.Pods)
	if len(passing) == 0 {
		passing = r.passingFlavors(job, cmp.Or(job.Least, job.Pods))
	}
	if r.steers && len(passing) == 1 {
		fresh.Spec.PodSets[0].Template.Spec.NodeSelector = map[string]string{"gpu": passing[0]}
	}
	return fresh
}

func (r *referee) passesOn(job story.Job, admission *kueue.Admission) bool {
	flavor := string(admission.PodSetAssignments[0].Flavors[corev1.ResourceName(gpu)])
	return r.passes(job, flavor, podsOf(admission))
}

// held is judged on what Kueue would give the job or, if that is nothing, on all that it could give.
func (r *referee) held(job story.Job, attempt simkueue.Attempt) bool {
	if attempt.Admission != nil {
		return !r.passesOn(job, attempt.Admission)
	}
	return !r.tooLarge(job) && len(r.passingFlavors(job, cmp.Or(job.Least, job.Pods))) == 0
}

// tooLarge is true of a job that would get no quota in an empty cluster. No check is ever asked about it.
func (r *referee) tooLarge(job story.Job) bool {
	empty := simkueue.New(simkueue.Options{Now: r.sim.Now})
	empty.Configure(story.Setup{Queues: r.setup.Queues}.Objects("", ""))
	job.Uncovered = false
	return empty.Try(r.workloadOf(job)).Admission == nil
}

// awaitRest fails unless the writes stop.
func (r *referee) awaitRest() {
	for range 4 {
		before := r.writes
		r.Wait(restsWithin)
		if r.writes == before {
			return
		}
	}
	r.Fatalf("the writes do not come to rest")
}

// wantNobodyHeldForNothing fails if a Kueue that the held jobs were never submitted to would start any of the others.
func (r *referee) wantNobodyHeldForNothing() {
	alone := r.alone()
	for _, wl := range r.sim.Workloads {
		if running(wl) {
			continue
		}
		fresh := r.resubmitted(wl)
		if !r.held(r.jobs[wl.Name], alone.Try(fresh)) {
			alone.Create(fresh)
		}
	}
	for _, wl := range alone.Workloads {
		job := r.jobs[wl.Name]
		excused := r.behindAPlace(job) || r.mayNeedFewerPods(job)
		if !running(wl) && !excused && r.isNext(alone, job) && alone.Try(wl).Admission != nil {
			r.Fatalf("%s waits, and would start with no check", wl.Name)
		}
	}
}

// isNext is false of a job behind another that waits in its StrictFIFO queue.
func (r *referee) isNext(alone *simkueue.Kueue, job story.Job) bool {
	return !r.queueOf(job).Strict || !slices.ContainsFunc(alone.Workloads, func(wl *kueue.Workload) bool {
		other := r.jobs[wl.Name]
		return !running(wl) && other.Queue == job.Queue && ahead(other, job)
	})
}

func (r *referee) watchChange(before, after *kueue.Workload) {
	job := r.jobs[after.Name]
	switch {
	case parked(before) && !parked(after):
		r.note("  %s is woken", job.Name)
		r.wokenAt[job.Name] = r.now
	case parked(after):
		if !parked(before) {
			r.note("  %s is parked", job.Name)
		}
		r.wasParked[job.Name] = true
		delete(r.preempting, job.Name)
	case flavorOf(before) == "" && flavorOf(after) != "":
		r.note("  %s has quota of %s", job.Name, flavorOf(after))
		delete(r.preempting, job.Name)
		r.wantItsTurn(job, after)
	case running(after) && !running(before):
		r.note("  %s starts", job.Name)
		delete(r.wasParked, job.Name)
		r.wantRoom(job, after)
	case running(after) && is(after, kueue.WorkloadEvicted) && !is(before, kueue.WorkloadEvicted):
		r.wantACause(after)
	}
}

// wantItsTurn fails if a job gets quota that one ahead of it would have had, where Sluice had parked either.
func (r *referee) wantItsTurn(job story.Job, wl *kueue.Workload) {
	if r.unheard || !r.passesOn(job, wl.Status.Admission) {
		return
	}
	alone := r.alone()
	for _, waiting := range r.sim.Workloads {
		if flavorOf(waiting) != "" && !running(waiting) && waiting != wl {
			alone.Create(waiting.DeepCopy())
		}
	}
	both := r.alone()
	for _, holder := range slices.Concat(alone.Workloads[len(both.Workloads):], []*kueue.Workload{wl}) {
		both.Create(holder.DeepCopy())
	}
	rivals := slices.DeleteFunc(slices.Clone(r.sim.Workloads), func(waiting *kueue.Workload) bool {
		other := r.jobs[waiting.Name]
		if flavorOf(waiting) != "" || other.Queue != job.Queue || !ahead(other, job) {
			return true
		}
		attempt := alone.Try(r.resubmitted(waiting))
		return attempt.Admission == nil || len(attempt.Victims) > 0 || !r.passesOn(other, attempt.Admission)
	})
	if len(rivals) == 0 {
		return
	}
	// What the later ones would have had depends on the first.
	first := rivals[max(0, slices.IndexFunc(rivals, func(wl *kueue.Workload) bool { return r.jobs[wl.Name].Urgent }))]
	other := r.jobs[first.Name]
	evicted := meta.FindStatusCondition(first.Status.Conditions, kueue.WorkloadEvicted)
	sentBack := is(first, kueue.WorkloadEvicted) && evicted.Reason == kueue.WorkloadEvictedByAdmissionCheck
	// Kueue by itself lets a job overtake one that it has set aside for a second.
	bySluice := parked(first) || sentBack || r.now.Sub(r.wokenAt[job.Name]) <= time.Second
	excused := r.behindAPlace(other) || r.behindATeammate(other) || r.mayNeedFewerPods(other)
	if bySluice && !excused && both.Try(r.resubmitted(first)).Admission == nil {
		r.Fatalf("%s has the quota that %s would have had", job.Name, other.Name)
	}
}

// behindATeammate is true of a job whose room another of its team is about to take.
func (r *referee) behindATeammate(job story.Job) bool {
	return job.Team != "c" && slices.ContainsFunc(r.sim.Workloads, func(wl *kueue.Workload) bool {
		other := r.jobs[wl.Name]
		passes := len(r.passingFlavors(other, cmp.Or(other.Least, other.Pods))) > 0
		return !running(wl) && other.Team == job.Team && ahead(other, job) && passes && r.usedBy(job.Team)+other.Pods+job.Pods > r.limit
	})
}

// mayNeedFewerPods is the exception for partial admission: a job that is held at its full size may wait out its delay.
func (r *referee) mayNeedFewerPods(job story.Job) bool {
	return job.Least > 0 && len(r.passingFlavors(job, job.Pods)) < len(r.flavorsOf(job))
}

// wantRoom fails if a job starts past its limit, or on the room that one ahead of it has evicted somebody for.
func (r *referee) wantRoom(job story.Job, wl *kueue.Workload) {
	if !r.gated(job, flavorOf(wl)) {
		return
	}
	used := r.usedBy(job.Team)
	if used > r.limit {
		r.Fatalf("team %s uses %d", job.Team, used)
	}
	for name := range r.preempting {
		other := r.jobs[name]
		needs := cmp.Or(other.Least, other.Pods)
		fittedBefore := used-podsOf(wl.Status.Admission)+needs <= r.limit
		stillDue := len(r.hot) == 0 && !r.queueOf(other).Stopped && !r.behindAPlace(other)
		if other.Team == job.Team && ahead(other, job) && stillDue && fittedBefore && used+needs > r.limit {
			r.Fatalf("%s has the room that %s evicted a job for", job.Name, name)
		}
	}
}

// wantACause fails if a running job is evicted for one that is held. Without the preemption gate, a new job's
// first preemption cannot be stopped. With it, only a job that could free room by evicting its own team's may try.
func (r *referee) wantACause(victim *kueue.Workload) {
	message := meta.FindStatusCondition(victim.Status.Conditions, kueue.WorkloadEvicted).Message
	_, name, _ := strings.Cut(message, "UID: ")
	name, _, _ = strings.Cut(name, ",")
	r.note("  %s is evicted for %s", victim.Name, name)
	job, isNew := r.jobs[name], r.now.Sub(r.get(name).CreationTimestamp.Time) <= 3*time.Second
	switch passes := r.passes(job, flavorOf(victim), cmp.Or(job.Least, job.Pods)); {
	case passes && r.gated(job, flavorOf(victim)):
		r.preempting[name] = true
	case !passes && r.setup.PreemptionGate:
		if !r.passesWithoutItsVictims(job) && len(r.passingFlavors(job, cmp.Or(job.Least, job.Pods))) == 0 {
			r.Fatalf("%s is held, and got past the preemption gate", name)
		}
	case !passes && !isNew && (!r.unheard || r.wasParked[name] && len(r.passingFlavors(job, 1)) == 0):
		r.Fatalf("%s is held, so that was for nothing", name)
	}
}

// passesWithoutItsVictims reports whether a job would pass on some flavor if none of its team's that it may evict ran.
func (r *referee) passesWithoutItsVictims(job story.Job) bool {
	used := r.usedBy(job.Team)
	for _, wl := range r.sim.Workloads {
		other := r.jobs[wl.Name]
		evictable := other.Queue != job.Queue || job.Urgent && !other.Urgent
		if other.Team == job.Team && evictable && flavorOf(wl) != "" && r.gated(other, flavorOf(wl)) {
			used -= podsOf(wl.Status.Admission)
		}
	}
	cool := func(flavor string) bool { return !slices.Contains(r.hot, flavor) }
	return used+cmp.Or(job.Least, job.Pods) <= r.limit && slices.ContainsFunc(r.flavorsOf(job), cool)
}
