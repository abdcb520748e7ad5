package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

const (
	queueLabel         = "kueue.x-k8s.io/queue-name"
	priorityClassLabel = "kueue.x-k8s.io/priority-class"
	maxRunLabel        = "kueue.x-k8s.io/max-exec-time-seconds"
	// placeholder stands for a flavor or ClusterQueue that the input does not name.
	placeholder = "default"
)

// A subject is a Job or Workload as the controller would see it.
type subject struct {
	name string
	view *providers.Workload
}

// subjectsOf also returns notes on what it had to assume.
func subjectsOf(b *manifest.Bundle, set policy.Set, options Options) (subjects []subject, notes []string, err error) {
	cluster := workload.NewCluster(b.Namespaces, b.Flavors, b.WorkloadClasses, b.PodClasses)
	for i := range b.Policies {
		// The files need not hold every flavor of the cluster, so this is no error.
		if fault := set.Policies[b.Policies[i].Name].MissingFlavor(cluster.Flavors); fault != "" && len(b.Flavors) > 0 {
			notes = append(notes, fmt.Sprintf("Going by these files, in policy %s %s.", b.Policies[i].Name, fault))
		}
	}
	workloads := slices.Clone(b.Workloads)
	for i := range b.Jobs {
		wl := workloadOf(&b.Jobs[i])
		if label, set := b.Jobs[i].Labels[maxRunLabel]; set {
			seconds, err := strconv.ParseInt(label, 10, 32)
			if err != nil || seconds <= 0 {
				return nil, nil, fmt.Errorf("job %s: Kueue refuses the label %s: %q is not a number of seconds above 0", wl.Name, maxRunLabel, label)
			}
			wl.Spec.MaximumExecutionTimeSeconds = new(int32(seconds))
		}
		workloads = append(workloads, wl)
	}
	if len(workloads) == 0 && options.Flavor != "" {
		return nil, nil, errors.New("--flavor: the files have no Job or Workload to give it to")
	}
	for i := range workloads {
		wl := &workloads[i]
		wl.Namespace = cmp.Or(wl.Namespace, metav1.NamespaceDefault)
		name := fmt.Sprintf("%s %s/%s", wl.Kind, wl.Namespace, wl.Name)
		if wl.Status.Admission == nil {
			if wl.Status.Admission, err = admissionFor(wl, b, options); err != nil {
				return nil, nil, err
			}
		}
		digest := workload.DigestOf(wl)
		notes = append(notes, fillIn(cluster, wl, digest)...)
		view, fault := cluster.View(digest, digest.Assignment)
		if fault != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, fault)
		}
		subjects = append(subjects, subject{name, view})
	}
	slices.Sort(notes)
	return subjects, slices.Compact(notes), nil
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

// workloadOf follows Kueue's integration for batch Jobs, which copies none of a Job's own labels and annotations.
func workloadOf(job *batchv1.Job) kueue.Workload {
	count := *cmp.Or(job.Spec.Parallelism, new(int32(1)))
	if job.Spec.Completions != nil {
		count = min(count, *job.Spec.Completions)
	}
	wl := kueue.Workload{
		TypeMeta:   metav1.TypeMeta{Kind: "Job"},
		ObjectMeta: metav1.ObjectMeta{Namespace: job.Namespace, Name: cmp.Or(job.Name, job.GenerateName)},
		Spec: kueue.WorkloadSpec{
			QueueName: kueue.LocalQueueName(job.Labels[queueLabel]),
			PodSets:   []kueue.PodSet{{Name: kueue.DefaultPodSetName, Count: count, Template: job.Spec.Template}},
		},
	}
	if class := job.Labels[priorityClassLabel]; class != "" {
		wl.Spec.PriorityClassRef = kueue.NewWorkloadPriorityClassRef(class)
	} else if class := job.Spec.Template.Spec.PriorityClassName; class != "" {
		wl.Spec.PriorityClassRef = kueue.NewPodPriorityClassRef(class)
	}
	return wl
}

func admissionFor(wl *kueue.Workload, b *manifest.Bundle, options Options) (*kueue.Admission, error) {
	flavor, err := chooseFlavor(b, options.Flavor)
	if err != nil {
		return nil, err
	}
	queue := options.ClusterQueue
	for _, local := range b.LocalQueues {
		if local.Name == string(wl.Spec.QueueName) && cmp.Or(local.Namespace, metav1.NamespaceDefault) == wl.Namespace {
			queue = cmp.Or(queue, string(local.Spec.ClusterQueue))
		}
	}
	admission := &kueue.Admission{ClusterQueue: kueue.ClusterQueueReference(cmp.Or(queue, placeholder))}
	for _, set := range wl.Spec.PodSets {
		assigned := kueue.PodSetAssignment{Name: set.Name, ResourceUsage: workload.PodRequests(&set.Template.Spec), Flavors: map[corev1.ResourceName]kueue.ResourceFlavorReference{}}
		for name, amount := range assigned.ResourceUsage {
			amount.Mul(int64(set.Count))
			assigned.ResourceUsage[name], assigned.Flavors[name] = amount, kueue.ResourceFlavorReference(flavor)
		}
		admission.PodSetAssignments = append(admission.PodSetAssignments, assigned)
	}
	return admission, nil
}

// chooseFlavor goes by the cloud gates' pools if the files have no ResourceFlavor: on any other, those would not apply.
func chooseFlavor(b *manifest.Bundle, chosen string) (string, error) {
	var names []string
	for _, flavor := range b.Flavors {
		names = append(names, flavor.Name)
	}
	for _, policy := range b.Policies {
		for _, gate := range policy.Spec.Gates {
			if gate.Cloud != nil && len(b.Flavors) == 0 {
				for _, pool := range gate.Cloud.Pools {
					names = append(names, pool.Flavor)
				}
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case len(names) == 0:
		return cmp.Or(chosen, placeholder), nil
	case chosen == "" && len(names) == 1:
		return names[0], nil
	case slices.Contains(names, chosen):
		return chosen, nil
	default:
		return "", fmt.Errorf("--flavor must be one of the ResourceFlavors in the files: %s", strings.Join(names, ", "))
	}
}
