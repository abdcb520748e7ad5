package status

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/objects"
)

// budgetInterval is the least time between two writes of one GateBudget.
const budgetInterval = 4 * time.Second

func (p *Publisher) budgets(ctx context.Context, s Snapshot) error {
	mustWait, err := p.usage(ctx, s)
	maps.DeleteFunc(p.lastBudget, func(_ string, at time.Time) bool { return time.Since(at) >= budgetInterval })
	for i := range s.Budgets {
		record := &s.Budgets[i]
		_, recent := p.lastBudget[record.Name]
		if recent || mustWait[record.Name] {
			continue
		}
		switch writeErr := p.writeBudget(ctx, record); {
		case writeErr == nil:
			p.lastBudget[record.Name] = record.Status.CountedUntil.Time
		case apierrors.IsConflict(writeErr), apierrors.IsAlreadyExists(writeErr), apierrors.IsNotFound(writeErr):
			// A later Snapshot will have seen the change.
		default:
			err = errors.Join(err, writeErr)
		}
	}
	return err
}

// writeBudget replaces only the version that the loop has seen. So it brings back no record that was just deleted, and
// a leader that was frozen cannot undo what its successor wrote.
func (p *Publisher) writeBudget(ctx context.Context, record *v1alpha1.GateBudget) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if record.ResourceVersion == "" {
		return p.client.Create(ctx, record.DeepCopy(), client.FieldOwner("sluice"))
	}
	body, err := json.Marshal([]map[string]any{
		{"op": "add", "path": "/metadata/resourceVersion", "value": record.ResourceVersion},
		{"op": "add", "path": "/spec", "value": record.Spec},
		{"op": "add", "path": "/status", "value": record.Status},
	})
	if err != nil {
		return err
	}
	blank := objects.Untyped(objects.BudgetKind)
	blank.SetName(record.Name)
	return p.client.Patch(ctx, blank, client.RawPatch(types.JSONPatchType, body), client.FieldOwner("sluice"))
}
