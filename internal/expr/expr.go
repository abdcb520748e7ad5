// Package expr compiles and evaluates the CEL in a policy.
package expr

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

const (
	// costLimit is a tenth of what Kubernetes allows one rule, since an expression runs for every Workload.
	costLimit = 100_000
	// responseCostLimit leaves room to search a long JSON reply.
	responseCostLimit = 1_000_000
	// timeLimit is for an expression that runs within a pass. The cost limit alone allows loops of a minute.
	timeLimit = 50 * time.Millisecond
	// stepsPerCheck is how many steps of a loop go by between two looks at the time. Most expressions never look.
	stepsPerCheck = 100
)

// ErrTooSlow is the failure of an expression that ran out of time.
var ErrTooSlow = errors.New("it takes too long; to search a long list, use `in` and not a loop")

var workloadEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(slices.Concat([]cel.EnvOption{
		cel.OptionalTypes(), ext.Strings(), ext.Math(), sumFunction(), cel.CrossTypeNumericComparisons(true),
	}, mixedArithmetic(), []cel.EnvOption{declareWorkload, cel.Variable("workload", workloadType.celType)})...)
})

var responseEnv = sync.OnceValues(func() (*cel.Env, error) {
	env, err := workloadEnv()
	if err != nil {
		return nil, err
	}
	return env.Extend(cel.Variable("response", cel.DynType))
})

// A result is a kind of value that an expression can be asked for.
type result[T any] struct {
	name    string
	types   []*cel.Type
	convert func(ref.Val) (T, bool)
}

// A Program is a compiled expression that gives a T.
type Program[T any] struct {
	program      cel.Program
	result       result[T]
	usesWorkload bool
	resources    []string
}

// Bool compiles an expression over workload that gives true or false.
func Bool(source v1alpha1.Expression) (*Program[bool], error) {
	return compile(workloadEnv, source, boolResult(), costLimit)
}

// ResponseBool is Bool with the further variable response.
func ResponseBool(source v1alpha1.Expression) (*Program[bool], error) {
	return compile(responseEnv, source, boolResult(), responseCostLimit)
}

// Number compiles an expression over workload that gives a number.
func Number(source v1alpha1.Expression) (*Program[float64], error) {
	return compile(workloadEnv, source, result[float64]{"a number", []*cel.Type{cel.IntType, cel.UintType, cel.DoubleType}, asNumber}, costLimit)
}

// String compiles an expression over workload that gives a string.
func String(source v1alpha1.Expression) (*Program[string], error) {
	return compile(workloadEnv, source, result[string]{"a string", []*cel.Type{cel.StringType}, as[string]}, costLimit)
}

// Strings compiles an expression over workload that gives a string or a list of strings.
func Strings(source v1alpha1.Expression) (*Program[[]string], error) {
	kinds := []*cel.Type{cel.StringType, cel.ListType(cel.StringType), cel.ListType(cel.DynType)}
	return compile(workloadEnv, source, result[[]string]{"a string or a list of strings", kinds, asStrings}, costLimit)
}

func boolResult() result[bool] {
	return result[bool]{"true or false", []*cel.Type{cel.BoolType}, as[bool]}
}

func compile[T any](newEnv func() (*cel.Env, error), source v1alpha1.Expression, want result[T], limit uint64) (*Program[T], error) {
	env, err := newEnv()
	if err != nil {
		return nil, err
	}
	if err := checkComplexity(string(source)); err != nil {
		return nil, err
	}
	ast, issues := env.Compile(string(source))
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1,
			strings.TrimSuffix(first.Message, " (in container '')"))
	}
	if got := ast.OutputType(); got.Kind() != types.DynKind && !slices.ContainsFunc(want.types, got.IsExactType) {
		return nil, fmt.Errorf("must give %s, not %s", want.name, got)
	}
	program, err := env.Program(ast, cel.CostLimit(limit), cel.InterruptCheckFrequency(stepsPerCheck),
		cel.CustomDecoratorV2(promoteOperands), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return nil, err
	}
	compiled := &Program[T]{program: program, result: want, resources: resourcesIn(ast.NativeRep())}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		compiled.usesWorkload = compiled.usesWorkload || reference.Name == "workload"
	}
	return compiled, nil
}

// UsesWorkload reports whether the result can differ from one Workload to the next.
func (p *Program[T]) UsesWorkload() bool { return p.usesWorkload }

// Eval runs the expression on a Workload.
func (p *Program[T]) Eval(workload *providers.Workload) (T, error) {
	return p.EvalResponse(workload, nil)
}

// EvalResponse runs the expression on a Workload and a decoded JSON reply.
func (p *Program[T]) EvalResponse(workload *providers.Workload, response any) (T, error) {
	var zero T
	out, err := p.run(workload, response)
	if errors.Is(err, ErrTooSlow) {
		// The result is kept, and a pause of the whole process must not pass for a slow expression.
		out, err = p.run(workload, response)
	}
	if errors.Is(err, ErrTooSlow) {
		return zero, ErrTooSlow
	} else if err != nil {
		return zero, errors.New(strings.TrimPrefix(err.Error(), "operation cancelled: "))
	}
	value, ok := p.result.convert(out)
	if !ok {
		return zero, fmt.Errorf("must give %s, not %s", p.result.name, out.Type().TypeName())
	}
	return value, nil
}

// run has no time limit without a Workload, as that is once for each reading, and outside any pass.
func (p *Program[T]) run(workload *providers.Workload, response any) (ref.Val, error) {
	ctx := context.Background()
	if workload != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeLimit, ErrTooSlow)
		defer cancel()
	}
	out, _, err := p.program.ContextEval(ctx, map[string]any{"workload": workloadType.of(workload), "response": response})
	return out, err
}

func as[T any](value ref.Val) (T, bool) {
	native, ok := value.Value().(T)
	return native, ok
}

func asStrings(value ref.Val) ([]string, bool) {
	if single, ok := as[string](value); ok {
		return []string{single}, true
	}
	list, ok := value.(traits.Lister)
	if !ok {
		return nil, false
	}
	var all []string
	for it := list.Iterator(); it.HasNext() == types.True; {
		item, ok := as[string](it.Next())
		if !ok {
			return nil, false
		}
		all = append(all, item)
	}
	return all, true
}
