package cli

import (
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"sluice.dev/sluice/controller"
	"sluice.dev/sluice/internal/version"
	"sluice.dev/sluice/providers"
)

const defaultNamespace = "sluice-system"

func newRun(registry providers.Registry) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the controller",
		Args:  cobra.NoArgs,
		Example: `  # From a workstation, against the current context
  sluice run --metrics-bind-address 0 --health-probe-bind-address 0`,
	}
	options := controller.Options{Registry: registry}
	loading := clientcmd.NewDefaultClientConfigLoadingRules()
	flags := cmd.Flags()
	flags.StringVar(&loading.ExplicitPath, "kubeconfig", "", "path to a kubeconfig; default: KUBECONFIG, ~/.kube/config, then the pod's own identity")
	flags.StringVar(&options.Namespace, "namespace", defaultNamespace, "namespace of the Secrets and the leader's Lease")
	flags.BoolVar(&options.LeaderElect, "leader-elect", true, "decide only while holding the Lease; without it, two replicas would grant the same room twice")
	flags.StringVar(&options.MetricsBindAddress, "metrics-bind-address", ":8443", "address of /metrics, or 0 for none")
	flags.BoolVar(&options.MetricsSecure, "metrics-secure", true, "serve metrics over HTTPS, to callers whom the API server authorizes")
	flags.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", ":8081", "address of /healthz and /readyz, or 0 for none")
	verbose := flags.BoolP("verbose", "v", false, "log every decision")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(validation.IsDNS1123Label(options.Namespace)) > 0 {
			return fmt.Errorf("--namespace: %q is not the name of a namespace", options.Namespace)
		}
		level := slog.LevelInfo
		if *verbose {
			// logr's V(1), and no further: at higher levels client-go logs the bodies of Secrets.
			level--
		}
		logger := logr.FromSlogHandler(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
		log.SetLogger(logger)
		klog.SetLogger(logger)
		config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loading, &clientcmd.ConfigOverrides{}).ClientConfig()
		if clientcmd.IsEmptyConfig(err) {
			return failed(errNoCluster)
		} else if err != nil {
			return failed(err)
		}
		// The heap is nearly all cache, so room for it to double would go unused.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(33)
		}
		logger.Info("Starting", "version", version.String(), "namespace", options.Namespace)
		// Only this command has to tidy up. A signal ends the others at once, whatever they wait for.
		return failed(controller.Run(signals.SetupSignalHandler(), config, options))
	}
	return cmd
}
