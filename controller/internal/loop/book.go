package loop

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/meter"
)

// loadBook reads what the last leader recorded as spent, which the cache may not show yet. It gives up only when ctx ends.
func (l *Loop) loadBook(ctx context.Context) {
	var records []v1alpha1.GateBudget
	_ = wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (_ bool, err error) {
		records, err = objects.ListBudgets(ctx, l.Live)
		if err != nil {
			log.FromContext(ctx).Error(objects.Explain(err), "Could not read the GateBudgets; trying again")
		}
		return err == nil, nil
	})
	l.book = meter.Load(records)
	l.engine.SetBook(l.book)
}

// noteRecord calls for no pass before the next tick, as nearly every change to a GateBudget is our own write.
func (l *Loop) noteRecord(change objects.Change) {
	if change.Deleted {
		l.book.Forget(change.Object.GetName())
		return
	}
	l.book.Observe(new(objects.Decode[v1alpha1.GateBudget](change.Object.(*unstructured.Unstructured))))
}
