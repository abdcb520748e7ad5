package expr

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// sumFunction adds up a list of numbers, as in `workload.podSets.map(s, s.count).sum()`.
func sumFunction() cel.EnvOption {
	return cel.Function("sum",
		cel.MemberOverload("list_int_sum", []*cel.Type{cel.ListType(cel.IntType)}, cel.IntType),
		cel.MemberOverload("list_double_sum", []*cel.Type{cel.ListType(cel.DoubleType)}, cel.DoubleType),
		cel.SingletonUnaryBinding(sum, traits.IterableType))
}

// sum stays an integer while all the numbers are.
func sum(list ref.Val) ref.Val {
	var total ref.Val = types.IntZero
	for it := list.(traits.Iterable).Iterator(); it.HasNext() == types.True && !types.IsError(total); {
		item := it.Next()
		number, isNumber := asNumber(item)
		if whole, isWhole := total.(types.Int); !isNumber {
			return types.NewErr("sum: the list has a %s, which is not a number", item.Type().TypeName())
		} else if isWhole && item.Type() == types.IntType {
			total = whole.Add(item)
		} else {
			before, _ := asNumber(total)
			total = types.Double(before + number)
		}
	}
	return total
}
