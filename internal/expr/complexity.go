package expr

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// maxCopies bounds how often one value can end up in another. Each `.map(x, {x: x})` doubles that, and neither the
// type checker nor a comparison of the result can be interrupted.
const maxCopies = 256

var (
	errTooComplex = fmt.Errorf("is too complex: it makes more than %d copies of a value", maxCopies)

	loops = []string{operators.All, operators.Exists, operators.ExistsOne, "existsOne", operators.Map, operators.Filter}
	// These loop over an optional, and the parser writes out what comes before them twice.
	optionalLoops = []string{"optMap", "optFlatMap"}

	macrolessEnv = sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv(cel.OptionalTypes(), cel.ClearMacros()) })
)

// checkComplexity leaves mistakes of syntax to the compiler.
func checkComplexity(source string) error {
	env, err := macrolessEnv()
	if err != nil {
		return err
	}
	if parsed, issues := env.Parse(source); issues.Err() == nil && copiesIn(parsed.NativeRep().Expr(), nil) > maxCopies {
		return errTooComplex
	}
	return nil
}

// copiesIn counts the copies of loop variables in an expression's value, given those that each variable has itself.
// Once a part has more than maxCopies, so has the whole.
func copiesIn(e ast.Expr, variables map[string]int) int {
	var parts []ast.Expr
	// Lists, maps and + keep all of their parts. Anything else gives at most one.
	keepsAll := true
	switch e.Kind() {
	case ast.IdentKind:
		return variables[e.AsIdent()]
	case ast.SelectKind:
		parts = append(parts, e.AsSelect().Operand())
	case ast.ListKind:
		parts = e.AsList().Elements()
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			parts = append(parts, field.AsStructField().Value())
		}
	case ast.CallKind:
		call := e.AsCall()
		if isLoop(call) {
			return copiesInLoop(call, variables)
		}
		if parts = append(parts, call.Args()...); call.IsMemberFunction() {
			parts = append(parts, call.Target())
		}
		keepsAll = call.FunctionName() == operators.Add
	default:
	}
	sum, most := 0, 0
	for _, part := range parts {
		copies := copiesIn(part, variables)
		sum, most = min(sum+copies, maxCopies+1), max(most, copies)
	}
	if keepsAll {
		return sum
	}
	return most
}

func isLoop(call ast.CallExpr) bool {
	return call.IsMemberFunction() && len(call.Args()) > 1 && slices.Contains(slices.Concat(loops, optionalLoops), call.FunctionName())
}

func copiesInLoop(loop ast.CallExpr, outer map[string]int) int {
	most := max(1, copiesIn(loop.Target(), outer))
	inner := map[string]int{}
	maps.Copy(inner, outer)
	inner[loop.Args()[0].AsIdent()] = most
	if slices.Contains(optionalLoops, loop.FunctionName()) {
		most = min(2*most, maxCopies+1)
	}
	for _, body := range loop.Args()[1:] {
		most = max(most, copiesIn(body, inner))
	}
	return most
}
