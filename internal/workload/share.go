package workload

import (
	"encoding/json"
	"reflect"
	"unique"

	"k8s.io/utils/lru"
)

// alike holds recent values by their content. The smallest map of amounts takes 650 bytes, and a backlog is mostly
// Workloads that ask for the same.
var alike = lru.New(1024)

const maxSharedBytes = 2048

type content struct {
	kind    reflect.Type
	encoded string
}

// shared returns an equal map or pointer that other Workloads may hold too, and that must therefore never be changed.
// All of its content must show in JSON.
func shared[T any](value T) T {
	encoded, err := json.Marshal(value)
	if err != nil || len(encoded) > maxSharedBytes {
		return value
	}
	key := content{reflect.TypeFor[T](), string(encoded)}
	known, _ := alike.Get(key)
	if same, ok := known.(T); ok {
		return same
	}
	alike.Add(key, value)
	return value
}

// interned returns an equal string, whose bytes those made about the same time share.
func interned[S ~string](s S) S { return S(unique.Make(string(s)).Value()) }
