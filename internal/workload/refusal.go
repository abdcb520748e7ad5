package workload

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// A Refusal is why Kueue has given a Workload no quota.
type Refusal int8

// The refusals.
const (
	// NotTried has had no answer since it was made, edited or woken. Kueue does not answer for every Workload.
	NotTried Refusal = iota
	// NotNow may get quota when some is freed.
	NotNow
	// NoNodes lacks no quota, but room in its topology. Kueue does not say whether that can ever come.
	NoNodes
	// Unschedulable gets none until it or its queue is changed.
	Unschedulable
)

// Kueue tells these apart only in its message. Words that are not known here count as NotNow.
var (
	waitsForQuota     = []string{"insufficient unused quota", "Pending the preemption"}
	lacksNodes        = []string{"doesn't allow to fit", "allows to fit only"}
	cannotBeScheduled = []string{
		"couldn't assign flavors",
		"doesn't match ClusterQueue selector",
		"resources validation failed",
		"didn't satisfy LimitRange",
	}
)

func refusalOf(wl *kueue.Workload) Refusal {
	said := conditionOf(wl, kueue.WorkloadQuotaReserved)
	says := func(words string) bool { return strings.Contains(said.Message, words) }
	switch {
	case said.Status != metav1.ConditionFalse || said.Message == "" || said.ObservedGeneration != wl.Generation:
		return NotTried
	case slices.ContainsFunc(waitsForQuota, says):
		return NotNow
	case slices.ContainsFunc(lacksNodes, says):
		return NoNodes
	case slices.ContainsFunc(cannotBeScheduled, says):
		return Unschedulable
	default:
		return NotNow
	}
}
