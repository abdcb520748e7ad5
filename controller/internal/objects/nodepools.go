package objects

import (
	"context"
	"encoding/json"
	"reflect"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"sluice.dev/sluice/internal/fleet"
)

// +kubebuilder:rbac:groups=karpenter.sh,resources=nodepools,verbs=list

// nodePoolInterval is how often they are listed. They are few, and their CRD may come and go, which a watch takes badly.
const nodePoolInterval = 5 * time.Second

// listNodePools keeps the last list if it fails. It takes a cluster in which they may not be read to have none.
func (w *FleetWatch) listNodePools(ctx context.Context, core toolscache.Getter) {
	var list struct{ Items []json.RawMessage }
	body, err := core.Get().AbsPath("/apis/karpenter.sh/v1/nodepools").SetHeader("Accept", "application/json").Timeout(nodePoolInterval).DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &list)
	}
	if err != nil && !apierrors.IsNotFound(err) && ctx.Err() == nil {
		if log.FromContext(ctx).Error(err, "Could not list Karpenter's NodePools"); !apierrors.IsForbidden(err) {
			return
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if pools := fleet.NodePoolsOf(decodeNodePools(ctx, list.Items)); !w.nodePoolsListed.Swap(true) || !reflect.DeepEqual(pools, w.nodePools) {
		w.nodePools, w.fleet = pools, nil
		w.changed()
	}
}

// decodeNodePools leaves out whole one that is malformed. Without its limit, it would seem to have more room than it has.
func decodeNodePools(ctx context.Context, items []json.RawMessage) (pools []fleet.NodePool) {
	for _, item := range items {
		var pool fleet.NodePool
		if err := json.Unmarshal(item, &pool); err != nil {
			log.FromContext(ctx).Error(err, "A NodePool is malformed, and is left out", "name", pool.Name)
			continue
		}
		pools = append(pools, pool)
	}
	return pools
}
