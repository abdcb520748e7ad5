package workload

import (
	"encoding/json"
	"reflect"
	"unique"

	"sluice.dev/sluice/internal/alike"
)

var byContent = alike.NewPool[any]()

// shared returns an equal map or pointer that other Workloads may hold too, and that must therefore never be changed.
// All of its content must show in JSON. The smallest map of amounts takes 650 bytes.
func shared[T any](value T) T {
	encoded, err := json.Marshal(value)
	if err != nil {
		return value
	}
	return byContent.Share(reflect.TypeFor[T]().String()+string(encoded), value).(T)
}

// interned returns an equal string, whose bytes those made about the same time share.
func interned[S ~string](s S) S { return S(unique.Make(string(s)).Value()) }
