package loop

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/engine"
)

// listAgainAfter is for a Workload that comes and goes during a gap in the watch, and so is never seen.
const listAgainAfter = 5 * time.Second

// takeOver returns once the cache shows all that the last leader wrote. A ledger built on less would grant twice.
// Each Workload is waited for, and not only the newest, as a cache that is filled anew gets them in any order.
func (l *Loop) takeOver(ctx context.Context) error {
	if err := l.Store.Watch(ctx, l.inbox.put); err != nil {
		return err
	}
	// The watch comes first, so that no record is deleted unseen once it has been read.
	l.loadBook(ctx)
	listed := make(chan objects.Versions, 1)
	list := func() { listed <- l.Store.WorkloadVersions(ctx) }
	go list()
	seen := map[types.UID]objects.Change{}
	look := func() {
		for _, change := range l.takeChanges() {
			seen[change.Object.GetUID()] = change
		}
	}
	// While the answer comes, one pass begins the readings and evaluates the expressions. What it plans is never written.
	look()
	if err := l.pass(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	var (
		awaited   objects.Versions
		listAgain <-chan time.Time
	)
	for awaited == nil || len(awaited) > 0 {
		select {
		case <-ctx.Done():
			return nil
		case awaited = <-listed:
			listAgain = time.After(listAgainAfter)
		case <-listAgain:
			go list()
		case <-l.inbox.signal:
		}
		look()
		maps.DeleteFunc(awaited, func(uid types.UID, version string) bool {
			last, known := seen[uid]
			return known && (last.Deleted || !engine.Newer(version, last.Object.GetResourceVersion()))
		})
	}
	return nil
}
