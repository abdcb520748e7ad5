package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
)

// unmodelledIn names each feature of Kueue in the files that the simulated one lacks.
func unmodelledIn(documents []manifest.Document, bundle *manifest.Bundle) (err error) {
	refuse := func(kind, name string, features ...string) {
		for _, feature := range features {
			err = errors.Join(err, fmt.Errorf("%s %s has %s, which simulate does not model", kind, name, feature))
		}
	}
	for _, d := range documents {
		spec, _ := d.Object["spec"].(map[string]any)
		switch kind := d.GetKind(); {
		case kind == "Cohort" && len(spec) > 0:
			refuse(kind, d.GetName(), "a spec of its own")
		case kind == "Configuration" && (d.Object["fairSharing"] != nil || d.Object["admissionFairSharing"] != nil):
			refuse("Kueue's", kind, "fair sharing")
		}
	}
	for _, config := range bundle.KueueConfigs {
		if len(config.Resources.Transformations)+len(config.Resources.ExcludeResourcePrefixes) > 0 {
			refuse("Kueue's", "Configuration", "resources")
		}
	}
	for _, flavor := range bundle.Flavors {
		refuse("ResourceFlavor", flavor.Name, unmodelledOfFlavor(&flavor.Spec)...)
	}
	for _, queue := range bundle.ClusterQueues {
		refuse("ClusterQueue", queue.Name, unmodelledOfQueue(&queue.Spec)...)
	}
	return err
}

func unmodelledOfFlavor(spec *kueue.ResourceFlavorSpec) (features []string) {
	if spec.TopologyName != nil {
		features = append(features, "topologyName")
	}
	if len(spec.NodeTaints) > 0 && len(spec.Tolerations) == 0 {
		features = append(features, "nodeTaints")
	}
	return features
}

func unmodelledOfQueue(spec *kueue.ClusterQueueSpec) (features []string) {
	add := func(has bool, feature string) {
		if has && !slices.Contains(features, feature) {
			features = append(features, feature)
		}
	}
	fungibility := cmp.Or(spec.FlavorFungibility, &kueue.FlavorFungibility{})
	borrowing := cmp.Or(cmp.Or(spec.Preemption, &kueue.ClusterQueuePreemption{}).BorrowWithinCohort, &kueue.BorrowWithinCohort{})
	add(spec.FairSharing != nil, "fairSharing")
	add(spec.AdmissionScope != nil, "admissionScope")
	add(fungibility.WhenCanBorrow == kueue.TryNextFlavor || fungibility.WhenCanPreempt == kueue.MayStopSearch, "flavorFungibility")
	add(borrowing.Policy == kueue.BorrowWithinCohortPolicyLowerPriority, "preemption.borrowWithinCohort")
	for _, group := range spec.ResourceGroups {
		add(slices.Contains(group.CoveredResources, corev1.ResourcePods), "a quota of pods")
		for _, flavor := range group.Flavors {
			for _, quota := range flavor.Resources {
				add(quota.LendingLimit != nil, "lendingLimit")
			}
		}
	}
	return features
}
