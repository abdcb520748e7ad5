package status

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
)

// budgetInterval is the least time between two writes of one GateBudget.
const budgetInterval = 4 * time.Second

// budgets writes each record that has changed. While nothing runs none does, and its time need not move on.
func (p *Publisher) budgets(ctx context.Context, s Snapshot) (err error) {
	for i := range s.Budgets {
		record, last := &s.Budgets[i], p.lastBudget[s.Budgets[i].Name]
		if last != nil && (record.Status.CountedUntil.Sub(last.Status.CountedUntil.Time) < budgetInterval || sameUse(record, last)) {
			continue
		}
		if writeErr := p.writeBudget(ctx, record); writeErr != nil {
			err = errors.Join(err, writeErr)
		} else {
			p.lastBudget[record.Name] = record
		}
	}
	return err
}

func sameUse(a, b *v1alpha1.GateBudget) bool {
	return a.Spec == b.Spec && a.Status.PeriodEnd.Equal(&b.Status.PeriodEnd) && equality.Semantic.DeepEqual(a.Status.Tenants, b.Status.Tenants)
}

func (p *Publisher) writeBudget(ctx context.Context, record *v1alpha1.GateBudget) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(record)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return p.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields}), client.FieldOwner("sluice"), client.ForceOwnership)
}
