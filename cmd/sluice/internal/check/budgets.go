package check

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/manifest"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// bookOf has the spending of the GateBudgets in the files. Every policy there is taken to be in use.
func bookOf(bundle *manifest.Bundle, set policy.Set, at time.Time) *meter.Book {
	var budgets []*providers.Budget
	for _, object := range bundle.Policies {
		for _, gate := range set.Policies[object.Name].Gates {
			if budget := gate.Budget(); budget != nil {
				budgets = append(budgets, budget)
			}
		}
	}
	book := meter.Load(bundle.Budgets)
	book.Assign(budgets, budgets, at)
	book.TopUp(maps.Values(set.Policies), at)
	return book
}

func budgetNote(bundle *manifest.Bundle, policyName string, gate v1alpha1.Gate) string {
	name := gate.Budget.RecordName(policyName, gate.Name)
	if slices.ContainsFunc(bundle.Budgets, func(record v1alpha1.GateBudget) bool { return record.Name == name }) {
		return fmt.Sprintf("%s/%s goes by what GateBudget %s has as spent, and not by what is promised.", policyName, gate.Name, name)
	}
	return fmt.Sprintf("%s/%s is judged as if nothing had been spent. Add GateBudget %s to the files to change that.", policyName, gate.Name, name)
}
