package manifest

import (
	"errors"
	"regexp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	strictjson "sigs.k8s.io/json"
)

// refuseUnknownFields can check only the kinds that Kubernetes itself has.
func (d Document) refuseUnknownFields() (checked bool, err error) {
	switch d.GetKind() {
	case "Job":
		return true, appendDecoded(new([]batchv1.Job), d)
	case "CronJob":
		return true, appendDecoded(new([]batchv1.CronJob), d)
	case "Deployment":
		return true, appendDecoded(new([]appsv1.Deployment), d)
	case "StatefulSet":
		return true, appendDecoded(new([]appsv1.StatefulSet), d)
	case "Pod":
		return true, appendDecoded(new([]corev1.Pod), d)
	default:
		return false, nil
	}
}

// appendDecoded refuses unknown fields, as kubectl does, since a misspelt request would be judged as none.
// It lets them pass in an object from a cluster, which may be newer than this program.
func appendDecoded[T any](list *[]T, d Document) error {
	object, unknown, err := decode[T](d)
	if err == nil && len(unknown) > 0 && d.GetUID() == "" {
		err = unknown[0]
	}
	if err == nil {
		*list = append(*list, object)
	}
	return err
}

// appendPart is for a type that has only some of its kind's fields.
func appendPart[T any](list *[]T, d Document) error {
	object, _, err := decode[T](d)
	if err == nil {
		*list = append(*list, object)
	}
	return err
}

func decode[T any](d Document) (object T, unknown []error, err error) {
	if !d.IsOurs() && hasEndlessAmount(d.Object, false) {
		return object, nil, errors.New("has an amount of a resource that is out of range")
	}
	raw, err := json.Marshal(d.Object)
	if err != nil {
		return object, nil, err
	}
	unknown, err = strictjson.UnmarshalStrict(raw, &object)
	if err != nil {
		return object, nil, decodingWorded(err, d.Object)
	}
	return object, unknown, nil
}

var (
	amountFields = []string{"limits", "requests", "overhead", "podFixed", "outputs", "resourceUsage", "resources", "allocatable", "capacity", "sizeLimit", "divisor"}
	longExponent = regexp.MustCompile(`^\s*[-+]?[0-9.]*[eE][-+]?[0-9]{4,}\s*$`)
)

// hasEndlessAmount finds a quantity such as 1e-999999999, which would take hours to parse.
func hasEndlessAmount(value any, isAmount bool) bool {
	switch value := value.(type) {
	case string:
		return isAmount && longExponent.MatchString(value)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return hasEndlessAmount(item, isAmount) })
	case map[string]any:
		for name, field := range value {
			if hasEndlessAmount(field, isAmount || slices.Contains(amountFields, name)) {
				return true
			}
		}
	}
	return false
}
