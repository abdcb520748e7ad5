package patch

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
)

// A stamp writes Kueue's own conditions, as Kueue would.
type stamp struct {
	conditions *[]metav1.Condition
	generation int64
	now        time.Time
}

func (d *draft) stamp() stamp { return stamp{&d.patch.conditions, d.Workload.Generation, d.Now} }

func (s stamp) set(kind string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(s.conditions, metav1.Condition{
		Type: kind, Status: status, Reason: reason, Message: message,
		LastTransitionTime: metav1.NewTime(s.now), ObservedGeneration: s.generation,
	})
}

// evict writes what Kueue's own eviction would. Kueue puts that off until a Retry's delay is over, and so keeps the quota
// from everyone else meanwhile.
func (d *draft) evict(why string) {
	now := metav1.NewTime(d.Now)
	d.patch.Evicts = true
	for i := range d.patch.Checks {
		entry := &d.patch.Checks[i]
		switch entry.State {
		case kueue.CheckStateRetry:
			countRetry(entry)
		case kueue.CheckStateReady:
			entry.RetryCount, entry.Message = nil, "Reset to Pending after eviction. Previously: Ready"
		default:
			continue
		}
		entry.State, entry.LastTransitionTime = kueue.CheckStatePending, now
	}
	for _, gate := range d.Workload.PreemptionGates {
		if gate.Position != kueue.PreemptionGatePositionClosed {
			gate.Position, gate.LastTransitionTime = kueue.PreemptionGatePositionClosed, now
		}
		d.patch.PreemptionGates = append(d.patch.PreemptionGates, gate)
	}
	d.stamp().set(kueue.WorkloadEvicted, metav1.ConditionTrue, kueue.WorkloadEvictedByAdmissionCheck, why)
	d.stamp().unblock(why)
}

func (s stamp) unblock(why string) {
	if meta.IsStatusConditionTrue(*s.conditions, kueue.WorkloadBlockedOnPreemptionGates) {
		s.set(kueue.WorkloadBlockedOnPreemptionGates, metav1.ConditionFalse, kueue.WorkloadEvictedByAdmissionCheck, why)
	}
}

func (d *draft) movePreemptionGate(position kueue.PreemptionGatePosition) {
	ours := func(gate kueue.PreemptionGateState) bool { return gate.Name == v1alpha1.PreemptionGate }
	moved := kueue.PreemptionGateState{Name: v1alpha1.PreemptionGate, Position: position, LastTransitionTime: metav1.NewTime(d.Now)}
	d.patch.PreemptionGates = append(slices.DeleteFunc(slices.Clone(d.Workload.PreemptionGates), ours), moved)
}

func countRetry(entry *kueue.AdmissionCheckState) {
	entry.RetryCount = new(*cmp.Or(entry.RetryCount, new(int32)) + 1)
}

func (d *draft) release() {
	d.keepDecision()
	if d.Workload.OurDelay() && d.Others.Retry {
		// The other check's Retry is about to vanish, and its delay is not ours to end.
		d.patch.Decision.RequeueAt = time.Time{}
	}
	d.evict(quotaGivenBack)
}

// keepOutOfQueue sets Requeued to False, which Kueue lifts by itself once there is no delay.
func (d *draft) keepOutOfQueue() {
	s := d.stamp()
	s.endEviction(&d.Workload.Facts)
	// Once it is woken, it must ask again before it preempts.
	s.unblock("Sluice has parked the Workload")
	if !d.Workload.MayPreemptSince().IsZero() {
		d.movePreemptionGate(kueue.PreemptionGatePositionClosed)
	}
	if !meta.IsStatusConditionFalse(*s.conditions, kueue.WorkloadRequeued) {
		s.set(kueue.WorkloadRequeued, metav1.ConditionFalse, kueue.WorkloadEvictedByAdmissionCheck, "Sluice has parked the Workload")
	}
}

// endEviction gives a Workload its turn back. While a check's eviction stands, Kueue counts its age from that.
func (s stamp) endEviction(facts *workload.Facts) {
	if facts.EvictionStands {
		s.set(kueue.WorkloadEvicted, metav1.ConditionFalse, kueue.WorkloadEvictedByAdmissionCheck, "It has given its quota back, and keeps its turn")
	}
}

// PutBackInQueue changes the conditions of a parked Workload so that Kueue tries it again, where it was submitted.
func PutBackInQueue(conditions *[]metav1.Condition, facts *workload.Facts, generation int64, now time.Time) {
	s := stamp{conditions, generation, now}
	s.endEviction(facts)
	requeued := meta.FindStatusCondition(*conditions, kueue.WorkloadRequeued)
	if requeued == nil || requeued.Status == metav1.ConditionTrue || requeued.Reason == kueue.WorkloadEvictedByAdmissionCheck {
		s.set(kueue.WorkloadRequeued, metav1.ConditionTrue, kueue.WorkloadBackoffFinished, "Sluice has woken the Workload")
	}
	// Kueue writes a refusal only if it differs from the last, which is out of date. So this lets its answer be seen.
	refusal := meta.FindStatusCondition(*conditions, kueue.WorkloadQuotaReserved)
	if refusal != nil && (facts.Refusal == workload.NotNow || facts.Refusal == workload.NoNodes) {
		refusal.Message = ""
	}
}
