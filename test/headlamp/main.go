// Command headlamp runs a test bed behind a stand-in for Headlamp's server, for the browser tests in headlamp/test.
// It prints the server's URL, and stops when its standard input is closed.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/signal"
	"syscall"

	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	if len(args) != 1 {
		return errors.New("give the folder that holds Headlamp's frontend")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()

	bed, err := testbed.Start(ctx, testbed.Options{})
	defer func() { bed.Stop(err != nil) }()
	if err != nil {
		return err
	}
	prometheus, err := bed.StartPrometheus(ctx)
	if err != nil {
		return err
	}
	if err := bed.InstallChart(ctx); err != nil {
		return err
	}
	sluice, err := bed.StartReplica(ctx, testbed.Namespace, "--leader-elect=false", "--metrics-bind-address=0")
	if err != nil {
		return err
	}
	cloud := fakecloud.NewAzure("eastus2")
	defer cloud.Close()
	cloud.Edit(func(state *fakecloud.State) { state.Limits[fakecloud.H100Family] = 960 })
	handler, err := newHandler(args[0], bed, prometheus, sluice, cloud)
	if err != nil {
		return err
	}
	fmt.Println(httptest.NewServer(handler).URL)
	<-ctx.Done()
	return nil
}
