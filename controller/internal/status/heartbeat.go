package status

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/applyconfigurations/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/internal/heartbeat"
)

// beat tells everyone that passes are being made. A Snapshot comes only from a pass.
func (p *Publisher) beat(ctx context.Context) error {
	if time.Since(p.lastBeat) < heartbeat.Period {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	now := time.Now()
	spec := coordinationv1.LeaseSpec().WithRenewTime(metav1.NewMicroTime(now)).WithLeaseDurationSeconds(int32(heartbeat.Patience / time.Second))
	err := p.client.Apply(ctx, coordinationv1.Lease(heartbeat.PassesLease, p.namespace).WithSpec(spec), client.FieldOwner("sluice"), client.ForceOwnership)
	if err == nil {
		p.lastBeat = now
	}
	return err
}
