package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

const (
	priorityClassLabel = "kueue.x-k8s.io/priority-class"
	maxRunLabel        = "kueue.x-k8s.io/max-exec-time-seconds"

	passItsWorkload = "pass its Workload instead, as `kubectl get workload NAME -o yaml` prints it"
)

// addJob adds the Workload that Kueue would make of a job. It skips an object that is not meant for Kueue.
func (b *Bundle) addJob(d Document) error {
	kind, known := jobKinds[d.GroupVersionKind().GroupKind().String()]
	if !known {
		return b.skipOtherKind(d)
	}
	if why := kind.whyNoWorkload(d); why != "" {
		b.note("%s %s %s, and was not judged.", d.GetKind(), d.GetName(), why)
		return nil
	}
	spellingChecked, err := d.refuseUnknownFields()
	if err != nil {
		return err
	}
	wl, err := kind.workloadOf(d)
	if err != nil {
		return err
	}
	if !spellingChecked {
		b.Notes = append(b.Notes, podCounts(&wl))
	}
	if kind.note != "" {
		b.Notes = append(b.Notes, kind.note)
	}
	if d.GetAnnotations()[podGroupAnnotation] != "" {
		b.note("A Pod of a group is judged as the whole group, with every pod taken to be like it.")
	}
	if kind.specOnly {
		wl.Spec.PodSets[0].Template.ObjectMeta = metav1.ObjectMeta{}
		b.note("Gates see no pod labels or annotations of a %s, since Kueue leaves them out of its Workload.", d.GetKind())
	}
	b.Workloads = append(b.Workloads, wl)
	return nil
}

func (b *Bundle) note(format string, values ...any) {
	b.Notes = append(b.Notes, fmt.Sprintf(format, values...))
}

// whyNoWorkload is empty if Kueue would make one.
func (k jobKind) whyNoWorkload(d Document) string {
	unqueued := k.needsQueue && k.labelsOf(d)[workload.QueueLabel] == nil
	switch {
	case unqueued && anywhere(d.Object, hasQueueLabel):
		return "has its queue label where Kueue does not look for it"
	case unqueued:
		return "has no queue label"
	case k.replicated && valueAt(d.Object, "spec.replicas") == int64(0):
		return "has no replicas"
	case borrowsRayCluster(d):
		return "runs on an existing RayCluster, so Kueue does not queue it"
	default:
		return ""
	}
}

func (k jobKind) labelsOf(d Document) map[string]any {
	paths := k.labels
	if paths == nil {
		paths = []string{"metadata.labels"}
	}
	labels := map[string]any{}
	for _, path := range paths {
		found, _ := valueAt(d.Object, path).(map[string]any)
		maps.Copy(labels, found)
	}
	return labels
}

func (k jobKind) workloadOf(d Document) (kueue.Workload, error) {
	wl := kueue.Workload{
		TypeMeta:   metav1.TypeMeta{Kind: d.GetKind()},
		ObjectMeta: metav1.ObjectMeta{Namespace: d.GetNamespace(), Name: cmp.Or(d.GetName(), d.GetGenerateName()), UID: d.GetUID()},
	}
	sets, err := k.podSetsOf(d)
	if err != nil {
		return wl, err
	}
	wl.Spec.PodSets = sets
	if class, _ := valueAt(d.Object, k.priorityClass).(string); class != "" {
		wl.Spec.PriorityClassRef = kueue.NewPodPriorityClassRef(class)
	}
	err = applyLabels(&wl.Spec, k.labelsOf(d))
	return wl, err
}

func (k jobKind) podSetsOf(d Document) (sets []kueue.PodSet, err error) {
	if k.replicated {
		if _, err := countAt(d.Object, "spec.replicas"); err != nil {
			return nil, err
		}
	}
	for _, path := range k.podSets {
		more, err := path.podSetsOf(d)
		if err != nil {
			return nil, err
		}
		sets = append(sets, more...)
	}
	if len(sets) == 0 {
		return nil, errors.New("has no pods; " + passItsWorkload)
	}
	if k.adjust == nil {
		return sets, nil
	}
	return k.adjust(d, sets)
}

// podCounts lets the user see a misspelt count, which is taken to be unset.
func podCounts(wl *kueue.Workload) string {
	var counts []string
	for _, set := range wl.Spec.PodSets {
		counts = append(counts, fmt.Sprintf("%d of %s", set.Count, set.Name))
	}
	return fmt.Sprintf("%s %s is judged with these pods: %s. A misspelt field outside its pod templates is not caught.",
		wl.Kind, wl.Name, strings.Join(counts, ", "))
}

// applyLabels copies none of them, as Kueue copies none.
func applyLabels(spec *kueue.WorkloadSpec, labels map[string]any) error {
	queue, _ := labels[workload.QueueLabel].(string)
	spec.QueueName = kueue.LocalQueueName(queue)
	if class, _ := labels[priorityClassLabel].(string); class != "" {
		spec.PriorityClassRef = kueue.NewWorkloadPriorityClassRef(class)
	}
	for _, set := range spec.PodSets {
		if class := set.Template.Spec.PriorityClassName; class != "" && spec.PriorityClassRef == nil {
			spec.PriorityClassRef = kueue.NewPodPriorityClassRef(class)
		}
	}
	if label, set := labels[maxRunLabel]; set {
		seconds, err := strconv.ParseInt(fmt.Sprint(label), 10, 32)
		if err != nil || seconds <= 0 {
			return fmt.Errorf("label %s: %q is not a number of seconds above 0, so Kueue refuses it", maxRunLabel, fmt.Sprint(label))
		}
		spec.MaximumExecutionTimeSeconds = new(int32(seconds))
	}
	return nil
}
