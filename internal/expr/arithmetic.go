package expr

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// CEL refuses to mix integers and doubles, which would make `requests['cpu'] * 2` an error. Here the integer is promoted.

var arithmetic = map[string]func(a, b ref.Val) ref.Val{
	operators.Add:      operator(traits.Adder.Add),
	operators.Subtract: operator(traits.Subtractor.Subtract),
	operators.Multiply: operator(traits.Multiplier.Multiply),
	operators.Divide:   operator(traits.Divider.Divide),
}

func operator[T any](apply func(T, ref.Val) ref.Val) func(a, b ref.Val) ref.Val {
	return func(a, b ref.Val) ref.Val {
		if left, ok := a.(T); ok {
			return apply(left, b)
		}
		return types.NoSuchOverloadErr()
	}
}

func mixedArithmetic() []cel.EnvOption {
	var options []cel.EnvOption
	for name := range arithmetic {
		options = append(options, cel.Function(name,
			cel.Overload(name+"int_double", []*cel.Type{cel.IntType, cel.DoubleType}, cel.DoubleType),
			cel.Overload(name+"double_int", []*cel.Type{cel.DoubleType, cel.IntType}, cel.DoubleType)))
	}
	return options
}

func promoteOperands(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := step.(interpreter.InterpretableCall)
	if !ok || arithmetic[call.Function()] == nil {
		return step, nil
	}
	apply := arithmetic[call.Function()]
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
		a, aIsNumber := asNumber(args[0])
		b, bIsNumber := asNumber(args[1])
		if aIsNumber && bIsNumber && args[0].Type() != args[1].Type() {
			return apply(types.Double(a), types.Double(b))
		}
		return apply(args[0], args[1])
	}), nil
}

func asNumber(value ref.Val) (float64, bool) {
	switch number := value.(type) {
	case types.Int:
		return float64(number), true
	case types.Uint:
		return float64(number), true
	case types.Double:
		return float64(number), true
	default:
		return 0, false
	}
}
