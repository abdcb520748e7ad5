// Package gcp reads Compute Engine's quotas, instances and reservations for the cloud gate.
package gcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	cloudquotas "cloud.google.com/go/cloudquotas/apiv1"
	"cloud.google.com/go/cloudquotas/apiv1/cloudquotaspb"
	compute "cloud.google.com/go/compute/apiv1"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"google.golang.org/api/option"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/sessions"
	"sluice.dev/sluice/providers"
)

// scope is the only one that Cloud Quotas accepts. IAM roles are what limit Sluice.
const scope = "https://www.googleapis.com/auth/cloud-platform"

// Backend connects to gcp providers.
func Backend() providers.Backend {
	return providers.Backend{Name: "gcp", DefaultTimeout: account.ReadTimeout, Connect: func(spec v1alpha1.GateProviderSpec, source providers.Secrets) (providers.Connection, error) {
		return &connection{spec: *spec.GCP, secrets: source}, nil
	}}
}

type connection struct {
	spec     v1alpha1.GCPProvider
	secrets  providers.Secrets
	sessions sessions.Keeper[*session]

	zones  account.Kept[[]string]
	types  account.Kept[map[string]machineType]
	limits account.Kept[*cloudquotaspb.QuotaInfo]
}

// A session lasts while the key does.
type session struct {
	*login
	values    secrets.Values
	transport account.Transport
}

// A login gives tokens. A person's has no project of its own to charge Cloud Quotas' calls to, and must name one.
type login struct {
	oauth2.TokenSource
	userProject string
}

func (c *connection) Scope() string { return "gcp/" + c.spec.Region }

func (c *connection) Close() { c.sessions.Close() }

func (c *connection) Check(ctx context.Context) error {
	if c.spec.Credentials == nil {
		return nil
	}
	_, release, err := c.use(ctx)
	if err != nil {
		return err
	}
	release()
	return nil
}

func (c *connection) use(ctx context.Context) (s *session, release func(), err error) {
	values, err := secrets.Resolve(ctx, c.secrets, c.spec.Credentials)
	if err != nil {
		return nil, nil, err
	}
	return c.sessions.Use(values, func(dial sessions.Dial) (*session, error) {
		transport := account.NewTransport(dial)
		client := account.Client(transport)
		client.Timeout = account.SignInTimeout
		signedIn, err := c.newLogin(context.WithValue(context.Background(), oauth2.HTTPClient, client), values.Of(c.spec.Credentials))
		if err != nil {
			return nil, &providers.ReadError{Summary: "the provider's credentials are unusable", Detail: err.Error()}
		}
		return &session{signedIn, values, transport}, nil
	})
}

// newLogin takes no credential file that can name a program to run or a file to read.
func (c *connection) newLogin(ctx context.Context, key string) (*login, error) {
	if key != "" {
		config, err := google.JWTConfigFromJSON([]byte(key), scope)
		if err != nil {
			return nil, errors.New("credentials: is not a service account's JSON key")
		}
		return &login{TokenSource: config.TokenSource(ctx)}, nil
	}
	found, err := google.FindDefaultCredentials(ctx, scope)
	if err != nil {
		return nil, err
	}
	return loginOf(found, c.spec.Project)
}

func loginOf(found *google.Credentials, project string) (*login, error) {
	var file struct {
		Type         string
		QuotaProject string `json:"quota_project_id"`
	}
	if len(found.JSON) > 0 && (json.Unmarshal(found.JSON, &file) != nil || file.Type != "service_account" && file.Type != "authorized_user") {
		return nil, errors.New("the default credentials file is neither a service account's key nor a user's login")
	}
	if file.Type == "authorized_user" {
		return &login{found.TokenSource, cmp.Or(file.QuotaProject, project)}, nil
	}
	return &login{TokenSource: found.TokenSource}, nil
}

// A call is one read, with its own clients.
type call struct {
	*connection
	redact func(string) string

	regions      *compute.RegionsClient
	projects     *compute.ProjectsClient
	machineTypes *compute.MachineTypesClient
	instances    *compute.InstancesClient
	reservations *compute.ReservationsClient
	cloudQuotas  *cloudquotas.Client
}

func (c *connection) Read(ctx context.Context, request account.Request) (*account.Snapshot, error) {
	s, release, err := c.use(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	token, err := s.Token()
	if err != nil {
		return nil, explainSignIn(err)
	}
	k := &call{connection: c, redact: func(words string) string { return s.values.Redact(words, token.AccessToken) }}
	transport := &readTransport{ctx: ctx, token: token, userProject: s.userProject, next: s.transport, pages: map[string]int{}}
	options := []option.ClientOption{option.WithHTTPClient(account.Client(transport))}
	if c.spec.Endpoint != "" {
		options = append(options, option.WithEndpoint(strings.TrimRight(string(c.spec.Endpoint), "/")))
	}
	if err := errors.Join(
		open(ctx, &k.regions, compute.NewRegionsRESTClient, options), open(ctx, &k.projects, compute.NewProjectsRESTClient, options),
		open(ctx, &k.machineTypes, compute.NewMachineTypesRESTClient, options), open(ctx, &k.instances, compute.NewInstancesRESTClient, options),
		open(ctx, &k.reservations, compute.NewReservationsRESTClient, options), open(ctx, &k.cloudQuotas, cloudquotas.NewRESTClient, options),
	); err != nil {
		return nil, err
	}
	return k.read(ctx, request)
}

func open[C any](ctx context.Context, client *C, build func(context.Context, ...option.ClientOption) (C, error), options []option.ClientOption) (err error) {
	*client, err = build(ctx, options...)
	return err
}
