// Package multikueue tests the real binary on a MultiKueue manager and two workers, each with its own API server and Kueue.
//
// All tests share those clusters. The ones that restart a program do not run in parallel.
package multikueue

import (
	"context"
	"errors"
	"testing"

	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/test/internal/testbed"
)

type cluster struct {
	*testbed.Bed
	name    string
	history *testbed.History
	sluice  *testbed.Process
}

var (
	manager, east, west = &cluster{name: "manager"}, &cluster{name: "east"}, &cluster{name: "west"}
	prometheus          *testbed.Prometheus
	// managerWaits is false of a Kueue that dispatches whatever other checks say.
	managerWaits bool
)

func TestMain(m *testing.M) {
	testbed.RunSuite(m, start, func() error {
		return errors.Join(manager.sluice.HadEveryPermission(), east.sluice.HadEveryPermission(), west.sluice.HadEveryPermission())
	})
}

func start(ctx context.Context, bed *testbed.Bed) (err error) {
	if managerWaits, err = bed.MultiKueueWaitsForChecks(); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return manager.begin(ctx, bed) })
	group.Go(func() (err error) {
		prometheus, err = bed.StartPrometheus(ctx)
		return err
	})
	for _, worker := range []*cluster{east, west} {
		group.Go(func() error {
			started, err := bed.StartWorker(ctx, worker.name)
			if err != nil {
				return err
			}
			return worker.begin(ctx, started)
		})
	}
	return group.Wait()
}

func (c *cluster) begin(ctx context.Context, bed *testbed.Bed) (err error) {
	c.Bed = bed
	if c.history, err = bed.Record(ctx); err != nil {
		return err
	}
	c.sluice, err = bed.StartSluice(ctx, bed.SluiceBinary())
	return err
}
