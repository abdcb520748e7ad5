// Package cloud tests the cloud gate with the real binary, API server, Kueue, job controller and scheduler. The clouds
// and the autoscaler are stand-ins. Each scenario has a region of its own.
package cloud

import (
	"context"
	"sync"
	"testing"

	"sluice.dev/sluice/test/internal/testbed"
)

var (
	bed        *testbed.Bed
	history    *testbed.History
	sluice     *testbed.Process
	metricsURL string
	// restarting is held by the scenario that restarts Sluice. The others carry on through it.
	restarting sync.Mutex
)

func TestMain(m *testing.M) {
	testbed.RunSuite(m, start, func() error { return sluice.HadEveryPermission() })
}

func start(ctx context.Context, started *testbed.Bed) (err error) {
	bed = started
	if history, err = bed.Record(ctx); err != nil {
		return err
	}
	address := testbed.FreeAddress()
	metricsURL = "http://" + address + "/metrics"
	if sluice, err = bed.StartSluice(ctx, bed.SluiceBinary(), "--metrics-bind-address="+address, "--metrics-secure=false"); err != nil {
		return err
	}
	return bed.StartPods(ctx)
}
