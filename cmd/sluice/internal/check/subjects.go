package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// placeholder stands for a flavor or ClusterQueue that the input does not name.
const placeholder = "default"

// A subject is a job or Workload as the controller would see it.
type subject struct {
	name   string
	view   *providers.Workload
	object *workload.Digest
}

// subjectsOf also returns notes on what it had to assume.
func subjectsOf(b *manifest.Bundle, options Options) (subjects []subject, notes []string, err error) {
	cluster := workload.NewCluster(b.Namespaces, b.Flavors, b.WorkloadClasses, b.PodClasses)
	workloads, notes := slices.Clone(b.Workloads), slices.Clone(b.Notes)
	if len(workloads) == 0 && options.Flavor != "" {
		return nil, nil, errors.New("--flavor: the files have no Job or Workload to give it to")
	}
	needsLabels := slices.ContainsFunc(b.Policies, readsNamespaceLabels)
	for i := range workloads {
		wl := &workloads[i]
		wl.Namespace = cmp.Or(wl.Namespace, metav1.NamespaceDefault)
		name := fmt.Sprintf("%s %s/%s", wl.Kind, wl.Namespace, wl.Name)
		if wl.Status.Admission == nil {
			admission, uncounted, err := admissionFor(wl, b, options)
			if err != nil {
				return nil, nil, err
			}
			wl.Status.Admission, notes = admission, append(notes, uncounted...)
		}
		digest := workload.DigestOf(wl)
		if needsLabels && !slices.ContainsFunc(b.Namespaces, func(n corev1.Namespace) bool { return n.Name == wl.Namespace }) {
			notes = append(notes, fmt.Sprintf("Namespace %q is taken to have no labels. Add it to the files to change that.", wl.Namespace))
		}
		notes = append(notes, fillIn(cluster, wl, digest)...)
		view, fault := cluster.View(digest, digest.Assignment)
		if fault != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, fault)
		}
		subjects = append(subjects, subject{name, view, digest})
	}
	slices.Sort(notes)
	return subjects, slices.Compact(notes), nil
}

// readsNamespaceLabels goes by the text, as any field of a plugin's gate may be an expression. Only a note depends on it.
func readsNamespaceLabels(p v1alpha1.GatePolicy) bool {
	gates, err := json.Marshal(p.Spec.Gates)
	return err == nil && strings.Contains(string(gates), "namespaceLabels")
}

// fillIn adds to the cluster what a Workload names and the files lack.
func fillIn(cluster workload.Cluster, wl *kueue.Workload, digest *workload.Digest) (notes []string) {
	labels := map[string]string{corev1.LabelMetadataName: wl.Namespace}
	maps.Copy(labels, cluster.Namespaces[wl.Namespace])
	cluster.Namespaces[wl.Namespace] = labels
	for _, set := range wl.Status.Admission.PodSetAssignments {
		for _, flavor := range set.Flavors {
			if _, exists := cluster.Flavors[string(flavor)]; !exists {
				cluster.Flavors[string(flavor)] = nil
				notes = append(notes, fmt.Sprintf("The flavor is taken to be %q, with no node labels. Add a ResourceFlavor to the files to change that.", flavor))
			}
		}
	}
	if _, class := cluster.Priority(digest); wl.Spec.PriorityClassRef != nil && class == "" {
		ref := wl.Spec.PriorityClassRef
		notes = append(notes, fmt.Sprintf("%s %q is not in the files, so it counts as no class.", ref.Kind, ref.Name))
	}
	return notes
}

func admissionFor(wl *kueue.Workload, b *manifest.Bundle, options Options) (admission *kueue.Admission, notes []string, err error) {
	queue := options.ClusterQueue
	for _, local := range b.LocalQueues {
		if local.Name == string(wl.Spec.QueueName) && cmp.Or(local.Namespace, metav1.NamespaceDefault) == wl.Namespace {
			queue = cmp.Or(queue, string(local.Spec.ClusterQueue))
		}
	}
	if len(b.ClusterQueues) == 1 {
		queue = cmp.Or(queue, b.ClusterQueues[0].Name)
	}
	admission = &kueue.Admission{ClusterQueue: kueue.ClusterQueueReference(cmp.Or(queue, placeholder))}
	for _, set := range wl.Spec.PodSets {
		requests, uncounted := podRequests(b, wl.Namespace, &set.Template.Spec)
		assigned := kueue.PodSetAssignment{Name: set.Name, ResourceUsage: requests, Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{}}
		for name, amount := range requests {
			flavor, note, err := flavorFor(b, queue, name, options.Flavor)
			if err != nil {
				return nil, nil, err
			}
			if note != "" {
				notes = append(notes, note)
			}
			amount.Mul(int64(set.Count))
			assigned.ResourceUsage[name], assigned.Flavors[name] = amount, kueue.ResourceFlavorReference(flavor)
		}
		admission.PodSetAssignments, notes = append(admission.PodSetAssignments, assigned), append(notes, uncounted...)
	}
	return admission, notes, nil
}
