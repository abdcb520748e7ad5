package testbed

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const workerObjects = `
{apiVersion: v1, kind: Secret, metadata: {name: %[1]s, namespace: kueue-system}, data: {kubeconfig: %[2]s}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: MultiKueueCluster
metadata: {name: %[1]s}
spec: {clusterSource: {kubeConfig: {locationType: Secret, location: %[1]s}}}
`

// StartWorker starts another cluster, and makes it a MultiKueueCluster of this one. It stops with this one.
func (b *Bed) StartWorker(ctx context.Context, name string) (*Bed, error) {
	worker, err := Start(ctx, Options{within: b.Dir})
	b.mu.Lock()
	b.cleanups = append(b.cleanups, func() { worker.Stop(true) })
	b.mu.Unlock()
	if err != nil {
		return nil, err
	}
	// Kueue takes no kubeconfig that names a file.
	kubeconfig, err := worker.Kubectl(ctx, "", "config", "view", "--flatten")
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, kubeconfig)
	}
	return worker, b.Apply(ctx, fmt.Sprintf(workerObjects, name, base64.StdEncoding.EncodeToString([]byte(kubeconfig))))
}

// MultiKueueCheckManifest is an AdmissionCheck that dispatches to the given workers.
func MultiKueueCheckManifest(name string, workers ...string) string {
	return fmt.Sprintf(`
{apiVersion: kueue.x-k8s.io/v1beta2, kind: MultiKueueConfig, metadata: {name: %[1]s}, spec: {clusters: [%[2]s]}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata: {name: %[1]s}
spec:
  controllerName: kueue.x-k8s.io/multikueue
  parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: %[1]s}
`, name, strings.Join(workers, ", "))
}

// MultiKueueWaitsForChecks reports whether the bed's Kueue dispatches only what other checks have passed.
func (b *Bed) MultiKueueWaitsForChecks() (bool, error) {
	source, err := os.ReadFile(filepath.Join(b.release.source, "pkg", "controller", "admissionchecks", "multikueue", "workload.go"))
	return strings.Contains(string(source), "allNonMKAdmissionChecksReady"), err
}

// RestartKueueWith adds a line to Kueue's configuration, until undo restarts it as it was.
func (b *Bed) RestartKueueWith(ctx context.Context, line string) (undo func(context.Context) error, err error) {
	before, err := os.ReadFile(b.path("kueue.yaml"))
	if err != nil {
		return nil, err
	}
	undo = func(ctx context.Context) error { return b.restartKueue(ctx, string(before)) }
	return undo, b.restartKueue(ctx, string(before)+line+"\n")
}

func (b *Bed) restartKueue(ctx context.Context, configuration string) error {
	b.Kueue.Stop()
	return errors.Join(b.write("kueue.yaml", configuration), b.Kueue.Start(ctx))
}
