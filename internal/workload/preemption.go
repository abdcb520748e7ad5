package workload

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

// HasPreemptionGate reports whether Sluice's is in a Workload's spec.
func HasPreemptionGate(wl *kueue.Workload) bool { return PreemptionGateIndex(wl) >= 0 }

// PreemptionGateIndex is where Sluice's is in a Workload's spec, or -1.
func PreemptionGateIndex(wl *kueue.Workload) int {
	return slices.Index(wl.Spec.PreemptionGates, kueue.PreemptionGate{Name: v1alpha1.PreemptionGate})
}

// asksToPreempt goes by Kueue's word. A gate with no entry in the status is closed.
func asksToPreempt(wl *kueue.Workload) bool {
	blocked := meta.IsStatusConditionTrue(wl.Status.Conditions, kueue.WorkloadBlockedOnPreemptionGates)
	return blocked && wl.Status.Admission == nil && HasPreemptionGate(wl) && openSince(wl.Status.PreemptionGates).IsZero()
}

// MayPreemptSince is when Sluice opened its preemption gate. It is zero while that is closed, or if there is none.
func (d *Digest) MayPreemptSince() time.Time { return openSince(d.PreemptionGates) }

func openSince(gates []kueue.PreemptionGateState) time.Time {
	for _, gate := range gates {
		if gate.Name == v1alpha1.PreemptionGate && gate.Position == kueue.PreemptionGatePositionOpen {
			return gate.LastTransitionTime.Time
		}
	}
	return time.Time{}
}
