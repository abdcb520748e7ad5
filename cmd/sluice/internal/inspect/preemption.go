package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/preemptiongate"
)

// PreemptionSwitch reads the switch of the preemption gate.
func (c *Cluster) PreemptionSwitch(ctx context.Context) (preemptiongate.Switch, error) {
	return preemptiongate.ReadSwitch(ctx, c.reader, cmp.Or(c.controllerNamespace(ctx), usualNamespace))
}

// addProtection names the queues in which a job that Sluice would hold can evict others.
func (c *Cluster) addProtection(ctx context.Context, s *Status, checks checkSet) {
	exposed := slices.DeleteFunc(slices.Clone(s.queues), func(queue kueue.ClusterQueue) bool {
		return !canPreempt(&queue) || !s.enforcesOn(queue.Name)
	})
	if len(exposed) == 0 {
		return
	}
	gateSwitch, err := c.PreemptionSwitch(ctx)
	if !c.optional("the preemption gate's ConfigMap", err) {
		return
	}
	var locals kueue.LocalQueueList
	c.optional("LocalQueues", c.reader.List(ctx, &locals))
	p := protection{Switch: gateSwitch, newest: s.newest, locals: locals.Items, noAPI: !gateSwitch.Installed && c.lacksMutatingPolicies()}
	for _, check := range checks {
		p.checks = append(p.checks, *check)
	}
	byGap := map[string][]string{}
	for i := range exposed {
		if gap := p.gapOf(&exposed[i]); gap != "" {
			byGap[gap] = append(byGap[gap], exposed[i].Name)
		}
	}
	for _, gap := range slices.Sorted(maps.Keys(byGap)) {
		const warning = "In ClusterQueue %s, a job that Sluice would hold can preempt others first: %s."
		s.Warnings = append(s.Warnings, fmt.Sprintf(warning, strings.Join(byGap[gap], ", "), gap))
	}
	if len(byGap) == 0 && s.newest.gated == nil {
		s.Notes = append(s.Notes, "No Workload has the preemption gate yet, so it is not known whether Kueue heeds it.")
	}
}

func (s *Status) enforcesOn(queue string) bool {
	return slices.ContainsFunc(s.Policies, func(p Policy) bool {
		return p.Mode != v1alpha1.ModeShadow && slices.Contains(p.ClusterQueues, queue)
	})
}

func canPreempt(queue *kueue.ClusterQueue) bool {
	allows := func(policy kueue.PreemptionPolicy) bool { return policy != "" && policy != kueue.PreemptionPolicyNever }
	rules := queue.Spec.Preemption
	return rules != nil && (allows(rules.WithinClusterQueue) || queue.Spec.CohortName != "" && allows(rules.ReclaimWithinCohort))
}

// lacksMutatingPolicies is false if that could not be told.
func (c *Cluster) lacksMutatingPolicies() bool {
	isPolicy := func(resource metav1.APIResource) bool { return resource.Kind == "MutatingAdmissionPolicy" }
	for _, version := range []string{"v1", "v1beta1"} {
		served, err := c.discovery.ServerResourcesForGroupVersion("admissionregistration.k8s.io/" + version)
		if apierrors.IsNotFound(err) {
			continue
		}
		if !c.optional("The list of APIs", err) || slices.ContainsFunc(served.APIResources, isPolicy) {
			return false
		}
	}
	return true
}
