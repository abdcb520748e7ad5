// Package testbed runs etcd, kube-apiserver, Kueue, Prometheus and Sluice on loopback, without Docker or root.
package testbed

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

// A Bed is one running cluster.
type Bed struct {
	// Root is the repository. Dir holds the bed's data and logs.
	Root, Dir string
	// Kubeconfig, Config and Client are the administrator's.
	Kubeconfig string
	Config     *rest.Config
	Client     client.WithWatch

	APIServer, Kueue *Process

	options Options
	release kueueRelease

	mu        sync.Mutex
	processes []*Process
	cleanups  []func()
}

// Options adjust a bed.
type Options struct {
	// Progress is told of each step.
	Progress func(step string)
	// FeatureGates are Kueue's, and win over the bed's own. Those that it does not know are left out.
	FeatureGates map[string]bool
	// Frameworks are the kinds of job that Kueue manages besides Jobs and Pods. Their CRDs are installed.
	Frameworks []string
	// Provisioning installs the CRD of ProvisioningRequest, which switches on Kueue's check for it.
	Provisioning bool
	// KueueConfiguration is more YAML for Kueue's Configuration, one field a line.
	KueueConfiguration string
	// APIServerFlags come last.
	APIServerFlags []string

	// within is the folder that takes the bed's own.
	within string
}

// Start returns a cluster with Kueue running, and with Sluice's CRDs and RBAC installed. Stop it even after an error.
func Start(ctx context.Context, options Options) (*Bed, error) {
	log.SetLogger(logr.Discard())
	b := &Bed{options: options}
	var err error
	if b.Root, err = repositoryRoot(); err != nil {
		return b, err
	}
	if b.Dir, err = os.MkdirTemp(options.within, "sluice-testbed-"); err != nil {
		return b, err
	}
	for _, step := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"etcd and kube-apiserver", b.startControlPlane},
		{"Kueue", b.startKueue},
		{"Sluice's CRDs and RBAC", b.installSluice},
	} {
		if options.Progress != nil {
			options.Progress(step.name)
		}
		if err := step.run(ctx); err != nil {
			return b, err
		}
	}
	return b, nil
}

// Stop ends every process that the bed started. Its folder is removed unless keepLogs is set.
func (b *Bed) Stop(keepLogs bool) {
	for _, p := range slices.Backward(b.processes) {
		p.Kill()
	}
	for _, cleanup := range b.cleanups {
		cleanup()
	}
	if b.Dir != "" && !keepLogs {
		_ = os.RemoveAll(b.Dir)
	}
}

func repositoryRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "test", "tools", "install.sh")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("run this from within Sluice's repository"), err)
}

// auditPolicy records what the service accounts of Sluice's namespace write.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, userGroups: ["system:serviceaccounts:sluice-system"], verbs: [patch, update], resources: [{group: kueue.x-k8s.io}, {group: sluice.dev}]}
`

func (b *Bed) startControlPlane(ctx context.Context) error {
	etcd, peer, api, token := "http://"+FreeAddress(), "http://"+FreeAddress(), FreeAddress(), rand.Text()
	if _, err := b.Run(ctx, "etcd", Answers(etcd+"/health", ""),
		"--data-dir="+b.path("etcd"), "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer); err != nil {
		return err
	}
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err := errors.Join(err, b.write("signing.key", string(key)), b.write("audit.yaml", auditPolicy),
		b.write("tokens.csv", token+",admin,admin,system:masters\n")); err != nil {
		return err
	}
	flags := []string{
		"--etcd-servers=" + etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port=" + portOf(api),
		"--endpoint-reconciler-type=none", "--cert-dir=" + b.path("certs"), "--token-auth-file=" + b.path("tokens.csv"),
		"--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer=https://" + api, "--service-account-key-file=" + b.path("signing.key"),
		"--service-account-signing-key-file=" + b.path("signing.key"),
		"--audit-policy-file=" + b.path("audit.yaml"), "--audit-log-path=" + b.path("audit.log"),
		"--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
	}
	b.APIServer, err = b.Run(ctx, "kube-apiserver", Answers("https://"+api+"/readyz", token), append(flags, b.options.APIServerFlags...)...)
	if err != nil {
		return err
	}
	b.Config = &rest.Config{
		Host: "https://" + api, BearerToken: token, QPS: -1, WarningHandler: rest.NoWarnings{},
		TLSClientConfig: rest.TLSClientConfig{CAFile: b.path("certs/apiserver.crt")},
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), kueue.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	if b.Client, err = client.NewWithWatch(b.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	b.Kubeconfig, err = b.writeKubeconfig("admin", token)
	return err
}

func (b *Bed) writeKubeconfig(user, token string) (string, error) {
	path := b.path(user + ".kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"testbed": {Server: b.Config.Host, CertificateAuthority: b.Config.CAFile}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{user: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"testbed": {Cluster: "testbed", AuthInfo: user}},
		CurrentContext: "testbed",
	}, path)
}

func (b *Bed) path(name string) string { return filepath.Join(b.Dir, name) }

func (b *Bed) write(name, content string) error {
	return os.WriteFile(b.path(name), []byte(content), 0o600)
}

// Answers returns a check that a GET of one of the bed's own addresses gives 200.
func Answers(url, token string) func(context.Context) error {
	// The server makes up its certificate as it starts.
	probe := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	return func(ctx context.Context) error {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		if token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
		resp, err := probe.Do(req)
		if err != nil {
			return err
		}
		defer func() { _ = resp.Body.Close() }()
		if resp.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", url, resp.Status)
		}
		return nil
	}
}
