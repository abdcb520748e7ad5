package testbed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
)

// Chart is the folder of Sluice's Helm chart.
func (b *Bed) Chart() string { return filepath.Join(b.Root, "charts", "sluice") }

// Helm runs helm as the administrator. It returns the standard output, and an error holds the rest.
func (b *Bed) Helm(ctx context.Context, stdin string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, filepath.Join(b.Root, ".cache", "bin", "helm"), args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = []string{"HOME=" + b.Dir, "KUBECONFIG=" + b.Kubeconfig}, strings.NewReader(stdin), &complaints
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("helm %s: %w\n%s", strings.Join(args, " "), err, &complaints)
	}
	return string(output), err
}

// RemoveSluice deletes the CRDs and RBAC that Start installed, so that the chart meets a cluster with only Kueue.
func (b *Bed) RemoveSluice(ctx context.Context) error {
	objects, err := decodeFiles(filepath.Join(b.Root, "config", "crd", "*.yaml"))
	rights, rightsErr := decodeFiles(filepath.Join(b.Root, "config", "rbac", "*.yaml"))
	if err := errors.Join(err, rightsErr); err != nil {
		return err
	}
	for _, definition := range objects {
		if err := b.awaitStorage(ctx, definition); err != nil {
			return err
		}
	}
	for _, object := range slices.Concat(objects, rights) {
		// No controller runs here that would finish deleting a namespace.
		if object.GetKind() == "Namespace" {
			continue
		}
		if err := errors.Join(client.IgnoreNotFound(b.Client.Delete(ctx, object)), Await(ctx, time.Minute, func(ctx context.Context) error {
			if err := b.Client.Get(ctx, client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
				return errors.Join(fmt.Errorf("%s still exists", object.GetName()), err)
			}
			return nil
		})); err != nil {
			return err
		}
	}
	return nil
}

// awaitStorage reads a kind, if it exists. The API server starts a kind's storage on first use, and can fail for good to
// delete a CRD whose storage is still starting.
func (b *Bed) awaitStorage(ctx context.Context, definition *unstructured.Unstructured) error {
	listKind, _, _ := unstructured.NestedString(definition.Object, "spec", "names", "listKind")
	return Await(ctx, time.Minute, func(ctx context.Context) error {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(listKind))
		err := b.Client.List(ctx, &list)
		if meta.IsNoMatchError(err) {
			return nil
		}
		return client.IgnoreNotFound(err)
	})
}

// StartReplica does a kubelet's job for the chart's Deployment: it runs the binary with the container's arguments, under
// the pod's ServiceAccount, until the readiness probe passes. Addresses move to loopback, and the given flags come last.
func (b *Bed) StartReplica(ctx context.Context, namespace string, flags ...string) (*Process, error) {
	var deployment appsv1.Deployment
	if err := b.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "sluice"}, &deployment); err != nil {
		return nil, err
	}
	pod := deployment.Spec.Template.Spec
	kubeconfig, err := b.KubeconfigFor(ctx, namespace, pod.ServiceAccountName)
	if err != nil {
		return nil, err
	}
	container, probes := pod.Containers[0], FreeAddress()
	ready := func(ctx context.Context) error {
		return errors.Join(Answers("http://"+probes+container.ReadinessProbe.HTTPGet.Path, "")(ctx), Answers("http://"+probes+container.LivenessProbe.HTTPGet.Path, "")(ctx))
	}
	local := []string{"--kubeconfig=" + kubeconfig, "--health-probe-bind-address=" + probes, "--metrics-bind-address=0"}
	return b.Run(ctx, b.SluiceBinary(), ready, slices.Concat(container.Args, local, flags)...)
}

// InstallChart leaves Sluice with only the rights that the chart gives it, so that a missing one fails a test.
// It has no deletion guard, as Sluice must also cope without.
func (b *Bed) InstallChart(ctx context.Context) error {
	if err := b.RemoveSluice(ctx); err != nil {
		return err
	}
	_, err := b.Helm(ctx, "", "install", "sluice", b.Chart(), "--namespace", Namespace,
		"--set", "image.repository=registry.example.com/sluice,metrics.secure=false,verbose=true,deletionGuard.enabled=false")
	return err
}
