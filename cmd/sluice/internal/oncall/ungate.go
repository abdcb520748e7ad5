package oncall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/preemptiongate"
	"sluice.dev/sluice/internal/workload"
)

// gated lists the unfinished Workloads that have the preemption gate, the most important first.
func (d Desk) gated(ctx context.Context) (found []*kueue.Workload, err error) {
	turns := map[*kueue.Workload]workload.PoolTurn{}
	err = d.Cluster.EachWorkload(ctx, func(wl *kueue.Workload) {
		if workload.HasPreemptionGate(wl) && workload.FactsOf(wl).Stage != workload.Finished {
			found, turns[wl] = append(found, wl), workload.TurnInPools(wl)
		}
	})
	slices.SortFunc(found, func(a, b *kueue.Workload) int { return turns[a].Compare(turns[b]) })
	return found, err
}

func blockedAmong(gated []*kueue.Workload) []*kueue.Workload {
	return slices.DeleteFunc(slices.Clone(gated), func(wl *kueue.Workload) bool { return !workload.FactsOf(wl).AsksToPreempt })
}

// RemovePreemptionGate is for when the chart has been uninstalled, and the switch with it.
func (d Desk) RemovePreemptionGate(ctx context.Context, tell func(string)) error {
	gateSwitch, err := d.Cluster.PreemptionSwitch(ctx)
	if err != nil {
		return err
	}
	if gateSwitch.Installed {
		return errors.New("the preemption gate is still installed, and nothing was changed; `sluice bypass` switches it off")
	}
	return d.ungateAll(ctx, time.Now(), tell)
}

// ungateAll first waits until no new Workload can get the gate.
func (d Desk) ungateAll(ctx context.Context, switchedOffAt time.Time, tell func(string)) error {
	time.Sleep(time.Until(switchedOffAt.Add(preemptiongate.Lag)))
	gated, err := d.gated(ctx)
	if err != nil {
		return err
	}
	if err := d.ungateEach(ctx, gated); err != nil {
		return err
	}
	tell("No Workload has the preemption gate now.")
	return nil
}

func (d Desk) ungateEach(ctx context.Context, gated []*kueue.Workload) error {
	var group errgroup.Group
	group.SetLimit(wakesInFlight)
	for _, wl := range gated {
		group.Go(func() error {
			if err := d.ungate(ctx, wl); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("taking the preemption gate out of Workload %s/%s: %w", wl.Namespace, wl.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// ungate leaves the Workload as it then is.
func (d Desk) ungate(ctx context.Context, wl *kueue.Workload) error {
	remove := func() error {
		if !workload.HasPreemptionGate(wl) {
			return nil
		}
		return preemptiongate.Remove(ctx, d.Client, wl, workload.PreemptionGateIndex(wl))
	}
	if err := remove(); err == nil {
		return nil
	}
	// A Sluice that still runs may have come first.
	var fresh kueue.Workload
	if err := d.Client.Get(ctx, client.ObjectKeyFromObject(wl), &fresh); err != nil {
		return err
	}
	*wl = fresh
	return remove()
}
