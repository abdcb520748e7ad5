package testbed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Apply is a server-side `kubectl apply` of YAML documents.
func (b *Bed) Apply(ctx context.Context, manifests string) error {
	objects, err := decode(manifests)
	if err != nil {
		return err
	}
	return b.applyAll(ctx, objects)
}

func (b *Bed) applyAll(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		var refusal error
		// A kind is served a moment after its CRD is made.
		err := Await(ctx, 10*time.Second, func(context.Context) error {
			refusal = b.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("testbed"), client.ForceOwnership)
			if meta.IsNoMatchError(refusal) {
				return refusal
			}
			return nil
		})
		if err := errors.Join(err, refusal); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func decode(manifests string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		object := &unstructured.Unstructured{}
		switch err := decoder.Decode(object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case len(object.Object) > 0:
			objects = append(objects, object)
		}
	}
}

func decodeFiles(pattern string) ([]*unstructured.Unstructured, error) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		return nil, errors.Join(fmt.Errorf("no file matches %s", pattern), err)
	}
	var all strings.Builder
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		all.WriteString("\n---\n" + string(content))
	}
	return decode(all.String())
}

// Kubectl runs kubectl as the administrator, and returns all that it printed.
func (b *Bed) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, filepath.Join(b.Root, ".cache", "bin", "kubectl"), args...)
	cmd.Env, cmd.Stdin = append(os.Environ(), "KUBECONFIG="+b.Kubeconfig, "KUBECACHEDIR="+b.path("kubectl")), strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	return string(output), err
}
