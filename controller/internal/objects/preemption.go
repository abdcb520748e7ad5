package objects

import (
	"context"
	"errors"

	toolscache "k8s.io/client-go/tools/cache"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/preemptiongate"
	"sluice.dev/sluice/internal/workload"
)

// MultiKueueLocalQueues returns namespace/name of each, in order.
func (s *Store) MultiKueueLocalQueues(ctx context.Context) ([]string, error) {
	var (
		locals kueue.LocalQueueList
		queues kueue.ClusterQueueList
		checks kueue.AdmissionCheckList
	)
	err := errors.Join(s.cache.List(ctx, &locals), s.cache.List(ctx, &queues), s.cache.List(ctx, &checks))
	return preemptiongate.MultiKueueLocalQueues(locals.Items, queues.Items, checks.Items), err
}

// WithPreemptionGate returns the unfinished Workloads that have Sluice's.
func (s *Store) WithPreemptionGate() (gated []*workload.Digest) {
	for _, object := range s.informers[Workloads][0].(toolscache.SharedInformer).GetStore().List() {
		wl := object.(*workload.Digest)
		if wl.PreemptionGateIndex >= 0 && wl.Stage != workload.Finished {
			gated = append(gated, wl)
		}
	}
	return gated
}
