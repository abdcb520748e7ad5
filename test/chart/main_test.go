// Package chart tests the Helm chart, the dashboard, the alerts and the image, with real Helm and Prometheus.
//
// No pod can run on the test bed, so the tests do a kubelet's job: they run the binary as the pod's spec says.
package chart

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/test/internal/testbed"
)

const (
	// namespace is not the default, which the other suites use.
	namespace = "gates"
	patience  = 90 * time.Second
	withImage = "--set=image.repository=registry.example.com/sluice"
)

// The Prometheus Operator does not run here, so its kinds only store what they are given.
const operatorKind = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`

var bed *testbed.Bed

func TestMain(m *testing.M) {
	testbed.RunSuite(m, start, nil)
}

func start(ctx context.Context, started *testbed.Bed) (err error) {
	bed = started
	manifests := `{apiVersion: v1, kind: Namespace, metadata: {name: ` + namespace + `, labels: {pod-security.kubernetes.io/enforce: restricted}}}` + "\n"
	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		manifests += fmt.Sprintf(operatorKind, kind, strings.ToLower(kind))
	}
	return bed.Apply(ctx, manifests)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, check func(context.Context) error) {
	t.Helper()
	must(t, testbed.Await(t.Context(), patience, check))
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("want an error with %q, have %v", words, err)
	}
}

// helm runs install, upgrade or template for the release, with the given values file.
func helm(ctx context.Context, verb, chart, values string, flags ...string) (string, error) {
	return bed.Helm(ctx, values, slices.Concat([]string{verb, "sluice", chart, "--namespace", namespace, withImage, "--values=-", "--timeout=60s"}, flags)...)
}

// install starts from a cluster with only Kueue, and returns what Helm printed.
func install(t *testing.T, chart, values string) string {
	t.Helper()
	must(t, bed.RemoveSluice(t.Context()))
	t.Cleanup(func() { uninstall(t) })
	output, err := helm(t.Context(), "install", chart, values)
	must(t, err)
	return output
}

// uninstall tries again while the deletion guard has not seen that the queues are free.
func uninstall(t *testing.T) {
	t.Helper()
	must(t, testbed.Await(context.Background(), time.Minute, func(ctx context.Context) error {
		_, err := bed.Helm(ctx, "", "uninstall", "sluice", "--namespace", namespace, "--ignore-not-found", "--no-hooks")
		return err
	}))
}

// render returns the chart's objects by "Kind/name".
func render(t *testing.T, values string) map[string]*unstructured.Unstructured {
	t.Helper()
	output, err := helm(t.Context(), "template", bed.Chart(), values)
	must(t, err)
	objects := map[string]*unstructured.Unstructured{}
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(output)); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return objects
		} else if must(t, err); len(object.Object) > 0 {
			objects[object.GetKind()+"/"+object.GetName()] = object
		}
	}
}

func as[T any](t *testing.T, object *unstructured.Unstructured) (typed T) {
	t.Helper()
	if object == nil {
		t.Fatalf("no %T was rendered", typed)
	}
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))
	return typed
}

func get(ctx context.Context, name string, object client.Object) error {
	return bed.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object)
}

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	output, err := bed.Kubectl(t.Context(), "", append(args, "--namespace", namespace)...)
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", args, err, output)
	}
	return output
}

func startReplica(t *testing.T, flags ...string) *testbed.Process {
	t.Helper()
	replica, err := bed.StartReplica(t.Context(), namespace, flags...)
	must(t, err)
	t.Cleanup(func() {
		if replica.Stop(); strings.Contains(replica.Output(), "forbidden") {
			t.Error("Sluice lacks a permission; see", replica.Log)
		}
	})
	return replica
}

// createQueue makes a queue and a namespace of the given name.
func createQueue(t *testing.T, name string, checks ...string) {
	t.Helper()
	must(t, bed.CreateQueue(t.Context(), testbed.Queue{Name: name, Namespaces: []string{name}, GPUs: 8, Checks: checks}))
	// Kueue keeps a check for as long as a queue lists it.
	t.Cleanup(func() {
		_, err := bed.Kubectl(context.Background(), "", withoutChecks(name)...)
		must(t, err)
	})
}

func withoutChecks(queue string) []string {
	const patch = `{"metadata": {"annotations": {"sluice.dev/bypass": null}}, "spec": {"admissionChecksStrategy": null}}`
	return []string{"patch", "clusterqueue", queue, "--type=merge", "--patch", patch}
}

func submit(t *testing.T, queue, job string) {
	t.Helper()
	must(t, bed.Client.Create(t.Context(), testbed.NewJob(queue, job, queue, 1)))
}

func awaitStart(t *testing.T, queue, job string) {
	t.Helper()
	eventually(t, func(ctx context.Context) error {
		started, err := bed.Started(ctx, queue)
		return errors.Join(err, unless(slices.Contains(started, job), "%s/%s has not started", queue, job))
	})
}

func awaitHold(t *testing.T, queue, words string) {
	t.Helper()
	eventually(t, func(ctx context.Context) error {
		said, err := bed.Kubectl(ctx, "", "get", "workloads", "-n", queue, "-o", `jsonpath={.items[*].status.admissionChecks[?(@.state=="Pending")].message}`)
		return errors.Join(err, unless(strings.Contains(said, words), "want a Workload held with %q, have %q", words, said))
	})
}
