// Package sdk tests the cloud gate through the vendors' real SDKs, against moto and stand-ins on loopback.
package sdk

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud"
	"sluice.dev/sluice/cloud/aws"
	"sluice.dev/sluice/cloud/azure"
	"sluice.dev/sluice/cloud/gcp"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/test/internal/fakecloud"
)

// A probe is a gate on a stand-in.
type probe struct {
	*testing.T
	*fakecloud.Cloud
	// secret can be changed, as a Secret can.
	secret map[string]string
	// more is further fields of the provider.
	more       string
	connection providers.Connection
}

func newProbe(t *testing.T, c *fakecloud.Cloud, edit func(*fakecloud.State)) *probe {
	t.Cleanup(c.Close)
	if edit != nil {
		c.Edit(edit)
	}
	return &probe{T: t, Cloud: c, secret: c.Secret()}
}

func onAWS(t *testing.T, edit func(*fakecloud.State)) *probe {
	return newProbe(t, fakecloud.NewAWS("us-east-1"), edit)
}

func (p *probe) gate(spec string) providers.Gate {
	p.Helper()
	if p.connection == nil {
		backend := map[string]providers.Backend{"aws": aws.Backend(), "gcp": gcp.Backend(), "azure": azure.Backend()}[p.Vendor]
		var err error
		if p.connection, err = backend.Connect(gatetest.Parse[v1alpha1.GateProviderSpec](p, p.ProviderSpec("keys", p.more)), gatetest.Secrets(p.secret)); err != nil {
			p.Fatal(err)
		}
		p.Cleanup(p.connection.Close)
	}
	gate, err := cloud.Type().New(providers.Config{Spec: gatetest.Parse[v1alpha1.Gate](p, "cloud: {"+spec+"}"), Connection: p.connection, TTL: time.Minute})
	if err != nil {
		p.Fatal(err)
	}
	return gate
}

// workloadOf has pods that each take so much of a resource.
func workloadOf(name string, pods int32, resource corev1.ResourceName, amount float64) *providers.Workload {
	wl := gatetest.Workload("ml", pods)
	wl.Name, wl.PodSets[0].Pod = name, func() providers.Pod {
		return providers.Pod{Requests: providers.Resources{resource: amount * 1000}, Solitary: true}
	}
	return wl
}

func (p *probe) verdictOn(pool string, wl *providers.Workload) string {
	p.Helper()
	gate := p.gate("pools: [{flavor: h100, " + pool + "}]")
	return words(gate.Judge(gatetest.Read(p, gate, time.Now(), nil), wl, ledger.New().Against(time.Now())))
}

func words(v providers.Verdict) string { return v.State.String() + ": " + v.Message.String() }

// says checks the verdict on so many machines of a pool.
func (p *probe) says(pool string, machines int32, want string) {
	p.Helper()
	if have := p.verdictOn(pool, workloadOf("train", machines, "pods", 1)); !matches(have, want) {
		p.Errorf("%s\nhave %s\nwant %s", pool, have, want)
	}
}

// matches lets ... stand for any text, and the end go unsaid.
func matches(have, want string) bool {
	for i, part := range strings.Split(want, "...") {
		before, after, found := strings.Cut(have, part)
		if have = after; !found || i == 0 && before != "" {
			return false
		}
	}
	return true
}

func (p *probe) fails(timeout time.Duration, summary string) providers.ReadError {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), timeout)
	defer cancel()
	_, err := p.gate("").Read(ctx)
	failure, explained := errors.AsType[*providers.ReadError](err)
	if !explained || !matches(failure.Summary, summary) || strings.Contains(failure.Summary, "127.0.0.1") {
		p.Fatalf("have %v\nwant %s", err, summary)
	}
	return *failure
}

func fault(call string, handler http.HandlerFunc) func(*fakecloud.State) {
	return func(s *fakecloud.State) { s.Faults[call] = handler }
}
