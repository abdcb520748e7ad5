package oncall

import (
	"context"
	"errors"
	"fmt"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/preemptiongate"
)

// A gateBypass is the part of a bypass that concerns the preemption gate.
type gateBypass struct {
	Desk
	gateSwitch preemptiongate.Switch
	gated      []*kueue.Workload
	// failed is why the switch may still be on. That stops nothing else.
	failed        error
	switchedOffAt time.Time
}

func (d Desk) planGateBypass(ctx context.Context, p *Plan) (*gateBypass, error) {
	gated, err := d.gated(ctx)
	if err != nil {
		return nil, err
	}
	gateSwitch, unread := d.Cluster.PreemptionSwitch(ctx)
	b := &gateBypass{Desk: d, gateSwitch: gateSwitch, gated: gated}
	switch {
	case unread != nil:
		p.warn("If the preemption gate is installed, it stays on for new jobs: %v.", unread)
	case gateSwitch.On():
		p.say("Switch the preemption gate off.")
	case !gateSwitch.Installed && len(gated) > 0:
		p.warn("Namespace %s has no ConfigMap %s. If Sluice is installed in another, give --sluice-namespace, "+
			"or new jobs still get the preemption gate.", gateSwitch.Namespace, preemptiongate.SwitchName)
	}
	if len(gated) > 0 {
		b.failed = unread
		p.say("Take the preemption gate out of %d Workloads, of which %d wait at it.", len(gated), len(blockedAmong(gated)))
	}
	return b, nil
}

func (b *gateBypass) needed() bool { return b.gateSwitch.On() || len(b.gated) > 0 }

// begin frees those that wait at the gate. The others can wait until the parked jobs have been woken.
func (b *gateBypass) begin(ctx context.Context, tell func(string)) {
	if b.gateSwitch.On() {
		b.failed, b.switchedOffAt = b.gateSwitch.SetBypassed(ctx, b.Client, true), time.Now()
		if b.failed == nil {
			tell("Switched the preemption gate off.")
		}
	}
	// What fails here is tried again at the end.
	_ = b.ungateEach(ctx, blockedAmong(b.gated))
}

func (b *gateBypass) end(ctx context.Context, tell func(string)) error {
	if !b.needed() {
		return nil
	}
	err := b.ungateAll(ctx, b.switchedOffAt, tell)
	if b.failed != nil {
		return errors.Join(err, fmt.Errorf("switching the preemption gate off: %w", b.failed))
	}
	return err
}

// planGateUndo returns nil unless a bypass has switched the gate off.
func (d Desk) planGateUndo(ctx context.Context, p *Plan) func(context.Context, func(string)) error {
	gateSwitch, err := d.Cluster.PreemptionSwitch(ctx)
	if err != nil {
		p.warn("If the preemption gate was switched off, it stays so: %v.", err)
	}
	if !gateSwitch.Bypassed {
		return nil
	}
	p.say("Switch the preemption gate on, for new Workloads.")
	return func(ctx context.Context, tell func(string)) error {
		if err := gateSwitch.SetBypassed(ctx, d.Client, false); err != nil {
			return fmt.Errorf("switching the preemption gate on: %w", err)
		}
		tell("Switched the preemption gate on.")
		return nil
	}
}
