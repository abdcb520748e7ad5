// Package chaos runs two replicas of Sluice on a test bed of their own, and breaks everything around them.
//
// For a longer run, or to repeat a schedule of faults:
//
//	make test-tools build && go test ./test/chaos -v -timeout 0 -chaos.duration 30m -chaos.seed 7
package chaos

import (
	"context"
	"flag"
	"fmt"
	"testing"
	"time"

	"sluice.dev/sluice/test/internal/testbed"
)

// patience bounds waits that are not themselves under test.
const patience = 2 * time.Minute

var (
	duration = flag.Duration("chaos.duration", 0, "keep causing faults for this long; each is caused at least once")
	seed     = flag.Uint64("chaos.seed", 1, "picks the order and length of the faults and the Jobs")

	bed        *testbed.Bed
	prometheus *testbed.Prometheus
	seatMeter  = &meter{}
	replicas   [2]*replica
)

func TestMain(m *testing.M) {
	testbed.RunSuite(m, start, func() error { kubelets.Wait(); return nil })
}

func start(ctx context.Context, started *testbed.Bed) (err error) {
	bed = started
	if prometheus, err = bed.StartPrometheus(ctx, seatMeter.serve(ctx)); err != nil {
		return err
	}
	for i := range replicas {
		if replicas[i], err = startReplica(ctx); err != nil {
			return err
		}
	}
	return nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func pause(ctx context.Context, period time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(period):
	}
}

// apply outlasts a restart of the API server or of Kueue's webhooks.
func apply(ctx context.Context, manifests string) error {
	return testbed.Await(ctx, patience, func(ctx context.Context) error { return bed.Apply(ctx, manifests) })
}

func secretManifest(name, token string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}, stringData: {token: %s}}\n", name, testbed.Namespace, token)
}

// providerManifest takes its token from the Secret of the same name.
func providerManifest(name, url string, timeout time.Duration) string {
	return fmt.Sprintf(`{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: %[1]s},
  spec: {timeout: %[3]s, prometheus: {url: %[2]q, auth: {bearerToken: {name: %[1]s, key: token}}}}}`+"\n", name, url, timeout)
}

func policyManifest(name, spec string) string {
	return fmt.Sprintf("{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: %s}, spec: {%s}}\n", name, spec)
}
