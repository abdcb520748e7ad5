package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const (
	podGroupName       = "kueue.x-k8s.io/pod-group-name"
	podGroupAnnotation = "kueue.x-k8s.io/pod-group-total-count"
)

// A podSetPath leads to one pod set, or to a list of them.
type podSetPath struct {
	at string
	// name is the pod set's name. In a list, it is the field that has the name.
	name     string
	template string
	// count gives the number of pods or, with job, of Jobs. Default 1.
	count func(fields map[string]any) (int64, error)
	// job is the path of a JobSpec, for its parallelism.
	job      string
	optional bool
}

func (p podSetPath) podSetsOf(d Document) (sets []kueue.PodSet, err error) {
	found := valueAt(d.Object, p.at)
	if found == nil && p.optional {
		return nil, nil
	}
	items, isList := found.([]any)
	if found == nil || isList && len(items) == 0 && !p.optional {
		return nil, fmt.Errorf("%s: is missing, so its pods are not known; %s", p.at, passItsWorkload)
	}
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
		count, countErr := p.pods(fields)
		template, templateErr := p.templateOf(d, fields)
		if err := cmp.Or(countErr, templateErr); err != nil {
			return nil, errors.New(strings.TrimPrefix(at+".", ".") + err.Error())
		}
		sets = append(sets, kueue.PodSet{Name: kueue.NewPodSetReference(name), Count: count, Template: template})
	}
	return sets, nil
}

func (p podSetPath) templateOf(d Document, fields map[string]any) (corev1.PodTemplateSpec, error) {
	found, _ := valueAt(fields, p.template).(map[string]any)
	// A Pod is its own template, and has more fields than one.
	part := &unstructured.Unstructured{Object: map[string]any{"metadata": found["metadata"], "spec": found["spec"]}}
	template, unknown, err := decode[corev1.PodTemplateSpec](Document{Unstructured: part})
	if err == nil && len(unknown) > 0 && d.GetUID() == "" {
		err = unknown[0]
	} else if err == nil && len(template.Spec.Containers) == 0 {
		err = errors.New("has no containers")
	}
	if err != nil {
		return template, fmt.Errorf("%s: %w", cmp.Or(p.template, "spec"), err)
	}
	return template, nil
}

func (p podSetPath) pods(fields map[string]any) (int32, error) {
	count, perJob := int64(1), int64(1)
	var countErr, jobErr error
	if p.count != nil {
		count, countErr = p.count(fields)
	}
	if p.job != "" {
		perJob, jobErr = podsOfJob(fields, p.job)
	}
	if err := cmp.Or(countErr, jobErr); err != nil {
		return 0, err
	}
	if count*perJob > math.MaxInt32 {
		return 0, errors.New("replicas: is too large")
	}
	return int32(count * perJob), nil
}

func podsOfJob(fields map[string]any, spec string) (int64, error) {
	parallelism, err := countAt(fields, spec+".parallelism")
	if err != nil || valueAt(fields, spec+".completions") == nil {
		return parallelism, err
	}
	completions, err := countAt(fields, spec+".completions")
	return min(parallelism, completions), err
}

func replicas(fields map[string]any) (int64, error) {
	return countAt(fields, "replicas")
}

func groupSize(fields map[string]any) (int64, error) {
	size, err := countAt(fields, "size")
	if err == nil && size == 0 {
		return 0, errors.New("size: must be at least 1")
	}
	return size, err
}

func podGroupSize(fields map[string]any) (int64, error) {
	pod := unstructured.Unstructured{Object: fields}
	named := cmp.Or(pod.GetLabels()[podGroupName], pod.GetAnnotations()[podGroupName]) != ""
	total, counted := pod.GetAnnotations()[podGroupAnnotation]
	if !named && !counted {
		return 1, nil
	}
	size, err := strconv.ParseInt(total, 10, 32)
	if !named || err != nil || size < 1 {
		return 0, fmt.Errorf("metadata: Kueue refuses a Pod of a group unless it has the label %s, and a number above 0 in the annotation %s",
			podGroupName, podGroupAnnotation)
	}
	return size, nil
}

// countAt takes a count that is not set for 1.
func countAt(fields map[string]any, path string) (int64, error) {
	value := valueAt(fields, path)
	if value == nil {
		return 1, nil
	}
	count, isWhole := value.(int64)
	if !isWhole || count < 0 || count > math.MaxInt32 {
		return 0, fmt.Errorf("%s: must be a whole number that is not negative", path)
	}
	return count, nil
}

func valueAt(fields map[string]any, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(fields, strings.FieldsFunc(path, func(r rune) bool { return r == '.' })...)
	return value
}
