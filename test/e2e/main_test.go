// Package e2e tests the real binary against a real API server, Kueue and Prometheus, with batch Jobs.
//
// All tests share one cluster and one Sluice. Those that restart Sluice, or that time it, do not run in parallel.
package e2e

import (
	"context"
	"fmt"
	"os"
	"strings"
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
	ctx, cancel := context.WithCancel(context.Background())
	status := 1
	if err := start(ctx); err != nil {
		fmt.Println(err)
	} else if status = m.Run(); strings.Contains(sluice.Output(), "forbidden") {
		fmt.Println("FAIL: Sluice lacks a permission; see", sluice.Log)
		status = 1
	}
	cancel()
	if bed.Stop(status != 0); status != 0 {
		fmt.Println("The logs are in", bed.Dir)
	}
	os.Exit(status)
}

func start(ctx context.Context) (err error) {
	if bed, err = testbed.Start(ctx, testbed.Options{}); err != nil {
		return err
	}
	if err = installChart(ctx); err != nil {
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

// installChart leaves Sluice with only the rights that the chart gives it, so that a missing one fails a test.
func installChart(ctx context.Context) error {
	if err := bed.RemoveSluice(ctx); err != nil {
		return err
	}
	_, err := bed.Helm(ctx, "", "install", "sluice", bed.Chart(), "--namespace", testbed.Namespace,
		"--set", "image.repository=registry.example.com/sluice,metrics.secure=false,verbose=true")
	return err
}
