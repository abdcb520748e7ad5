package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
)

const eventsShown = 5

// An Explanation is all that explain found. Its JSON is the command's output.
type Explanation struct {
	Controller Controller `json:"controller"`
	Target
	Namespace    string `json:"namespace"`
	Workload     string `json:"workload,omitempty"`
	LocalQueue   string `json:"localQueue,omitempty"`
	ClusterQueue string `json:"clusterQueue,omitempty"`
	Diagnosis
	// OpensAt is the soonest that it can start, by all gates together.
	OpensAt time.Time `json:"opensAt,omitzero"`
	// RoomFreeBy is when the jobs that have its room must all have ended.
	RoomFreeBy time.Time `json:"roomFreeBy,omitzero"`
	// Smaller are sizes at which it would pass.
	Smaller []string           `json:"smaller,omitempty"`
	Holds   []workload.Finding `json:"holds,omitempty"`
	Lines   []Line             `json:"lines,omitempty"`
	// Holds, Smaller and Balances are as of DecidedAt.
	Balances  []workload.Balance `json:"balances,omitempty"`
	DecidedAt time.Time          `json:"decidedAt,omitzero"`
	Checks    []Check            `json:"checks,omitempty"`
	// Policies are those of Sluice's checks, while Sluice holds it.
	Policies []Policy `json:"policies,omitempty"`
	Events   []Event  `json:"events,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	// Object is nil if there is no Workload, or the user may not read it.
	Object *kueue.Workload `json:"-"`

	now time.Time
}

// Waits reports whether the job is on its way to starting, and has not started.
func (x *Explanation) Waits() bool {
	return x.Object != nil && !slices.Contains([]string{stateRunning, stateFinished, stateRejected, stateDeactivated}, x.State)
}

// Runs reports whether the job has started, and is not being stopped.
func (x *Explanation) Runs() bool { return x.State == stateRunning }

// An Event is one on the Workload or, where that cannot be had, on the Job.
type Event struct {
	At      time.Time `json:"at"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
}

// Explain says why a job in the user's namespace waits.
func (c *Cluster) Explain(ctx context.Context, target Target) (*Explanation, error) {
	job, err := c.findJob(ctx, target)
	if err != nil {
		return nil, err
	}
	var wl *kueue.Workload
	if job != nil {
		wl, err = c.workloadOfJob(ctx, job)
	} else {
		wl, err = c.workloadNamed(ctx, target)
	}
	x := &Explanation{Controller: c.Controller(ctx), Namespace: c.namespace, now: time.Now()}
	switch {
	case err != nil && (job == nil || !apierrors.IsForbidden(err)):
		return nil, err
	case wl == nil:
		x.Target, x.LocalQueue, x.Events = Target{"Job", job.Name}, job.Labels[workload.QueueLabel], c.events(ctx, job.UID)
		x.Diagnosis = diagnoseJob(job, !c.optional("Workloads", err))
	default:
		c.explainWorkload(ctx, x, wl)
	}
	x.Events, x.Notes = x.Events[max(0, len(x.Events)-eventsShown):], c.notes()
	return x, nil
}

func (c *Cluster) explainWorkload(ctx context.Context, x *Explanation, wl *kueue.Workload) {
	checks := c.checks(ctx)
	e := newEvidence(wl, checks, x.now)
	if admission := wl.Status.Admission; admission != nil {
		x.ClusterQueue = string(admission.ClusterQueue)
	} else if e.facts.Stage == workload.Queued {
		x.ClusterQueue, e.queueFaults = c.queueOf(ctx, wl, checks)
	}
	x.Target, x.Workload, x.LocalQueue = ownerOf(wl), wl.Name, string(wl.Spec.QueueName)
	x.Diagnosis, x.Checks, x.Events = e.diagnose(), e.checks, c.events(ctx, wl.UID)
	x.Object, x.Holds, x.Lines = wl, e.facts.Wait().Holds, c.lines(ctx, wl, e.facts)
	x.noteStart(e.facts)
	if decision := e.facts.Decision; decision != nil {
		x.Balances, x.DecidedAt = decision.Balances, decision.At.UTC()
	}
	var avoids []workload.Exclusion
	for i := range wl.Spec.PodSets {
		_, ofSet := workload.SplitAffinity(i, wl.Spec.PodSets[i].Template.Spec.Affinity)
		avoids = append(avoids, ofSet...)
	}
	if len(avoids) > 0 && e.facts.Stage != workload.Finished {
		x.Why = append(x.Why, sentence(workload.SteeringWords(avoids)+e.steeredBy()))
	}
	if x.State == stateQueued && x.HeldBy != bySluice && x.ClusterQueue != "" && e.facts.Refusal != workload.Unschedulable {
		c.idleQuota(ctx, wl, x.ClusterQueue).explain(&x.Diagnosis)
		return
	}
	if x.State == stateRunning {
		c.warnOfPauses(ctx, x)
	}
	if x.HeldBy != bySluice {
		return
	}
	for _, name := range e.policies() {
		var object v1alpha1.GatePolicy
		if c.optional("GatePolicies", c.reader.Get(ctx, client.ObjectKey{Name: name}, &object)) {
			x.Policies = append(x.Policies, policyOf(&object))
		}
	}
}

// policies names those that hold the Workload or, if it does not say, those that it waits for.
func (e evidence) policies() (names []string) {
	holds := e.facts.Wait().Holds
	if decision := e.facts.Decision; decision != nil && e.rejected() {
		holds = decision.Holds
	}
	for _, hold := range holds {
		if !slices.Contains(names, hold.Policy) {
			names = append(names, hold.Policy)
		}
	}
	if len(names) > 0 {
		return names
	}
	for _, check := range slices.Concat(e.checks, decidedChecks(e.facts)) {
		if check.State != kueue.CheckStateReady && check.Policy != "" && !slices.Contains(names, check.Policy) {
			names = append(names, check.Policy)
		}
	}
	return names
}

func (e evidence) steeredBy() string {
	decision := e.facts.Decision
	if decision == nil || decision.Reason != workload.AwaitingQuota || len(decision.Holds) == 0 {
		return ""
	}
	return " (" + decision.Holds[0].Gate + ": " + decision.Holds[0].Text + ")"
}

// queueOf follows a Workload's queues as far as the user may, to the cause if they admit nothing.
func (c *Cluster) queueOf(ctx context.Context, wl *kueue.Workload, checks checkSet) (clusterQueue string, faults []string) {
	if wl.Spec.QueueName == "" {
		return "", []string{"Its Workload names no LocalQueue."}
	}
	var local kueue.LocalQueue
	if err := c.reader.Get(ctx, client.ObjectKey{Namespace: wl.Namespace, Name: string(wl.Spec.QueueName)}, &local); apierrors.IsNotFound(err) {
		return "", []string{fmt.Sprintf("LocalQueue %s does not exist in namespace %s.", wl.Spec.QueueName, wl.Namespace)}
	} else if !c.optional("LocalQueues", err) {
		return "", nil
	}
	clusterQueue = string(local.Spec.ClusterQueue)
	var queue kueue.ClusterQueue
	if clusterQueue != "" && c.optional("ClusterQueues", c.reader.Get(ctx, client.ObjectKey{Name: clusterQueue}, &queue)) {
		faults = inactive("ClusterQueue "+clusterQueue, queue.Status.Conditions)
	}
	if faults == nil {
		return clusterQueue, inactive("LocalQueue "+local.Name, local.Status.Conditions)
	}
	for _, name := range checksOf(&queue) {
		if fault := checks.fault(name); fault != "" {
			faults = append(faults, fault)
		}
	}
	return clusterQueue, faults
}

func inactive(queue string, conditions []metav1.Condition) []string {
	if active := meta.FindStatusCondition(conditions, kueue.ClusterQueueActive); active != nil && active.Status == metav1.ConditionFalse {
		return []string{sentence(fmt.Sprintf("%s is inactive (%s): %s", queue, active.Reason, active.Message))}
	}
	return nil
}

func (c *Cluster) events(ctx context.Context, about types.UID) (events []Event) {
	var list corev1.EventList
	c.optional("Events", c.reader.List(ctx, &list, client.InNamespace(c.namespace), client.MatchingFields{"involvedObject.uid": string(about)}))
	for _, event := range list.Items {
		at := workload.Later(event.EventTime.Time, event.LastTimestamp.Time)
		if event.Series != nil {
			at = workload.Later(at, event.Series.LastObservedTime.Time)
		}
		events = append(events, Event{
			At: cmp.Or(at, event.CreationTimestamp.Time).UTC().Truncate(time.Second), Reason: event.Reason, Message: event.Message,
		})
	}
	// Within a second they stay in the order of their names, which end in the time that they were made.
	slices.SortStableFunc(events, func(a, b Event) int { return a.At.Compare(b.At) })
	return events
}
