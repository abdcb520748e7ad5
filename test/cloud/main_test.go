// Package cloud tests the cloud gate with the real binary, API server, Kueue, job controller and scheduler. The clouds
// and the autoscaler are stand-ins. Each scenario has a region of its own.
package cloud

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"sluice.dev/sluice/test/internal/testbed"
)

var (
	bed     *testbed.Bed
	history *testbed.History
	sluice  *testbed.Process
	// restarting is held by the scenario that restarts Sluice. The others carry on through it.
	restarting sync.Mutex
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
	if history, err = bed.Record(ctx); err != nil {
		return err
	}
	if sluice, err = bed.StartSluice(ctx, bed.SluiceBinary()); err != nil {
		return err
	}
	return bed.StartPods(ctx)
}
