// Package neighbours tests the real binary beside the parts of Kueue that batch Jobs do not reach: other kinds of job, topology,
// ProvisioningRequests and DRA. Kueue's side of each is real. No operator, autoscaler or device driver runs.
package neighbours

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
)

func TestMain(m *testing.M) {
	options := testbed.Options{
		Frameworks:   []string{"jobset.x-k8s.io/jobset", "kubeflow.org/pytorchjob", "kubeflow.org/mpijob", "ray.io/rayjob"},
		Provisioning: true,
		// Later versions of Kueue have DRA on, under another name.
		FeatureGates:       map[string]bool{"DynamicResourceAllocation": true},
		KueueConfiguration: "resources: {deviceClassMappings: [{name: " + string(testbed.GPU) + ", deviceClassNames: [" + deviceClass + "]}]}",
	}
	options.RunSuite(m, start, func() error { return sluice.HadEveryPermission() })
}

func start(ctx context.Context, started *testbed.Bed) (err error) {
	bed = started
	if prometheus, err = bed.StartPrometheus(ctx); err != nil {
		return err
	}
	if history, err = bed.Record(ctx); err != nil {
		return err
	}
	sluice, err = bed.StartSluice(ctx, bed.SluiceBinary())
	return err
}
