package status

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/meter"
)

const pruneInterval = time.Hour

// usage writes the periods that have ended. It names the records that must wait, as each is all that is stored of one.
func (p *Publisher) usage(ctx context.Context, s Snapshot) (mustWait map[string]bool, err error) {
	mustWait, written := map[string]bool{}, map[*v1alpha1.GateUsage]bool{}
	for _, usage := range s.Ended {
		var writeErr error
		if !p.writtenUsage[usage] {
			writeErr = p.writeUsage(ctx, usage)
		}
		written[usage], err = writeErr == nil, errors.Join(err, writeErr)
		// With no CRD or no right, waiting would cost the present period's hours too.
		lasting := meta.IsNoMatchError(writeErr) || apierrors.IsNotFound(writeErr) || apierrors.IsForbidden(writeErr) || apierrors.IsInvalid(writeErr)
		if writeErr != nil && !lasting {
			mustWait[usage.Spec.Record] = true
		}
	}
	p.writtenUsage = written
	return mustWait, err
}

func (p *Publisher) writeUsage(ctx context.Context, usage *v1alpha1.GateUsage) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	err := p.client.Create(ctx, usage.DeepCopy(), client.FieldOwner("sluice"))
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	body, err := json.Marshal([]map[string]any{{"op": "add", "path": "/spec", "value": usage.Spec}})
	if err != nil {
		return err
	}
	return p.client.Patch(ctx, usage.DeepCopy(), client.RawPatch(types.JSONPatchType, body), client.FieldOwner("sluice"))
}

func (p *Publisher) pruneUsage(ctx context.Context) error {
	if time.Since(p.lastPrune) < pruneInterval {
		return nil
	}
	p.lastPrune = time.Now()
	old, err := labels.Parse(fmt.Sprintf("%s<%d", v1alpha1.PeriodEndLabel, meter.KeptSince(p.lastPrune).Unix()))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return p.client.DeleteAllOf(ctx, &v1alpha1.GateUsage{}, client.MatchingLabelsSelector{Selector: old})
}
