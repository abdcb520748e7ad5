// Package aws reads EC2's quotas, instances and reservations for the cloud gate.
package aws

import (
	"context"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"golang.org/x/time/rate"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/sessions"
	"sluice.dev/sluice/providers"
)

// Backend connects to aws providers.
func Backend() providers.Backend {
	return providers.Backend{Name: "aws", DefaultTimeout: account.ReadTimeout, Connect: func(spec v1alpha1.GateProviderSpec, source providers.Secrets) (providers.Connection, error) {
		return &connection{spec: *spec.AWS, secrets: source}, nil
	}}
}

type connection struct {
	account.OneProject
	spec     v1alpha1.AWSProvider
	secrets  providers.Secrets
	sessions sessions.Keeper[*session]
}

// A session lasts while the keys do, since other keys may be another account's.
type session struct {
	spec   v1alpha1.AWSProvider
	values secrets.Values
	signer sdk.CredentialsProvider
	ec2    *ec2.Client
	quotas *servicequotas.Client
	sts    *sts.Client
	// pace keeps to the fixed rate of Service Quotas.
	pace *rate.Limiter

	accountID account.Kept[string]
	zones     account.Kept[map[string]string]
	types     account.Kept[map[string]instanceType]
	offerings account.Kept[map[string][]string]
	limits    account.Kept[limit]
}

func (c *connection) Scope() string { return "aws/" + c.spec.Region }

func (c *connection) Close() { c.sessions.Close() }

func (c *connection) Check(ctx context.Context) error {
	_, err := secrets.Resolve(ctx, c.secrets, c.spec.AccessKeyID, c.spec.SecretAccessKey)
	return err
}

func (c *connection) Read(ctx context.Context, request account.Request) (*account.Snapshot, error) {
	values, err := secrets.Resolve(ctx, c.secrets, c.spec.AccessKeyID, c.spec.SecretAccessKey)
	if err != nil {
		return nil, err
	}
	s, release, err := c.sessions.Use(values, func(dial sessions.Dial) (*session, error) { return c.open(ctx, values, dial) })
	if err != nil {
		return nil, err
	}
	defer release()
	if _, err := s.signer.Retrieve(ctx); err != nil {
		return nil, s.explainSignIn(err)
	}
	return s.read(ctx, request.LimitsFor)
}

func (c *connection) open(ctx context.Context, values secrets.Values, dial sessions.Dial) (*session, error) {
	s := &session{spec: c.spec, values: values, pace: rate.NewLimiter(5, 10)}
	cfg := sdk.Config{Region: c.spec.Region}
	if c.spec.AccessKeyID != nil {
		cfg.Credentials = credentials.NewStaticCredentialsProvider(values.Of(c.spec.AccessKeyID), values.Of(c.spec.SecretAccessKey), "")
	} else {
		var err error
		cfg, err = config.LoadDefaultConfig(ctx, config.WithRegion(c.spec.Region))
		if err != nil {
			return nil, s.explainSignIn(err)
		}
	}
	cfg.HTTPClient = account.Client(checkedTransport{account.NewTransport(dial)})
	if c.spec.Endpoint != "" {
		cfg.BaseEndpoint = new(strings.TrimRight(string(c.spec.Endpoint), "/"))
	}
	if c.spec.RoleARN != "" {
		cfg.Credentials = assumeRole(cfg, c.spec.AWSIdentity)
	}
	s.signer, s.ec2, s.quotas, s.sts = cfg.Credentials, ec2.NewFromConfig(cfg), servicequotas.NewFromConfig(cfg), sts.NewFromConfig(cfg)
	return s, nil
}

func assumeRole(cfg sdk.Config, identity v1alpha1.AWSIdentity) sdk.CredentialsProvider {
	role := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), identity.RoleARN, func(options *stscreds.AssumeRoleOptions) {
		if options.RoleSessionName = "sluice"; identity.ExternalID != "" {
			options.ExternalID = &identity.ExternalID
		}
	})
	// The cache drops the caller's deadline, and a call that hung would block every later one.
	return sdk.NewCredentialsCache(sdk.CredentialsProviderFunc(func(ctx context.Context) (sdk.Credentials, error) {
		ctx, cancel := context.WithTimeout(ctx, account.SignInTimeout)
		defer cancel()
		return role.Retrieve(ctx)
	}), func(options *sdk.CredentialsCacheOptions) { options.ExpiryWindow = time.Minute })
}
