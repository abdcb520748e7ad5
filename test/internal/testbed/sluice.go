package testbed

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
)

// Namespace is Sluice's own.
const Namespace = "sluice-system"

func (b *Bed) installSluice(ctx context.Context) error {
	for _, folder := range []string{"crd", "rbac"} {
		objects, err := decodeFiles(filepath.Join(b.Root, "config", folder, "*.yaml"))
		if err := errors.Join(err, b.applyAll(ctx, objects)); err != nil {
			return err
		}
	}
	return Await(ctx, 30*time.Second, func(ctx context.Context) error {
		return errors.Join(b.Client.List(ctx, &v1alpha1.GatePolicyList{}), b.Client.List(ctx, &v1alpha1.GateProviderList{}))
	})
}

// KubeconfigFor returns a kubeconfig with the rights of a ServiceAccount, and no more.
func (b *Bed) KubeconfigFor(ctx context.Context, namespace, serviceAccount string) (string, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 3600))}}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}}
	if err := b.Client.SubResource("token").Create(ctx, account, request); err != nil {
		return "", err
	}
	return b.writeKubeconfig(namespace+"."+serviceAccount, request.Status.Token)
}

// SluiceBinary is what `make build` makes.
func (b *Bed) SluiceBinary() string { return filepath.Join(b.Root, "bin", "sluice") }

// StartSluice runs a binary's controller under its own ServiceAccount, so that a missing permission fails.
// The given flags come last, and so win.
func (b *Bed) StartSluice(ctx context.Context, binary string, flags ...string) (*Process, error) {
	kubeconfig, err := b.KubeconfigFor(ctx, Namespace, "sluice")
	if err != nil {
		return nil, err
	}
	probes := FreeAddress()
	return b.Run(ctx, binary, Answers("http://"+probes+"/readyz", ""), append([]string{
		"run", "--kubeconfig=" + kubeconfig, "--health-probe-bind-address=" + probes, "--metrics-bind-address=0", "--leader-elect=false", "--verbose",
	}, flags...)...)
}

// A Write is one attempt by Sluice to change an object, from the API server's audit log.
type Write struct {
	At     time.Time `json:"requestReceivedTimestamp"`
	Object struct {
		Resource, Subresource, Namespace, Name string
	} `json:"objectRef"`
	Response struct{ Code int } `json:"responseStatus"`
}

// SluiceWrites lists them all, in order.
func (b *Bed) SluiceWrites() ([]Write, error) {
	log, err := os.Open(b.path("audit.log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	var writes []Write
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		// The last line may be half written.
		if write := (Write{}); json.Unmarshal(lines.Bytes(), &write) == nil {
			writes = append(writes, write)
		}
	}
	return writes, lines.Err()
}
