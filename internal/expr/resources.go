package expr

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// Resources lists the resources that the expression names by a literal, as in requests['cpu'].
func (p *Program[T]) Resources() []string { return p.resources }

func resourcesIn(checked *ast.AST) (names []string) {
	ast.PreOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		within, key, isLookup := lookupOf(e)
		if isLookup && isByResource(checked, within) {
			names = withName(names, key)
		}
	}))
	return names
}

// lookupOf reads m.key, m.?key, m['key'], m[?'key'] and 'key' in m.
func lookupOf(e ast.Expr) (within ast.Expr, key string, ok bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), true
	}
	if e.Kind() != ast.CallKind {
		return nil, "", false
	}
	var literal ast.Expr
	switch args := e.AsCall().Args(); e.AsCall().FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		within, literal = args[0], args[1]
	case operators.In:
		within, literal = args[1], args[0]
	default:
		return nil, "", false
	}
	text, ok := literal.AsLiteral().(types.String)
	return within, string(text), ok
}

// isByResource goes by the type as well, since an http gate's response may have a field of the same name.
func isByResource(checked *ast.AST, e ast.Expr) bool {
	within, field, isLookup := lookupOf(e)
	if !isLookup || !slices.Contains([]string{"requests", "flavorsByResource"}, field) {
		return false
	}
	return checked.GetType(within.ID()).Kind() == types.StructKind
}
