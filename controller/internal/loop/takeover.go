package loop

import (
	"context"
	"time"

	"sluice.dev/sluice/internal/decide"
)

// takeOver returns once the cache shows all that the last leader wrote. A ledger built on less would grant twice.
func (l *Loop) takeOver(ctx context.Context) error {
	listed := make(chan string, 1)
	go func() { listed <- l.Store.NewestWorkloadVersion(ctx) }()
	if err := l.Store.Watch(ctx, l.inbox.put); err != nil {
		return err
	}
	// While that list comes, one pass begins the readings and evaluates the expressions. What it plans is never written.
	l.takeChanges()
	if err := l.pass(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	for newest := <-listed; !l.awaitVersion(ctx, newest) && ctx.Err() == nil; {
		newest = l.Store.NewestWorkloadVersion(ctx)
	}
	return nil
}

// awaitVersion gives up after a while: a version is never seen if its Workload is deleted during a gap in the watch.
func (l *Loop) awaitVersion(ctx context.Context, version string) bool {
	giveUp := time.After(5 * time.Second)
	for l.takeChanges(); decide.Newer(version, l.newest); l.takeChanges() {
		select {
		case <-ctx.Done():
			return false
		case <-giveUp:
			return false
		case <-l.inbox.signal:
		}
	}
	return true
}
