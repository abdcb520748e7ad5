package inspect

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/preemptiongate"
	"sluice.dev/sluice/internal/workload"
)

// kueuesLag is ample for Kueue to note a new Workload's gates in its status.
const kueuesLag = 3 * time.Second

// A sighting is what one Workload shows of the preemption gate. Neither Kueue's features nor the policy can be read on call.
type sighting struct {
	madeAt time.Time
	// gated is set if its spec has the gate, and heeded if its status has.
	gated, heeded, isCopy bool
}

// newestWorkloads are those that tell most about how things are now.
type newestWorkloads struct {
	byLocalQueue map[types.NamespacedName]sighting
	// gated is the newest with the gate that Kueue has dealt with, if any.
	gated *sighting
}

func (n *newestWorkloads) see(wl *kueue.Workload, now time.Time) {
	ours := func(gate kueue.PreemptionGateState) bool { return gate.Name == v1alpha1.PreemptionGate }
	seen := sighting{
		madeAt: wl.CreationTimestamp.Time, isCopy: wl.Labels[kueue.MultiKueueOriginLabel] != "",
		gated: workload.HasPreemptionGate(wl), heeded: slices.ContainsFunc(wl.Status.PreemptionGates, ours),
	}
	if n.byLocalQueue == nil {
		n.byLocalQueue = map[types.NamespacedName]sighting{}
	}
	local := types.NamespacedName{Namespace: wl.Namespace, Name: string(wl.Spec.QueueName)}
	if seen.madeAt.After(n.byLocalQueue[local].madeAt) {
		n.byLocalQueue[local] = seen
	}
	dealtWith := seen.heeded || len(wl.Status.Conditions) > 0 && now.Sub(seen.madeAt) > kueuesLag
	if seen.gated && dealtWith && (n.gated == nil || seen.madeAt.After(n.gated.madeAt)) {
		n.gated = &seen
	}
}

// protection is what could be read of the preemption gate.
type protection struct {
	preemptiongate.Switch
	noAPI  bool
	newest newestWorkloads
	locals []kueue.LocalQueue
	checks []kueue.AdmissionCheck
}

const notForMultiKueue = "MultiKueue's Workloads get no preemption gate"

// gapOf says what a queue lacks, if anything is known to be missing.
func (p protection) gapOf(queue *kueue.ClusterQueue) string {
	switch {
	case preemptiongate.IsMultiKueues(queue, p.checks):
		return notForMultiKueue
	case p.noAPI:
		return "the API server does not serve MutatingAdmissionPolicy, which the Helm value preemptionGate.enabled needs"
	case !p.Installed:
		return "the Helm value preemptionGate.enabled is off"
	case p.Bypassed:
		return "a bypass has switched the preemption gate off, until `sluice bypass --undo`"
	case p.MultiKueue == nil:
		return "the preemption gate is off until the controller has run"
	case p.newest.gated != nil && !p.newest.gated.heeded:
		return "Kueue ignores the preemption gate without its feature gate MultiKueueOrchestratedPreemption"
	default:
		return p.gapInWorkloadsOf(queue)
	}
}

func (p protection) gapInWorkloadsOf(queue *kueue.ClusterQueue) string {
	for _, local := range p.locals {
		seen := p.newest.byLocalQueue[types.NamespacedName{Namespace: local.Namespace, Name: local.Name}]
		if string(local.Spec.ClusterQueue) != queue.Name || seen.gated || !seen.madeAt.After(p.ChangedAt.Add(preemptiongate.Lag)) {
			continue
		}
		if seen.isCopy {
			return notForMultiKueue
		}
		return fmt.Sprintf("the newest Workload in namespace %s got no preemption gate. "+
			"It takes Kueue v0.17 or later, and a namespace that preemptionGate.namespaceSelector selects", local.Namespace)
	}
	return ""
}
