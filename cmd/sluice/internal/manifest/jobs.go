package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

const (
	priorityClassLabel = "kueue.x-k8s.io/priority-class"
	maxRunLabel        = "kueue.x-k8s.io/max-exec-time-seconds"
	podGroupAnnotation = "kueue.x-k8s.io/pod-group-total-count"

	passItsWorkload = "pass its Workload instead, as `kubectl get workload NAME -o yaml` prints it"
)

// addJob adds the Workload that Kueue would make of a job. It skips an object that is not meant for Kueue.
func (b *Bundle) addJob(d Document) error {
	kind, known := jobKinds[d.GroupVersionKind().GroupKind().String()]
	labels := map[string]any{}
	for _, at := range []string{"metadata", cmp.Or(kind.metadata, "metadata")} {
		own, _ := valueAt(d.Object, at+".labels").(map[string]any)
		maps.Copy(labels, own)
	}
	switch group := d.GroupVersionKind().Group; {
	case !known && strings.EqualFold(d.GetKind(), "Job") && (group == "" || group == "batch"):
		return errors.New("a Job has apiVersion batch/v1 and kind Job")
	case !known && namesAQueue(d.Object):
		return fmt.Errorf("names a queue, and its kind in %s cannot be judged; %s", d.GetAPIVersion(), passItsWorkload)
	case !known && !strings.HasSuffix(d.GetKind(), "Job"):
		return nil
	case !known, kind.needsQueue && !namesAQueue(d.Object):
		b.Notes = append(b.Notes, fmt.Sprintf("%s %s has no queue label, and was not judged.", d.GetKind(), d.GetName()))
		return nil
	}
	spellingChecked, err := d.refuseUnknownFields()
	if err != nil {
		return err
	}
	wl := kueue.Workload{
		TypeMeta:   metav1.TypeMeta{Kind: d.GetKind()},
		ObjectMeta: metav1.ObjectMeta{Namespace: d.GetNamespace(), Name: cmp.Or(d.GetName(), d.GetGenerateName()), UID: d.GetUID()},
	}
	for _, path := range kind.podSets {
		sets, err := path.podSetsOf(d)
		if err != nil {
			return err
		}
		wl.Spec.PodSets = append(wl.Spec.PodSets, sets...)
	}
	if len(wl.Spec.PodSets) == 0 {
		return errors.New("has no pods; " + passItsWorkload)
	}
	if err := applyLabels(&wl.Spec, labels); err != nil {
		return err
	}
	if !spellingChecked {
		b.Notes = append(b.Notes, podCounts(&wl))
	}
	if kind.note != "" {
		b.Notes = append(b.Notes, kind.note)
	}
	if d.GetAnnotations()[podGroupAnnotation] != "" {
		b.Notes = append(b.Notes, "A Pod of a group is judged as the whole group, with every pod taken to be like it.")
	}
	b.Workloads = append(b.Workloads, wl)
	return nil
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

// namesAQueue looks at every depth, since some kinds have the label on a template.
func namesAQueue(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, namesAQueue)
	case map[string]any:
		labels, _ := value["labels"].(map[string]any)
		return labels[workload.QueueLabel] != nil || namesAQueue(slices.Collect(maps.Values(value)))
	default:
		return false
	}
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

func (p podSetPath) podSetsOf(d Document) (sets []kueue.PodSet, err error) {
	found := valueAt(d.Object, p.at)
	if found == nil && p.optional {
		return nil, nil
	} else if found == nil {
		return nil, fmt.Errorf("%s: is missing, so its pods are not known; %s", p.at, passItsWorkload)
	}
	items, isList := found.([]any)
	if !isList {
		items = []any{found}
	}
	for i, item := range items {
		fields, _ := item.(map[string]any)
		name, at := p.name, p.at
		if isList {
			name, _ = fields[p.name].(string)
			at = fmt.Sprintf("%s[%d]", at, i)
		}
		set, err := p.podSetOf(d, fields)
		if err != nil {
			return nil, errors.New(strings.TrimPrefix(at+".", ".") + err.Error())
		}
		if set != nil {
			set.Name = kueue.NewPodSetReference(name)
			sets = append(sets, *set)
		}
	}
	return sets, nil
}

func (p podSetPath) podSetOf(d Document, fields map[string]any) (*kueue.PodSet, error) {
	count, err := p.count(fields)
	if err != nil || count == 0 && p.adjust != nil {
		return nil, err
	}
	found, _ := valueAt(fields, p.template).(map[string]any)
	if found == nil {
		found = p.fallback
	}
	// A Pod is its own template, and has more fields than one.
	template, unknown, err := decode[corev1.PodTemplateSpec](Document{Unstructured: &unstructured.Unstructured{
		Object: map[string]any{"metadata": found["metadata"], "spec": found["spec"]}}})
	if err == nil && len(unknown) > 0 && d.GetUID() == "" {
		err = unknown[0]
	} else if err == nil && len(template.Spec.Containers) == 0 {
		err = errors.New("has no containers")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(p.template, "spec"), err)
	}
	return &kueue.PodSet{Count: int32(count), Template: template}, nil
}

func (p podSetPath) count(fields map[string]any) (int64, error) {
	count := int64(1)
	if p.job != "" {
		parallelism, err := countAt(fields, p.job+".parallelism")
		completions, completionsErr := countAt(fields, p.job+".completions")
		if err := cmp.Or(err, completionsErr); err != nil {
			return 0, err
		}
		if count = parallelism; valueAt(fields, p.job+".completions") != nil {
			count = min(count, completions)
		}
	}
	for _, path := range p.factors {
		factor, err := countAt(fields, path)
		if err != nil {
			return 0, err
		}
		if count *= factor; count > math.MaxInt32 {
			return 0, fmt.Errorf("%s: is too large", path)
		}
	}
	if p.adjust != nil {
		count = p.adjust(fields, count)
	}
	return count, nil
}

// podGroupSize gives a negative count, which is refused, for an annotation that Kueue would refuse.
func podGroupSize(pod map[string]any, count int64) int64 {
	annotations, _ := valueAt(pod, "metadata.annotations").(map[string]any)
	if annotations[podGroupAnnotation] == nil {
		return count
	}
	size, err := strconv.ParseInt(fmt.Sprint(annotations[podGroupAnnotation]), 10, 32)
	if err != nil {
		return -1
	}
	return size
}

func countAt(fields map[string]any, path string) (int64, error) {
	value := valueAt(fields, path)
	if value == nil {
		return 1, nil
	}
	if count, isWhole := value.(int64); isWhole && count >= 0 && count <= math.MaxInt32 {
		return count, nil
	}
	return 0, fmt.Errorf("%s: must be a whole number that is not negative", path)
}

func valueAt(fields map[string]any, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, strings.FieldsFunc(path, func(r rune) bool { return r == '.' })...)
	return value
}
