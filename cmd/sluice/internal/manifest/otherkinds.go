package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/workload"
)

// otherJobKinds run pods, though they may show no containers.
var otherJobKinds = []string{"AppWrapper", "SparkApplication", "Workflow", "CronWorkflow", "PipelineRun", "TaskRun"}

// skipOtherKind is for a kind whose pods cannot be counted. It refuses a job, which would else seem to be allowed.
// A Service or the like often has the queue label only because a tool put it on every object.
func (b *Bundle) skipOtherKind(d Document) error {
	kind, group := d.GetKind(), d.GroupVersionKind().Group
	if strings.EqualFold(kind, "Job") && (group == "" || group == "batch") {
		return errors.New("a Job has apiVersion batch/v1 and kind Job")
	}
	namedAsJob := strings.HasSuffix(kind, "Job")
	isJob := namedAsJob || slices.Contains(otherJobKinds, kind) || kind != "PodTemplate" && anywhere(d.Object, hasContainers)
	queued := anywhere(d.Object, hasQueueLabel)
	switch {
	case queued && isJob:
		return fmt.Errorf("names a queue, and its kind in %s cannot be judged; %s", d.GetAPIVersion(), passItsWorkload)
	case queued && group != "":
		// Anyone can teach Kueue a new kind.
		b.note("%s %s names a queue but shows no pods, and was not judged.", kind, d.GetName())
	case namedAsJob:
		b.note("%s %s has no queue label, and was not judged.", kind, d.GetName())
	}
	return nil
}

func hasQueueLabel(fields map[string]any) bool {
	labels, _ := fields["labels"].(map[string]any)
	return labels[workload.QueueLabel] != nil
}

func hasContainers(fields map[string]any) bool {
	_, isList := fields["containers"].([]any)
	return isList
}

// anywhere reports whether a map at any depth meets the test.
func anywhere(value any, test func(fields map[string]any) bool) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return anywhere(item, test) })
	case map[string]any:
		return test(value) || anywhere(slices.Collect(maps.Values(value)), test)
	default:
		return false
	}
}
