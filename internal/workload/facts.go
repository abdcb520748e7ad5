// Package workload reads Kueue's Workloads: where each stands, what it asks for, and what Sluice noted on it.
//
// A digest is one version of a Workload, cut down to what decisions read. A view is what gates see of it on one
// assignment. A delay is a wait without quota that a Retry has asked for.
package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Stage is where a Workload stands with Kueue.
type Stage int

// The stages. Only a Reserved Workload may be given a verdict.
const (
	// Queued has no quota reserved.
	Queued Stage = iota
	// Reserved has quota, and waits for its checks.
	Reserved
	// Leaving has quota, but is being evicted, deactivated or deleted before it has started.
	Leaving
	// Running is admitted. It stays so through an eviction, until its pods have stopped.
	Running
	Finished
)

// QueueLabel names a job's LocalQueue.
const QueueLabel = "kueue.x-k8s.io/queue-name"

// Facts are what decisions need to know of one version of a Workload. Times are Kueue's, cut to the second.
type Facts struct {
	Stage Stage
	// Active is false once the Workload is being deactivated or deleted.
	Active bool
	// Nominated is set once MultiKueue has picked workers to offer it to, and HasCluster once one has taken it.
	Nominated, HasCluster bool
	// Copy is set if a MultiKueue manager made it. That deletes it, and makes it again, if its spec is changed.
	Copy bool
	// Stranded is set if it was evicted before it started, and nothing in Kueue will queue it again.
	Stranded bool
	// Variant is set if a Workload owns it, as under concurrent admission.
	Variant bool
	// Parent owns such variants. It only mirrors the quota of one of them.
	Parent bool
	// AwaitsTopology is set if Kueue places its pods only once all checks are Ready, as beside a ProvisioningRequest.
	AwaitsTopology bool
	// Stopping still counts as running, but is being evicted, deactivated or deleted.
	Stopping bool
	// Resumable runs, and would go on after an eviction.
	Resumable bool
	// Paused is set from a pause of ours until the next grant.
	Paused bool
	// Decision is nil if Sluice has noted nothing.
	Decision   *Decision
	ReservedAt time.Time
	// AdmittedAt is zero unless it is admitted. StoppedAt is when an eviction ended its last admission.
	AdmittedAt, StoppedAt time.Time
	// StartedAt is zero until its pods are ready or, where Kueue does not report that, until it is admitted.
	StartedAt time.Time
	// Turn is its place in Kueue's order.
	Turn Turn
	// Refusal is what Kueue's scheduler last made of it, if it has no quota.
	Refusal Refusal
	// RequeueAt is the end of a delay, also while Kueue has yet to work it out from our Retry.
	RequeueAt time.Time
	// PreemptedBy is the last Workload that preempted it. Preempted is set until it has quota again.
	PreemptedBy types.UID
	Preempted   bool
	// AsksToPreempt is set while only a preemption gate, with ours among them, keeps it from evicting others.
	AsksToPreempt bool
	// EvictionStands is set from an eviction by a check until it has quota again, or Sluice ends that.
	EvictionStands bool
	// RetryStands is set if a Retry of ours keeps it from quota. Kueue does not clear that when the delay ends.
	RetryStands bool
	// SetAside is set if Kueue keeps it out of its queue, and not for a delay.
	SetAside   bool
	ourDelay   bool
	finishedAt time.Time
	run        *RunFacts
}

// Kueue names the Workload that preempted or replaced another only in a message.
var uidPattern = regexp.MustCompile(`\(UID: ([^,)]+)`)

func uidIn(condition metav1.Condition) types.UID {
	if match := uidPattern.FindStringSubmatch(condition.Message); match != nil {
		return types.UID(match[1])
	}
	return ""
}

// conditionOf is blank if the Workload has no such condition.
func conditionOf(wl *kueue.Workload, kind string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(wl.Status.Conditions, kind), &metav1.Condition{})
}

// FactsOf reads a Workload.
func FactsOf(wl *kueue.Workload) Facts {
	is := func(kind string) bool { return meta.IsStatusConditionTrue(wl.Status.Conditions, kind) }
	f := Facts{
		Active:      (wl.Spec.Active == nil || *wl.Spec.Active) && !is(kueue.WorkloadDeactivationTarget) && wl.DeletionTimestamp == nil,
		Nominated:   len(wl.Status.NominatedClusterNames) > 0,
		HasCluster:  wl.Status.ClusterName != nil,
		Copy:        wl.Labels[kueue.MultiKueueOriginLabel] != "",
		Variant:     slices.ContainsFunc(wl.OwnerReferences, isWorkload),
		Parent:      wl.Labels[parentLabel] != "",
		ReservedAt:  conditionOf(wl, kueue.WorkloadQuotaReserved).LastTransitionTime.Time,
		PreemptedBy: uidIn(conditionOf(wl, kueue.WorkloadPreempted)),
		Preempted:   is(kueue.WorkloadPreempted),
		Refusal:     refusalOf(wl),
		Turn:        kueueTurnOf(wl),
		Decision:    decisionOf(wl),
		run:         runFactsOf(wl),
	}
	switch {
	case is(kueue.WorkloadFinished):
		f.Stage, f.finishedAt = Finished, conditionOf(wl, kueue.WorkloadFinished).LastTransitionTime.Time
	case is(kueue.WorkloadAdmitted):
		f.Stage = Running
	case !is(kueue.WorkloadQuotaReserved):
		f.Stage = Queued
	case is(kueue.WorkloadEvicted) || !f.Active:
		f.Stage = Leaving
	default:
		f.Stage = Reserved
	}
	f.AsksToPreempt = asksToPreempt(wl)
	f.AwaitsTopology = awaitsTopology(wl.Status.Admission)
	f.readPause(wl)
	f.readStart(wl)
	f.readWait(wl)
	f.Stranded = f.isStranded(wl)
	return f
}

// parentLabel is Kueue's, from v0.18.
const parentLabel = "kueue.x-k8s.io/concurrent-admission-parent"

func isWorkload(owner metav1.OwnerReference) bool {
	return owner.Kind == "Workload" && strings.HasPrefix(owner.APIVersion, kueue.GroupVersion.Group+"/")
}

func (f *Facts) readStart(wl *kueue.Workload) {
	switch admitted := conditionOf(wl, kueue.WorkloadAdmitted); {
	case admitted.Status == metav1.ConditionTrue:
		f.AdmittedAt = admitted.LastTransitionTime.Time
		if ready := conditionOf(wl, kueue.WorkloadPodsReady); ready.Type == "" {
			f.StartedAt = f.AdmittedAt
		} else if ready.Status == metav1.ConditionTrue {
			f.StartedAt = Later(f.AdmittedAt, ready.LastTransitionTime.Time)
		}
	// Newer versions of Kueue write Admitted=False on Workloads that never ran. Only one that did has a run time.
	case wl.Status.AccumulatedPastExecutionTimeSeconds != nil:
		f.StoppedAt = admitted.LastTransitionTime.Time
	}
	// A start ends the wait. That cannot be written down, as only a pause is written to a running Workload.
	if d := f.Decision; d != nil && !f.Paused && (!f.AdmittedAt.IsZero() || f.StoppedAt.After(d.HeldSince)) {
		d.HeldSince, d.Attempts, d.Renewals, d.RequeueAt = time.Time{}, 0, 0, time.Time{}
	}
}

// Attempts counts the times that Sluice has sent the Workload to Retry since it was first held.
func (f *Facts) Attempts() int {
	if f.Decision == nil {
		return 0
	}
	return f.Decision.Attempts
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
