package sdk

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/azure"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/webclient"
	"sluice.dev/sluice/test/internal/fakecloud"
)

const nd96 = "instanceType: " + fakecloud.ND96

func onAzure(t *testing.T, edit func(*fakecloud.State)) *probe {
	return newProbe(t, fakecloud.NewAzure("eastus2"), edit)
}

func TestAzureAccounting(t *testing.T) {
	limit := func(id string, value int) func(state) { return func(s state) { s.Limits[id] = value } }
	reserve := func(r fakecloud.Reservation) func(state) {
		r.ID, r.Machine, r.Count = "Held_1", fakecloud.ND96, 2
		return func(s state) {
			s.Reservations, s.Instances = []fakecloud.Reservation{r}, []fakecloud.Instance{{Machine: r.Machine, Reservation: r.ID}}
		}
	}
	capable := func(name, value string) func(state) {
		return func(s state) { s.Machines[0].Capabilities = map[string]string{name: value} }
	}
	const day = 24 * time.Hour
	for _, test := range []struct {
		name, pool string
		edit       func(state)
		want       string
	}{
		{"the family's quota", nd96, nil, "Open: needs 2 more Standard_ND96isr_H100_v5 (192 vCPUs); 384 of 384 are free in standardNDSH100v5Family, eastus2"},
		{"a size in any case", strings.ToLower(nd96[:8]) + "T" + strings.ToLower(nd96[9:]), nil, "Open: needs 2 more Standard_ND96isr_H100_v5"},
		{"the region's total", nd96, limit(fakecloud.AllCores, 100), "Closed: ...100 of 100 are free in cores, eastus2"},
		{"the number of VMs", nd96, limit("virtualMachines", 1), "Closed: ...(2 VMs); 1 of 1"},
		{"Spot is one pool, and needs no family's", nd96 + ", capacityType: Spot", func(s state) { s.Limits[fakecloud.H100Family], s.Limits[fakecloud.SpotCores] = 0, 200 }, "Open: ...200 of 200 are free in lowPriorityCores"},
		{"a size that is not sold as Spot", nd96 + ", capacityType: Spot", capable("LowPriorityCapable", "False"), "Closed: ...not sold to this subscription as Spot"},
		{"a constrained size is charged whole", nd96, capable("vCPUsAvailable", "24"), "Open: ...(192 vCPUs)"},
		{"a family with no row", nd96, func(s state) { delete(s.Limits, fakecloud.H100Family) }, "Unknown: the cloud does not report quota"},
		{"a row with no number", nd96, fault(fakecloud.ReadUsages, fakecloud.Reply(200, `{"value": [null, {"name": {"value": "standardNDSH100v5Family"}, "limit": 999}]}`)), "Unknown: Azure gives no value"},
		{"a restricted size", nd96, func(s state) { s.Machines[0].Restricted = true }, "Closed: ...is restricted in eastus2 for this subscription (NotAvailableForSubscription)"},
		{"a restricted zone", nd96 + ", zone: eastus2-2", nil, "Closed: ...not offered in eastus2-2"},
		{"what a targeted group lacks comes from quota", nd96 + ", reservation: held_1", reserve(fakecloud.Reservation{Targeted: true}), "Open: ...(96 vCPUs); 192 of 384...1 of 2 are free in reservation Held_1"},
		{"it must be named", nd96 + ", zone: eastus2-1", reserve(fakecloud.Reservation{Targeted: true}), "Open: ...(192 vCPUs)"},
		{"an open one need not be", nd96 + ", zone: eastus2-1", reserve(fakecloud.Reservation{}), "Open: ...(96 vCPUs)"},
		{"a Block has only its own", nd96 + ", reservation: Held_1", reserve(fakecloud.Reservation{Block: true, Start: time.Now().Add(-day), End: time.Now().Add(3 * day)}), "Closed: ...1 of 2 are free in Capacity Block"},
		{"and only from its first day", nd96 + ", reservation: Held_1", reserve(fakecloud.Reservation{Block: true, Start: time.Now().Add(2 * day), End: time.Now().Add(3 * day)}), "Closed: ...begins at"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := onAzure(t, limit(fakecloud.H100Family, 384))
			if test.edit != nil {
				p.Edit(test.edit)
			}
			p.says(test.pool, 2, test.want)
		})
	}
}

func TestAzuresTokenGoesToNoOtherHostAndItsSecretIsNeverShown(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the link was followed") }))
	defer other.Close()
	p := onAzure(t, fault(fakecloud.ReadUsages, fakecloud.Reply(200, `{"value": [], "nextLink": "`+other.URL+`/more"}`)))
	p.fails(time.Minute, fakecloud.ReadUsages+" failed")
	p.secret["secret"] = "rotated-secret"
	if failure := p.fails(time.Minute, "Sluice could not sign in to Azure"); strings.Contains(failure.Error(), "rotated") {
		t.Error(failure)
	}
}

func TestAzuresOwnWordsAreKeptInAFailure(t *testing.T) {
	words := "The client " + strings.Repeat("with a long name ", 10) + "has no authorization"
	p := onAzure(t, fault(fakecloud.ReadUsages, fakecloud.Reply(403, `{"error": {"code": "AuthorizationFailed", "message": "`+words+`"}}`)))
	if failure := p.fails(time.Minute, "Sluice lacks the Azure permission"); !strings.Contains(failure.Error(), words) {
		t.Error(failure)
	}
}

func TestAzureSignsInWithAWorkloadIdentityAndNothingElse(t *testing.T) {
	p := onAzure(t, nil)
	spec := gatetest.Parse[v1alpha1.GateProviderSpec](t, p.ProviderSpec("keys", ""))
	spec.Azure.ClientSecret, spec.Azure.ClientID, spec.Azure.TenantID = nil, "", ""
	token := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(token, []byte(p.secret["secret"]), 0o600); err != nil {
		t.Fatal(err)
	}
	p.connection, _ = azure.Backend().Connect(spec, gatetest.Secrets(p.secret))
	t.Setenv("AZURE_CLIENT_ID", "")
	_ = os.Unsetenv("AZURE_CLIENT_ID")
	p.fails(time.Minute, "the provider's credentials are unusable")
	for name, value := range map[string]string{"AZURE_CLIENT_ID": fakecloud.ClientID, "AZURE_TENANT_ID": "tenant", "AZURE_FEDERATED_TOKEN_FILE": token} {
		t.Setenv(name, value)
	}
	p.says(nd96, 1, "Closed")
}

func TestAzureMonitorGetsATokenOfItsOwnScope(t *testing.T) {
	p := onAzure(t, nil)
	monitor := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.Header.Get("Authorization")) }))
	defer monitor.Close()
	client, err := webclient.New(gatetest.Parse[v1alpha1.Endpoint](t, fmt.Sprintf(
		"{url: %q, tls: {ca: {name: k, key: ca}}, auth: {azure: {tenantID: tenant, clientID: %s, clientSecret: {name: k, key: secret}, authorityHost: %q}}}",
		monitor.URL, fakecloud.ClientID, p.URL)), gatetest.Secrets(p.secret))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for range 2 {
		if reply, err := client.Do(t.Context(), webclient.Request{}); err != nil || string(reply.Body) != "Bearer https://prometheus.monitor.azure.com/.default" || p.Calls("token") != 1 {
			t.Fatalf("%+v, %v, after %d sign-ins", reply, err, p.Calls("token"))
		}
	}
}
