package chart

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
)

const tenantValues = `
policies:
  tenants:
    gates: [{name: tenant, tenantQuota: {limits: {nvidia.com/gpu: 4}}}]
`

const withRampUp = tenantValues + "    rampUp: {workloads: 5, per: 1m}\n"

// olderChart is the chart as if rampUp had had another name.
func olderChart(t *testing.T) string {
	chart := t.TempDir()
	must(t, os.CopyFS(chart, os.DirFS(bed.Chart())))
	path := filepath.Join(chart, "crds", "sluice.dev_gatepolicies.yaml")
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.ReplaceAll(content, []byte(" rampUp:\n"), []byte(" older:\n")), 0o600))
	return chart
}

// duringHook runs Helm, and meanwhile the Job that it makes.
func duringHook(t *testing.T, component string, runHelm func() error) {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- runHelm() }()
	var job batchv1.Job
	eventually(t, func(ctx context.Context) error {
		if len(done) > 0 {
			t.Fatal("Helm made no Job:", <-done)
		}
		name, err := bed.Kubectl(ctx, "", "get", "jobs", "-n", namespace, "-l", "app.kubernetes.io/component="+component,
			"-o", "jsonpath={.items[0].metadata.name}")
		return errors.Join(err, get(ctx, name, &job))
	})
	pod := job.Spec.Template.Spec
	must(t, admitPod(t.Context(), pod))
	kubeconfig, err := bed.KubeconfigFor(t.Context(), namespace, pod.ServiceAccountName)
	must(t, err)
	// Like the Job, it may try again: new rights take a moment to reach the authorizer.
	eventually(t, func(ctx context.Context) error {
		output, err := exec.CommandContext(ctx, bed.SluiceBinary(), append(pod.Containers[0].Args, "--kubeconfig="+kubeconfig)...).CombinedOutput()
		return unless(err == nil, "%v: %s", err, output)
	})
	if !mayDo(t, pod.ServiceAccountName, "patch customresourcedefinitions/workloads.kueue.x-k8s.io", "no") {
		t.Error("the Job may change other CRDs")
	}
	must(t, bed.Finish(t.Context(), namespace, job.Name))
	must(t, <-done)
	left := kubectl(t, "get", "jobs,serviceaccounts,clusterroles,clusterrolebindings", "-o", "name")
	if strings.Contains(left, pod.ServiceAccountName) {
		t.Error("the Job or its rights outlive the hook")
	}
}

func wantRampUp(t *testing.T) {
	t.Helper()
	if have := kubectl(t, "get", "gatepolicy", "tenants", "-o", "jsonpath={.spec.rampUp.workloads}"); have != "5" {
		t.Errorf("rampUp.workloads is %q, want 5", have)
	}
}

func TestAnUpgradeBringsNewCRDsAndCanUseThemAtOnce(t *testing.T) {
	install(t, olderChart(t), tenantValues)
	_, err := bed.Kubectl(t.Context(), "", "patch", "gatepolicy", "tenants", "--type=merge", "--patch", `{"spec": {"rampUp": {"workloads": 5, "per": "1m"}}}`)
	must(t, err)
	if have := kubectl(t, "get", "gatepolicy", "tenants", "-o", "jsonpath={.spec.rampUp}"); have != "" {
		t.Fatal("the older CRD already stores rampUp:", have)
	}
	duringHook(t, "crds", func() error {
		_, err := helm(t.Context(), "upgrade", bed.Chart(), withRampUp)
		return err
	})
	wantRampUp(t)

	_, err = bed.Helm(t.Context(), "", "uninstall", "sluice", "--namespace", namespace, "--wait", "--timeout=90s")
	must(t, err)
	_, err = helm(t.Context(), "install", bed.Chart(), withRampUp)
	must(t, err)
	wantRampUp(t)
}
