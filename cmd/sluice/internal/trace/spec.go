package trace

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// amountPattern is that of a policy's limits, with fewer digits, so that sums of thousandths cannot overflow.
var amountPattern = regexp.MustCompile(`^[0-9]{1,12}([.][0-9]{1,9})?([KMGT]i|[mkMGT])?$`)

const largestAmount = 1e15

// specOf gives lines that ask for the same one Spec.
func (r *csvReader) specOf(cells row) (*Spec, error) {
	key := []string{cells.get(priority), cells.get(pods), cells.get(maxRun)}
	for _, column := range cells.resources {
		key = append(key, cells.cells[column.place])
	}
	joined := strings.Join(key, "\x00")
	if known := r.specs[joined]; known != nil {
		return known, nil
	}
	spec, err := r.newSpec(cells)
	r.specs[joined] = spec
	return spec, err
}

func (r *csvReader) newSpec(cells row) (*Spec, error) {
	count, err := strconv.ParseInt(cmp.Or(cells.get(pods), "1"), 10, 32)
	if err != nil || count < 1 {
		return nil, fmt.Errorf("pods: %q is not a whole number above 0", cells.get(pods))
	}
	requests, err := eachPodOf(cells, count)
	if err != nil {
		return nil, err
	}
	spec := &Spec{APIVersion: "batch/v1", Kind: "Job"}
	spec.PodSets = []kueue.PodSet{{Name: "main", Count: int32(count), Template: corev1.PodTemplateSpec{Spec: podOf(requests, nil, nil)}}}
	if written := cells.get(priority); written != "" {
		value, err := strconv.ParseInt(written, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("priority: %q is not a whole number", written)
		}
		spec.Priority = new(int32(value))
	}
	if written := cells.get(maxRun); written != "" {
		run, err := r.length(written)
		if err != nil || run < time.Second {
			return nil, fmt.Errorf("maxRun: %w", cmp.Or(err, fmt.Errorf("%q is less than a second; for no limit, leave it empty", written)))
		}
		spec.MaximumExecutionTimeSeconds = new(int32(math.Ceil(run.Seconds())))
	}
	return spec, nil
}

// eachPodOf shares a line's amounts, which are the whole job's, among its pods.
func eachPodOf(cells row, count int64) (corev1.ResourceList, error) {
	requests := corev1.ResourceList{}
	for _, column := range cells.resources {
		written := strings.TrimSpace(cells.cells[column.place])
		if written == "" {
			return nil, fmt.Errorf("%s: is empty; for none, write 0", column.name)
		}
		if !amountPattern.MatchString(written) {
			return nil, fmt.Errorf("%s: %q is not an amount such as 8, 500m or 64Gi", column.name, written)
		}
		total := resource.MustParse(written)
		switch thousandths := total.MilliValue(); {
		case total.AsApproximateFloat64() > largestAmount:
			return nil, fmt.Errorf("%s: %s is too large", column.name, written)
		case strings.Contains(string(column.name), "/") && thousandths%(1000*count) != 0:
			return nil, fmt.Errorf("%s: %s is the whole job's, and does not give each of %d pods a whole number", column.name, written, count)
		case thousandths > 0:
			requests[column.name] = *resource.NewMilliQuantity(thousandths/count, total.Format)
		}
	}
	return requests, nil
}

func podOf(requests corev1.ResourceList, selector map[string]string, affinity *corev1.Affinity) corev1.PodSpec {
	container := corev1.Container{Name: "main", Resources: corev1.ResourceRequirements{Requests: requests}}
	return corev1.PodSpec{Containers: []corev1.Container{container}, NodeSelector: selector, Affinity: affinity}
}
