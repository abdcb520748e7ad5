package inspect

import (
	"context"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cmd/sluice/internal/screen"
)

// A Budget is what the tenants of one gate have used of the present period, in resource-hours.
type Budget struct {
	Gate    string        `json:"gate"`
	Renews  time.Time     `json:"renews"`
	Tenants []BudgetEntry `json:"tenants"`
}

// A BudgetEntry is one tenant's use of one resource. Left is less than 0 if a job has run over its time, or was passed by hand.
type BudgetEntry struct {
	Tenant   string   `json:"tenant"`
	Resource string   `json:"resource"`
	Spent    float64  `json:"spent"`
	Promised float64  `json:"promised"`
	ToppedUp float64  `json:"toppedUp,omitempty"`
	Left     *float64 `json:"left,omitempty"`
}

func (c *Cluster) budgetsOf(ctx context.Context, policy *v1alpha1.GatePolicy) (budgets []Budget) {
	for _, gate := range policy.GatesInForce() {
		if gate.Budget == nil {
			continue
		}
		var record v1alpha1.GateBudget
		err := c.reader.Get(ctx, client.ObjectKey{Name: gate.Budget.RecordName(policy.Name, gate.Name)}, &record)
		if !c.optional("GateBudgets", err) {
			continue
		}
		budget := Budget{Gate: gate.Name, Renews: record.Status.PeriodEnd.UTC(), Tenants: []BudgetEntry{}}
		for _, tenant := range record.Status.Tenants {
			for _, name := range slices.Sorted(maps.Keys(tenant.Resources)) {
				hours := tenant.Resources[name]
				entry := BudgetEntry{Tenant: tenant.Name, Resource: name, Spent: hours.Spent, Promised: hours.Promised, ToppedUp: hours.ToppedUp}
				if hours.Limit != nil {
					entry.Left = new(*hours.Limit - hours.Spent - hours.Promised)
				}
				budget.Tenants = append(budget.Tenants, entry)
			}
		}
		budgets = append(budgets, budget)
	}
	return budgets
}

func (b Budget) write(page *screen.Page) {
	if len(b.Tenants) == 0 {
		return
	}
	page.Line("  Budget ", b.Gate, ", in resource-hours, until ", b.Renews.Format(time.RFC3339), ":")
	rows := []screen.Row{{"TENANT", "RESOURCE", "SPENT", "PROMISED", "LEFT"}}
	for _, entry := range b.Tenants {
		left := "-"
		if entry.Left != nil {
			left = screen.Hours(entry.Resource, *entry.Left)
		}
		if entry.ToppedUp > 0 {
			left += ", with " + screen.Hours(entry.Resource, entry.ToppedUp) + " topped up"
		}
		spent, promised := screen.Hours(entry.Resource, entry.Spent), screen.Hours(entry.Resource, entry.Promised)
		rows = append(rows, screen.Row{entry.Tenant, entry.Resource, spent, promised, left})
	}
	page.Table("    ", rows)
}
