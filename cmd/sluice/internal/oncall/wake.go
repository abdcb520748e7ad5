package oncall

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/patch"
	"sluice.dev/sluice/internal/workload"
)

const (
	wakesInFlight = 8
	tellEvery     = 100
)

var patiently = wait.Backoff{Steps: 30, Duration: 20 * time.Millisecond, Jitter: 1}

// delayed lists the Workloads that would not start by themselves once the checks are out, the most important first.
// It also names those whose steering cannot be taken out.
func (d Desk) delayed(ctx context.Context, ours checkSet) (found []*kueue.Workload, staySteered []string, err error) {
	turns := map[*kueue.Workload]workload.PoolTurn{}
	err = d.Cluster.EachWorkload(ctx, func(wl *kueue.Workload) {
		trial := wl.DeepCopy()
		if keepsSteering(trial) {
			staySteered = append(staySteered, wl.Namespace+"/"+wl.Name)
		}
		steered, stranded, parked := unsteer(trial), requeue(trial), wake(trial, ours)
		if steered || stranded || parked {
			found, turns[wl] = append(found, wl), workload.TurnInPools(wl)
		}
	})
	slices.SortFunc(found, func(a, b *kueue.Workload) int { return turns[a].Compare(turns[b]) })
	return found, staySteered, err
}

func (d Desk) wakeAll(ctx context.Context, ours checkSet, tell func(string)) error {
	waiting, _, err := d.delayed(ctx, ours)
	if err != nil {
		return err
	}
	var (
		group errgroup.Group
		woken atomic.Int64
	)
	group.SetLimit(wakesInFlight)
	for _, wl := range waiting {
		group.Go(func() error {
			if err := d.wakeOne(ctx, wl, ours); err != nil {
				return fmt.Errorf("waking Workload %s/%s: %w", wl.Namespace, wl.Name, err)
			}
			if done := int(woken.Add(1)); done%tellEvery == 0 || done == len(waiting) {
				tell(fmt.Sprintf("Woke %d of %d.", done, len(waiting)))
			}
			return nil
		})
	}
	return group.Wait()
}

func (d Desk) wakeOne(ctx context.Context, listed *kueue.Workload, ours checkSet) error {
	err := d.release(ctx, listed, ours)
	if apierrors.IsConflict(err) {
		err = retry.RetryOnConflict(patiently, func() error {
			var fresh kueue.Workload
			if err := d.Client.Get(ctx, client.ObjectKeyFromObject(listed), &fresh); err != nil {
				return err
			}
			return d.release(ctx, &fresh, ours)
		})
	}
	return client.IgnoreNotFound(err)
}

// release mends the spec first, so that Kueue finds nothing of ours there once the Workload is back in its queue.
func (d Desk) release(ctx context.Context, wl *kueue.Workload, ours checkSet) error {
	if err := d.ungate(ctx, wl); err != nil {
		return err
	}
	fromHere := func() client.Patch {
		return client.MergeFromWithOptions(wl.DeepCopy(), client.MergeFromWithOptimisticLock{})
	}
	ofSpec := fromHere()
	steered := unsteer(wl)
	if steered {
		if err := d.Client.Patch(ctx, wl, ofSpec); err != nil {
			return err
		}
	}
	ofStatus := fromHere()
	stranded := requeue(wl)
	parked := wake(wl, ours)
	if !stranded && !parked {
		return nil
	}
	return d.Client.Status().Patch(ctx, wl, ofStatus)
}

// requeue finishes an eviction that has stranded a Workload which Sluice held, and reports whether there was one.
func requeue(wl *kueue.Workload) bool {
	if facts := workload.FactsOf(wl); !facts.Stranded || facts.Decision == nil {
		return false
	}
	wl.Status.Admission = nil
	patch.Requeue(&wl.Status.Conditions, wl.Generation, time.Now())
	return true
}

// wake ends Sluice's delay and takes its Retry back, and reports whether there was either. Another check's delay runs on.
func wake(wl *kueue.Workload, ours checkSet) bool {
	facts, status := workload.FactsOf(wl), &wl.Status
	isOurs := func(entry kueue.AdmissionCheckState) bool {
		_, exists := ours[entry.Name]
		return ours[entry.Name] || !exists && facts.Decision != nil && facts.Decision.Names(entry.Name)
	}
	retries := func(by bool) bool {
		return slices.ContainsFunc(status.AdmissionChecks, func(entry kueue.AdmissionCheckState) bool {
			return entry.State == kueue.CheckStateRetry && isOurs(entry) == by
		})
	}
	if facts.Stage == workload.Running || facts.Stage == workload.Finished || !facts.OurDelay() && !retries(true) {
		return false
	}
	// Kueue works a delay out again from any Retry that is left.
	if (facts.OurDelay() || retries(false)) && status.RequeueState != nil {
		status.RequeueState.RequeueAt = nil
	}
	status.AdmissionChecks = slices.DeleteFunc(status.AdmissionChecks, isOurs)
	if facts.Stage == workload.Queued {
		patch.PutBackInQueue(&status.Conditions, &facts, wl.Generation, time.Now())
	}
	if before := facts.Decision; before != nil {
		woken := workload.Decision{Reason: workload.AwaitingQuota, At: time.Now(), Admission: before.Admission, Shape: before.Shape}
		meta.SetStatusCondition(&status.Conditions, woken.Condition())
	}
	return true
}
