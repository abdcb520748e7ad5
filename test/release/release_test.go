//go:build release

// Package release installs from what `make release` makes. That needs Node.js, so `make test-release` runs it apart.
package release

import (
	"context"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/test/internal/testbed"
)

const (
	version = "9.8.7"
	image   = "registry.example.com/sluice"
	archive = "sluice_" + version + "_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"
	policy  = "{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: cap}, spec: {gates: [{name: g, tenantQuota: {limits: {nvidia.com/gpu: 1}}}]}}\n---\n"
)

var bed *testbed.Bed

func TestMain(m *testing.M) {
	testbed.RunSuite(m, func(ctx context.Context, started *testbed.Bed) error {
		bed = started
		return bed.RemoveSluice(ctx)
	}, nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, output)
	}
	return string(output)
}

func TestAReleaseInstallsAwayFromTheCheckout(t *testing.T) {
	dist := t.TempDir()
	run(t, bed.Root, "make", "release", "VERSION=v"+version, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "IMAGE="+image, "DIST="+dist)
	checked := run(t, dist, "shasum", "-a", "256", "-c", "checksums.txt")
	for _, name := range []string{archive, "sluice.yaml", "sluice-" + version + ".tgz", "install.yaml", "sluice-headlamp.tar.gz"} {
		if !strings.Contains(checked, name+": OK") {
			t.Errorf("%s has no checksum:\n%s", name, checked)
		}
	}
	binary := unpackAsKrewDoes(t, dist)
	if have := run(t, dist, binary, "version"); !strings.HasPrefix(have, "sluice v"+version+" ") {
		t.Error("the version is", have)
	}
	if runtime.GOOS == "linux" {
		program, err := elf.Open(binary)
		must(t, err)
		if program.Section(".symtab") != nil || !strings.Contains(checked, "sluice-image.tar: OK") {
			t.Error("the binary is not stripped, or there is no image")
		}
		must(t, program.Close())
	}

	t.Run("the chart", func(t *testing.T) {
		_, err := bed.Helm(t.Context(), "", "install", "sluice", filepath.Join(dist, "sluice-"+version+".tgz"), "--namespace", testbed.Namespace)
		must(t, err)
		wantItToGate(t, binary, "chart")
		_, err = bed.Helm(t.Context(), "", "uninstall", "sluice", "--namespace", testbed.Namespace)
		must(t, err)
		must(t, bed.RemoveSluice(t.Context()))
	})
	t.Run("install.yaml", func(t *testing.T) {
		if output, err := bed.Kubectl(t.Context(), "", "apply", "-f", filepath.Join(dist, "install.yaml")); err != nil {
			t.Fatal(err, output)
		}
		wantItToGate(t, binary, "plain")
	})
}

func unpackAsKrewDoes(t *testing.T, dist string) (binary string) {
	var plugin struct {
		Spec struct {
			Platforms []struct{ URI, SHA256, Bin string }
		}
	}
	manifest, err := os.ReadFile(filepath.Join(dist, "sluice.yaml"))
	must(t, err)
	must(t, yaml.Unmarshal(manifest, &plugin))
	platform, dir := plugin.Spec.Platforms[0], t.TempDir()
	content, err := os.ReadFile(filepath.Join(dist, filepath.Base(platform.URI)))
	must(t, err)
	if sum := fmt.Sprintf("%x", sha256.Sum256(content)); sum != platform.SHA256 {
		t.Errorf("the manifest has the checksum %s, and the package %s", platform.SHA256, sum)
	}
	run(t, dir, "tar", "-xzf", filepath.Join(dist, archive))
	return filepath.Join(dir, platform.Bin)
}

// wantItToGate runs the released binary with the rights that were installed, and gives it two jobs and room for one.
func wantItToGate(t *testing.T, binary, queue string) {
	ctx := t.Context()
	if have, err := bed.Kubectl(ctx, "", "get", "deployment/sluice", "-n", testbed.Namespace, "-o", "jsonpath={..image}"); have != image+":"+version {
		t.Error("the image is", have, err)
	}
	must(t, testbed.Await(ctx, time.Minute, func(ctx context.Context) error { return bed.Apply(ctx, policy+testbed.CheckManifest("cap")) }))
	sluice, err := bed.StartSluice(ctx, binary)
	must(t, err)
	defer sluice.Stop()
	must(t, bed.CreateQueue(ctx, testbed.Queue{Name: queue, Namespaces: []string{queue}, GPUs: 8, Checks: []string{"cap"}}))
	must(t, bed.Client.Create(ctx, testbed.NewJob(queue, "large", queue, 2)))
	must(t, bed.Client.Create(ctx, testbed.NewJob(queue, "small", queue, 1)))
	must(t, testbed.Await(ctx, 90*time.Second, func(ctx context.Context) error {
		if started, err := bed.Started(ctx, queue); !slices.Equal(started, []string{"small"}) {
			return fmt.Errorf("%v started (%w)", started, err)
		}
		return nil
	}))
}
