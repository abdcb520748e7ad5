package workload

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Turn is a place in line. There are two orders: Kueue's for quota, which is Facts.Turn, and a pool's for room.
type Turn struct {
	Priority int32
	Since    time.Time
}

// Compare puts higher priority first, and then the older.
func (t Turn) Compare(other Turn) int {
	if t.Priority != other.Priority {
		return cmp.Compare(other.Priority, t.Priority)
	}
	return t.Since.Compare(other.Since)
}

func kueueTurnOf(wl *kueue.Workload) Turn {
	turn := Turn{*cmp.Or(wl.Spec.Priority, new(int32)), wl.CreationTimestamp.Time}
	evicted := conditionOf(wl, kueue.WorkloadEvicted)
	if evicted.Status == metav1.ConditionTrue && delays(evicted.Reason) {
		turn.Since = evicted.LastTransitionTime.Time
	}
	return turn
}

// A PoolTurn goes by the value of the priority class, since an owner may be able to type spec.priority.
type PoolTurn struct {
	Turn
	// Key is namespace/name. It orders those of one second.
	Key string
}

// Compare orders Workloads as pools serve them.
func (t PoolTurn) Compare(other PoolTurn) int {
	if order := t.Turn.Compare(other.Turn); order != 0 {
		return order
	}
	return cmp.Compare(t.Key, other.Key)
}

// PoolTurnOf gives a Workload's turn at the given priority.
func PoolTurnOf(wl *metav1.ObjectMeta, priority int32) PoolTurn {
	return PoolTurn{Turn{priority, wl.CreationTimestamp.Time}, wl.Namespace + "/" + wl.Name}
}

// TurnInPools is for a reader who cannot look up priority classes. It goes by the priority in the Decision, or else by Kueue's.
func TurnInPools(wl *kueue.Workload) PoolTurn {
	priority := wl.Spec.Priority
	if decision := decisionOf(wl); decision != nil {
		priority = cmp.Or(decision.Priority, priority)
	}
	return PoolTurnOf(&wl.ObjectMeta, *cmp.Or(priority, new(int32)))
}
