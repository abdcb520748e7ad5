package workload

import (
	"encoding/json"
	"reflect"

	"k8s.io/utils/lru"
)

// alike holds recent maps by their content. The smallest map of amounts takes 650 bytes, and a backlog is mostly
// Workloads that ask for the same.
var alike = lru.New(1024)

type content struct {
	kind    reflect.Type
	encoded string
}

// shared returns an equal map that other Workloads may hold too, and that must therefore never be changed.
func shared[M ~map[K]V, K comparable, V any](m M) M {
	encoded, err := json.Marshal(m)
	if err != nil || len(encoded) > 1024 {
		return m
	}
	key := content{reflect.TypeFor[M](), string(encoded)}
	known, _ := alike.Get(key)
	if same, ok := known.(M); ok {
		return same
	}
	alike.Add(key, m)
	return m
}
