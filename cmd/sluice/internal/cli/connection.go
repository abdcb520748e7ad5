package cli

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"sluice.dev/sluice/cmd/sluice/internal/inspect"
)

// completionPatience keeps a cluster that is out of reach from freezing the shell.
const completionPatience = 3 * time.Second

// A connection is kubectl's flags.
type connection struct {
	loading         *clientcmd.ClientConfigLoadingRules
	overrides       clientcmd.ConfigOverrides
	sluiceNamespace string
}

// addConnectionFlags hides --namespace if it has no usage.
func addConnectionFlags(cmd *cobra.Command, namespaceUsage string) *connection {
	c := &connection{loading: clientcmd.NewDefaultClientConfigLoadingRules()}
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.ContextOverrideFlags.Namespace.Description = namespaceUsage
	names.CurrentContext.Description = "the kubeconfig context to use"
	names.AuthOverrideFlags.Impersonate.Description = "a user to impersonate"
	flags := pflag.NewFlagSet("kubectl", pflag.ContinueOnError)
	clientcmd.BindOverrideFlags(&c.overrides, flags, names)
	// The others work too, but would bury the command's own in its help.
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"namespace", "context", "as"}, flag.Name) || flag.Usage == ""
	})
	flags.StringVar(&c.loading.ExplicitPath, "kubeconfig", "", "path to a kubeconfig; default: KUBECONFIG, then ~/.kube/config")
	flags.StringVar(&c.sluiceNamespace, "sluice-namespace", "", "where Sluice runs; default: what the policies say, then sluice-system")
	cmd.Flags().AddFlagSet(flags)
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("namespace", c.completing((*inspect.Cluster).NamespaceNames))
	_ = cmd.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		config, _ := c.config().RawConfig()
		return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
	})
	return c
}

func (c *connection) config() clientcmd.ClientConfig {
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(c.loading, &c.overrides)
}

func (c *connection) open() (*inspect.Cluster, error) {
	// The libraries would log what their errors say already.
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	loader := c.config()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errNoCluster
	} else if err != nil {
		return nil, err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}
	cluster, err := inspect.Connect(config, namespace)
	if err == nil {
		cluster.SluiceNamespace = c.sluiceNamespace
	}
	return cluster, err
}

var errNoCluster = errors.New("no cluster to connect to: give --kubeconfig, or set KUBECONFIG")

func (c *connection) completing(names func(*inspect.Cluster, context.Context) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		cluster, err := c.open()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
		defer cancel()
		return names(cluster, ctx), cobra.ShellCompDirectiveNoFileComp
	}
}
