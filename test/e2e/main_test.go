// Package e2e tests the real binary against a real API server, Kueue and Prometheus, with batch Jobs.
//
// All tests share one cluster and one Sluice. Those that restart Sluice, or that time it, do not run in parallel.
package e2e

import (
	"context"
	"testing"

	"sluice.dev/sluice/test/internal/testbed"
)

var (
	bed        *testbed.Bed
	prometheus *testbed.Prometheus
	sluice     *testbed.Process
	history    *testbed.History
	metricsURL string
)

func TestMain(m *testing.M) {
	testbed.RunSuite(m, start, func() error { return sluice.HadEveryPermission() })
}

func start(ctx context.Context, started *testbed.Bed) (err error) {
	bed = started
	if err = bed.InstallChart(ctx); err != nil {
		return err
	}
	if err = bed.InstallPreemptionGate(ctx); err != nil {
		return err
	}
	if prometheus, err = bed.StartPrometheus(ctx); err != nil {
		return err
	}
	if history, err = bed.Record(ctx); err != nil {
		return err
	}
	address := testbed.FreeAddress()
	metricsURL = "http://" + address + "/metrics"
	// Without an election, a test that kills Sluice need not wait for its Lease to run out.
	sluice, err = bed.StartReplica(ctx, testbed.Namespace, "--metrics-bind-address="+address, "--leader-elect=false")
	return err
}
