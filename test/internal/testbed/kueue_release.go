package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// sourceVariable names a checkout of Kueue that has been built, to run in place of the one in test/tools.
const sourceVariable = "KUEUE_SOURCE"

type kueueRelease struct {
	source, binary string
	// features is the file that declares its feature gates.
	features string
}

func (b *Bed) findKueue(ctx context.Context) (release kueueRelease, err error) {
	if source := os.Getenv(sourceVariable); source != "" {
		release.source, err = filepath.Abs(source)
		release.binary = filepath.Join(release.source, "bin", "manager")
	} else {
		release.source, err = b.toolsModule(ctx, "sigs.k8s.io/kueue")
		release.binary = "kueue"
	}
	if err != nil {
		return release, err
	}
	features, err := os.ReadFile(filepath.Join(release.source, "pkg", "features", "kube_features.go"))
	if err != nil {
		return release, fmt.Errorf("%s is no checkout of Kueue: %w", release.source, err)
	}
	release.features = string(features)
	return release, nil
}

// KueueKnows reports whether the bed's Kueue has a feature gate.
func (b *Bed) KueueKnows(gate string) bool {
	return strings.Contains(b.release.features, strconv.Quote(gate))
}

// toolsModule is the folder of a module that test/tools depends on.
func (b *Bed) toolsModule(ctx context.Context, module string) (string, error) {
	dir, err := exec.CommandContext(ctx, "go", "-C", filepath.Join(b.Root, "test", "tools"), "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("finding the module %s: %w", module, err)
	}
	return strings.TrimSpace(string(dir)), nil
}

const provisioning = "provisioning"

// neighbourCRDs are in modules that Kueue depends on. None of their controllers runs.
var neighbourCRDs = map[string]struct{ module, file string }{
	"jobset.x-k8s.io/jobset":  {"sigs.k8s.io/jobset", "config/components/crd/bases/*_jobsets.yaml"},
	"kubeflow.org/pytorchjob": {"github.com/kubeflow/training-operator", "manifests/base/crds/*_pytorchjobs.yaml"},
	"kubeflow.org/mpijob":     {"github.com/kubeflow/mpi-operator", "manifests/base/*_mpijobs.yaml"},
	"ray.io/rayjob":           {"github.com/ray-project/kuberay/ray-operator", "config/crd/bases/*.yaml"},
	provisioning:              {"k8s.io/autoscaler/cluster-autoscaler/apis", "config/crd/*_provisioningrequests.yaml"},
}

func (b *Bed) neighbourDefinitions(ctx context.Context) (all []*unstructured.Unstructured, err error) {
	names := slices.Clone(b.options.Frameworks)
	if b.options.Provisioning {
		names = append(names, provisioning)
	}
	for _, name := range names {
		crd, needed := neighbourCRDs[name]
		if !needed {
			continue
		}
		dir, moduleErr := b.toolsModule(ctx, crd.module)
		definitions, err := decodeFiles(filepath.Join(dir, crd.file))
		if err := errors.Join(moduleErr, err); err != nil {
			return nil, err
		}
		all = append(all, definitions...)
	}
	return all, nil
}
