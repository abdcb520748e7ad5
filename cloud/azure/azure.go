// Package azure reads a subscription's vCPU quotas, VM sizes and capacity reservations for the cloud gate.
package azure

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v9"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/azureauth"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/sessions"
	"sluice.dev/sluice/providers"
)

// Backend connects to azure providers.
func Backend() providers.Backend {
	// Listing the VM sizes can take half a minute.
	return providers.Backend{Name: "azure", DefaultTimeout: 2 * account.ReadTimeout, Connect: func(spec v1alpha1.GateProviderSpec, source providers.Secrets) (providers.Connection, error) {
		return &connection{spec: *spec.Azure, secrets: source}, nil
	}}
}

type connection struct {
	account.OneProject
	spec     v1alpha1.AzureProvider
	secrets  providers.Secrets
	sizes    account.Kept[map[string]size]
	sessions sessions.Keeper[*session]
}

// A session lasts while the Secrets do.
type session struct {
	*connection
	values     secrets.Values
	transport  account.Transport
	credential azcore.TokenCredential
	scope      string

	usages       *armcompute.UsageClient
	skus         *armcompute.ResourceSKUsClient
	groups       *armcompute.CapacityReservationGroupsClient
	reservations *armcompute.CapacityReservationsClient
}

func (c *connection) Scope() string { return "azure/" + c.spec.Region }

func (c *connection) Close() { c.sessions.Close() }

func (c *connection) Check(ctx context.Context) error {
	_, release, err := c.use(ctx)
	if err != nil {
		return err
	}
	release()
	return nil
}

func (c *connection) Read(ctx context.Context, _ account.Request) (*account.Snapshot, error) {
	s, release, err := c.use(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if _, err := s.credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{s.scope}}); err != nil {
		return nil, s.failure("Sluice could not sign in to Azure", err)
	}
	return s.read(ctx)
}

func (c *connection) use(ctx context.Context) (s *session, release func(), err error) {
	values, err := secrets.Resolve(ctx, c.secrets, c.spec.ClientSecret, c.spec.CA)
	if err != nil {
		return nil, nil, err
	}
	return c.sessions.Use(values, func(dial sessions.Dial) (*session, error) {
		s := &session{connection: c, values: values, transport: account.NewTransport(dial)}
		if err := s.connect(); err != nil {
			return nil, s.failure("the provider's credentials are unusable", err)
		}
		return s, nil
	})
}

func (s *session) connect() (err error) {
	if s.spec.CA != nil {
		s.transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !s.transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(s.values.Of(s.spec.CA))) {
			return errors.New("ca: has no PEM certificate")
		}
	}
	if s.credential, err = azureauth.Credential(s.spec.AzureIdentity, s.values.Of(s.spec.ClientSecret), account.Client(s.transport)); err != nil {
		return err
	}
	audience := azureauth.EnvironmentOf(s.spec.AzureIdentity).ResourceManager
	endpoint, err := url.Parse(cmp.Or(strings.TrimRight(string(s.spec.Endpoint), "/"), audience))
	if err != nil {
		return err
	}
	s.scope = audience + "/.default"
	options := &arm.ClientOptions{DisableRPRegistration: true, ClientOptions: policy.ClientOptions{
		Cloud:     cloud.Configuration{Services: map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {Audience: audience, Endpoint: endpoint.String()}}},
		Transport: account.Client(checkedTransport{endpoint, s.transport}), InsecureAllowCredentialWithHTTP: endpoint.Scheme == "http",
		// The SDK would sleep through a Retry-After that is longer than a read.
		Retry: policy.RetryOptions{MaxRetries: -1},
	}}
	// The SDK's factory would link every one of its clients into the program.
	var errs [4]error
	// The sovereign clouds get new API versions late. Usages need no newer one than the SDK asks the sizes in.
	established := *options
	established.APIVersion = "2021-07-01"
	s.usages, errs[0] = armcompute.NewUsageClient(string(s.spec.SubscriptionID), s.credential, &established)
	s.skus, errs[1] = armcompute.NewResourceSKUsClient(string(s.spec.SubscriptionID), s.credential, options)
	s.groups, errs[2] = armcompute.NewCapacityReservationGroupsClient(string(s.spec.SubscriptionID), s.credential, options)
	s.reservations, errs[3] = armcompute.NewCapacityReservationsClient(string(s.spec.SubscriptionID), s.credential, options)
	return errors.Join(errs[:]...)
}
