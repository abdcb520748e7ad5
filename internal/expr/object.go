package expr

import (
	"fmt"
	"reflect"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// An objectType shows a Go value to CEL as a typed object, so that a misspelt field fails when the policy is loaded.
// A field is worked out only when an expression reads it.
type objectType[T any] struct {
	celType *cel.Type
	fields  map[string]field[T]
}

type field[T any] struct {
	celType *cel.Type
	get     func(T) any
}

func (t *objectType[T]) of(value T) ref.Val { return object[T]{t, value} }

func (t *objectType[T]) declareIn(next types.Provider) types.Provider {
	return typeProvider[T]{next, t}
}

type typeProvider[T any] struct {
	types.Provider
	declared *objectType[T]
}

func (p typeProvider[T]) FindStructType(name string) (*types.Type, bool) {
	if name == p.declared.celType.TypeName() {
		return types.NewTypeTypeWithParam(p.declared.celType), true
	}
	return p.Provider.FindStructType(name)
}

func (p typeProvider[T]) FindStructFieldType(name, fieldName string) (*types.FieldType, bool) {
	if f, ok := p.declared.fields[fieldName]; ok && name == p.declared.celType.TypeName() {
		return &types.FieldType{Type: f.celType}, true
	}
	return p.Provider.FindStructFieldType(name, fieldName)
}

type object[T any] struct {
	kind  *objectType[T]
	value T
}

func (o object[T]) Get(name ref.Val) ref.Val {
	key, _ := as[string](name)
	if f, ok := o.kind.fields[key]; ok {
		return types.DefaultTypeAdapter.NativeToValue(f.get(o.value))
	}
	return types.NewErr("no such field: %v", name)
}

func (o object[T]) IsSet(name ref.Val) ref.Val {
	zeroer, ok := o.Get(name).(traits.Zeroer)
	return types.Bool(ok && !zeroer.IsZeroValue())
}

func (o object[T]) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("cannot convert %s to %s", o.kind.celType, to)
}

func (o object[T]) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return o.kind.celType
	}
	return types.NewErr("cannot convert %s to %s", o.kind.celType, to)
}

func (o object[T]) Equal(other ref.Val) ref.Val { return types.Bool(other == ref.Val(o)) }
func (o object[T]) Type() ref.Type              { return o.kind.celType }
func (o object[T]) Value() any                  { return o.value }

// A defaultingMap gives a fixed value for a key that it lacks. `in` still tells whether the key is there.
type defaultingMap struct {
	traits.Mapper
	missing ref.Val
}

func withDefault(entries any, missing any) ref.Val {
	adapter := types.DefaultTypeAdapter
	return defaultingMap{types.NewDynamicMap(adapter, entries), adapter.NativeToValue(missing)}
}

func (m defaultingMap) Find(key ref.Val) (ref.Val, bool) {
	if value, found := m.Mapper.Find(key); found {
		return value, true
	}
	return m.missing, true
}

func (m defaultingMap) Get(key ref.Val) ref.Val {
	value, _ := m.Find(key)
	return value
}
