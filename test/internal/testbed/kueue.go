package testbed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// Kueue makes its own certificate for this Service, which leads the API server back to loopback.
const kueueObjects = `
{apiVersion: v1, kind: Namespace, metadata: {name: kueue-system}}
---
{apiVersion: v1, kind: Secret, metadata: {name: kueue-webhook-server-cert, namespace: kueue-system}}
---
{apiVersion: v1, kind: Service, metadata: {name: kueue-webhook-service, namespace: kueue-system}, spec: {type: ExternalName, externalName: localhost}}
`

const kueueConfiguration = `apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: kueue-system
webhook: {host: 127.0.0.1, port: %d, certDir: %q}
metrics: {bindAddress: "0"}
health: {healthProbeBindAddress: "0"}
leaderElection: {leaderElect: false}
clientConnection: {qps: -1, burst: 100}
controller:
  groupKindConcurrency: {Job.batch: 5, Workload.kueue.x-k8s.io: 5}
integrations: {frameworks: [%s]}
featureGates: {%s}
%s
`

func (b *Bed) startKueue(ctx context.Context) error {
	port, err := strconv.ParseInt(portOf(FreeAddress()), 10, 32)
	if err != nil {
		return err
	}
	if b.release, err = b.findKueue(ctx); err != nil {
		return err
	}
	objects, err := b.kueueManifests(port)
	neighbours, neighboursErr := b.neighbourDefinitions(ctx)
	if err := errors.Join(err, neighboursErr); err != nil {
		return err
	}
	objects = append(neighbours, objects...)
	configuration := fmt.Sprintf(kueueConfiguration, port, b.path("kueue-certs"),
		strings.Join(b.frameworks(), ", "), strings.Join(b.featureGates(), ", "), b.options.KueueConfiguration)
	if err := errors.Join(b.Apply(ctx, kueueObjects), b.applyAll(ctx, objects), b.write("kueue.yaml", configuration), os.Mkdir(b.path("kueue-certs"), 0o700)); err != nil {
		return err
	}
	b.Kueue, err = b.Run(ctx, b.release.binary, b.kueueReady, "--config="+b.path("kueue.yaml"), "--kubeconfig="+b.Kubeconfig, "--zap-log-level=info")
	return err
}

func (b *Bed) frameworks() []string {
	return append([]string{"batch/job", "pod"}, b.options.Frameworks...)
}

// featureGates leaves out those that this Kueue does not know, as it would not start with them.
func (b *Bed) featureGates() (settings []string) {
	gates := map[string]bool{
		"VisibilityOnDemand": false, "ElasticJobsViaWorkloadSlices": true, PreemptionGateFeature: true,
		// With no kubelet, no pod is ever ready.
		"DisableWaitForPodsReady": true,
	}
	maps.Copy(gates, b.options.FeatureGates)
	for name, on := range gates {
		if b.KueueKnows(name) {
			settings = append(settings, fmt.Sprintf("%s: %t", name, on))
		}
	}
	return settings
}

// LimitKueue restarts Kueue with the client limits that it ships with.
func (b *Bed) LimitKueue(ctx context.Context) error {
	configuration, err := os.ReadFile(b.path("kueue.yaml"))
	if err != nil {
		return err
	}
	return b.restartKueue(ctx, strings.Replace(string(configuration), "qps: -1", "qps: 50", 1))
}

const noWebhooksLabel = "testbed.sluice.dev/no-webhooks"

// FreezeKueue makes Kueue lag until thaw is called. Writes in the given namespace go on, as they skip its webhooks.
func (b *Bed) FreezeKueue(ctx context.Context, namespace string) (thaw func(), err error) {
	if output, err := b.Kubectl(ctx, "", "label", "namespace", namespace, noWebhooksLabel+"=true"); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	b.Kueue.Signal(syscall.SIGSTOP)
	return func() { b.Kueue.Signal(syscall.SIGCONT) }, nil
}

// kueueReady does the kubelet's job of mounting the Secret, and then tries a write that goes through a webhook.
func (b *Bed) kueueReady(ctx context.Context) error {
	var secret corev1.Secret
	if err := b.Client.Get(ctx, client.ObjectKey{Namespace: "kueue-system", Name: "kueue-webhook-server-cert"}, &secret); err != nil {
		return err
	}
	for _, name := range []string{"tls.key", "tls.crt"} {
		if _, err := os.Stat(b.path("kueue-certs/" + name)); err != nil && len(secret.Data[name]) > 0 {
			if err := b.write("kueue-certs/"+name, string(secret.Data[name])); err != nil {
				return err
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return b.Client.Create(ctx, &kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}, client.DryRunAll)
}

// kueueManifests returns Kueue's CRDs and webhooks, pointed at the given port.
func (b *Bed) kueueManifests(port int64) ([]*unstructured.Unstructured, error) {
	components := filepath.Join(b.release.source, "config", "components")
	definitions, definitionsErr := decodeFiles(filepath.Join(components, "crd", "bases", "*.yaml"))
	webhooks, webhooksErr := decodeFiles(filepath.Join(components, "webhook", "manifests.yaml"))
	err := errors.Join(definitionsErr, webhooksErr)
	service := func(path string) map[string]any {
		return map[string]any{"service": map[string]any{"name": "kueue-webhook-service", "namespace": "kueue-system", "port": port, "path": path}}
	}
	for _, definition := range definitions {
		plural, _, _ := strings.Cut(definition.GetName(), ".")
		if slices.Contains([]string{"workloads", "clusterqueues", "localqueues", "cohorts", "multikueueclusters"}, plural) {
			err = errors.Join(err, unstructured.SetNestedMap(definition.Object, map[string]any{
				"strategy": "Webhook", "webhook": map[string]any{"conversionReviewVersions": []any{"v1"}, "clientConfig": service("/convert")},
			}, "spec", "conversion"))
		}
	}
	for _, configuration := range webhooks {
		configuration.SetName("kueue-" + configuration.GetName())
		hooks, _, _ := unstructured.NestedSlice(configuration.Object, "webhooks")
		var kept []any
		for _, item := range hooks {
			hook, _ := item.(map[string]any)
			path, _, _ := unstructured.NestedString(hook, "clientConfig", "service", "path")
			if strings.HasSuffix(path, "--v1-pod") {
				hook["objectSelector"] = map[string]any{"matchExpressions": []any{map[string]any{"key": QueueLabel, "operator": "Exists"}}}
			}
			serves := func(framework string) bool { return strings.HasSuffix(path, "-"+filepath.Base(framework)) }
			if strings.Contains(path, "-kueue-x-k8s-io-") || slices.ContainsFunc(b.frameworks(), serves) {
				hook["namespaceSelector"] = map[string]any{"matchExpressions": []any{map[string]any{"key": noWebhooksLabel, "operator": "DoesNotExist"}}}
				hook["clientConfig"], kept = service(path), append(kept, hook)
			}
		}
		configuration.Object["webhooks"] = kept
	}
	return append(definitions, webhooks...), err
}
