// Package preemption keeps the preemption gate off the Workloads that should not have it. Opening it is the engine's job.
package preemption

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/preemptiongate"
	"sluice.dev/sluice/internal/workload"
)

// +kubebuilder:rbac:groups="",namespace=sluice-system,resources=configmaps,resourceNames=sluice-preemption-gate,verbs=get;patch

const (
	period = 2 * time.Second
	// roundTime ends a round whose reading of the switch has grown old.
	roundTime = 10 * time.Second
)

// A Keeper tells the policy which queues are MultiKueue's. It takes the gate from a Workload that came to such a queue
// with it, and from all once the policy is off.
type Keeper struct {
	Store     *objects.Store
	Live      client.Reader
	Writer    client.Writer
	Namespace string
}

// Run returns when ctx ends.
func (k Keeper) Run(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		round, cancel := context.WithTimeout(ctx, roundTime)
		defer cancel()
		if err := k.round(round); err != nil && round.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not keep the preemption gate up to date; trying again")
		}
	}, period)
	return nil
}

func (k Keeper) round(ctx context.Context) error {
	// The Workloads are listed first, so that none is judged by a switch from before it got the gate.
	gated := k.Store.WithPreemptionGate()
	gateSwitch, switchErr := preemptiongate.ReadSwitch(ctx, k.Live, k.Namespace)
	multiKueue, queuesErr := k.Store.MultiKueueLocalQueues(ctx)
	if err := errors.Join(switchErr, queuesErr); err != nil {
		return err
	}
	err := k.list(ctx, gateSwitch, strings.Join(multiKueue, "\n"))
	for _, wl := range gated {
		_, isMultiKueues := slices.BinarySearch(multiKueue, wl.Namespace+"/"+wl.LocalQueue)
		if ctx.Err() == nil && (isMultiKueues || !gateSwitch.On()) {
			err = errors.Join(err, k.remove(ctx, wl))
		}
	}
	return err
}

func (k Keeper) list(ctx context.Context, gateSwitch preemptiongate.Switch, multiKueue string) error {
	if !gateSwitch.Installed || gateSwitch.MultiKueue != nil && *gateSwitch.MultiKueue == multiKueue {
		return nil
	}
	return gateSwitch.SetMultiKueue(ctx, k.Writer, multiKueue)
}

func (k Keeper) remove(ctx context.Context, wl *workload.Digest) error {
	target := &kueue.Workload{ObjectMeta: metav1.ObjectMeta{Namespace: wl.Namespace, Name: wl.Name}}
	err := preemptiongate.Remove(ctx, k.Writer, target, wl.PreemptionGateIndex)
	if apierrors.IsInvalid(err) {
		// Someone else has changed its gates. The next round sees how.
		return nil
	}
	return client.IgnoreNotFound(err)
}
