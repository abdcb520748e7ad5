package cli

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/config/crd"
)

// newApplyCRDs is left out of the help, since only the chart has a use for it.
func newApplyCRDs() *cobra.Command {
	cmd := &cobra.Command{Use: "apply-crds", Short: "Create or upgrade Sluice's CRDs, as the chart's hook Job does", Args: cobra.NoArgs, Hidden: true, Example: "  sluice apply-crds"}
	loading := clientcmd.NewDefaultClientConfigLoadingRules()
	cmd.Flags().StringVar(&loading.ExplicitPath, "kubeconfig", "", "path to a kubeconfig")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loading, &clientcmd.ConfigOverrides{}).ClientConfig()
		if err != nil {
			return failed(err)
		}
		cluster, err := client.New(config, client.Options{})
		if err != nil {
			return failed(err)
		}
		files, err := fs.Glob(crd.Files, "*.yaml")
		for _, file := range files {
			if err := applyCRD(cmd.Context(), cluster, file); err != nil {
				return failed(fmt.Errorf("applying %s: %w", file, err))
			}
			cmd.Println("Applied", file)
		}
		return failed(err)
	}
	return cmd
}

func applyCRD(ctx context.Context, cluster client.Client, file string) error {
	content, err := crd.Files.ReadFile(file)
	if err != nil {
		return err
	}
	var definition unstructured.Unstructured
	if err := yaml.Unmarshal(content, &definition); err != nil {
		return err
	}
	// Under any other owner's name, a later `helm install` would conflict with these fields.
	return cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(&definition), client.FieldOwner("helm"), client.ForceOwnership)
}
