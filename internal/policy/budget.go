package policy

import (
	"time"

	"sluice.dev/sluice/providers"
)

// Accounts hold what has been spent.
type Accounts interface {
	Open(budget *providers.Budget, now time.Time) providers.Account
}

// Budget is nil unless the gate is metered. A plugin never is, as an abandoned call could go on reading its Account.
func (g *Gate) Budget() *providers.Budget {
	if metered, ok := g.inner.(providers.Metered); ok && !g.guard.foreign {
		return metered.Budget()
	}
	return nil
}
