package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// decodingWorded tells why an object does not fit its Go type, without naming that type.
func decodingWorded(err error, object map[string]any) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errors.New(strings.TrimPrefix(mismatch.Field+": "+wantedKind(mismatch.Type), ": "))
	}
	if badTime, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q %s", badTime.Value, wantTime)
	}
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) || errors.Is(err, resource.ErrNumeric) {
		path := cmp.Or(badAmountIn(object, "", ""), "a resource")
		return fmt.Errorf("%s: %s", strings.TrimPrefix(path, "."), wantAmount)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

func wantedKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return wantText
	case reflect.Bool:
		return wantTruth
	case reflect.Float32, reflect.Float64:
		return wantNumber
	case reflect.Map, reflect.Struct:
		return wantMap
	case reflect.Slice:
		// Bytes, as in a Secret, are written in base64.
		if t.Elem().Kind() == reflect.Uint8 {
			return wantText
		}
		return wantList
	default:
		return wantWhole
	}
}

var (
	amountMaps   = []string{"limits", "requests", "overhead", "podFixed", "outputs", "resourceUsage", "allocatable", "capacity", "default", "defaultRequest", "min", "max"}
	singleAmount = []string{"sizeLimit", "divisor", "nominalQuota", "borrowingLimit", "lendingLimit"}
)

// badAmountIn gives the path of the first amount that cannot be read. The decoder's own error has none.
func badAmountIn(value any, path, holder string) string {
	items, _ := value.([]any)
	for i, item := range items {
		if found := badAmountIn(item, fmt.Sprintf("%s[%d]", path, i), ""); found != "" {
			return found
		}
	}
	fields, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		isAmount := slices.Contains(amountMaps, holder) || slices.Contains(singleAmount, name)
		if isAmount && !readsAsAmount(fields[name]) {
			return path + "." + name
		}
		if found := badAmountIn(fields[name], path+"."+name, name); found != "" {
			return found
		}
	}
	return ""
}

func readsAsAmount(value any) bool {
	text := fmt.Sprint(value)
	if value == nil || longExponent.MatchString(text) {
		return true
	}
	_, err := resource.ParseQuantity(strings.TrimSpace(text))
	return err == nil
}
