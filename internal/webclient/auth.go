package webclient

import (
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/prometheus/common/config"
	"github.com/prometheus/sigv4"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/google"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	googleScope = "https://www.googleapis.com/auth/monitoring.read"
	// A token is fetched outside any one read's deadline, so it needs its own.
	tokenTimeout = 10 * time.Second
)

func (s *session) authenticate(endpoint v1alpha1.Endpoint, next http.RoundTripper) (http.RoundTripper, error) {
	switch auth := endpoint.Auth; {
	case auth == nil:
		return next, nil
	case auth.BearerToken != nil:
		return config.NewAuthorizationCredentialsRoundTripper("Bearer", config.NewInlineSecret(s.values.Of(auth.BearerToken)), next), nil
	case auth.Basic != nil:
		return config.NewBasicAuthRoundTripper(config.NewInlineSecret(auth.Basic.Username), config.NewInlineSecret(s.values[auth.Basic.Password]), next), nil
	case auth.SigV4 != nil:
		return s.signed(auth.SigV4, next), nil
	case auth.OAuth2 != nil || auth.Google != nil || auth.Azure != nil:
		return s.withTokens(endpoint, next)
	default:
		return next, nil
	}
}

func (s *session) signed(spec *v1alpha1.SigV4, next http.RoundTripper) http.RoundTripper {
	return &lazyTransport{build: func(ctx context.Context) (http.RoundTripper, error) {
		return sigv4.NewSigV4RoundTripper(&sigv4.SigV4Config{
			Region: spec.Region, RoleARN: spec.RoleARN, ExternalID: spec.ExternalID, ServiceName: spec.Service,
			AccessKey: s.values.Of(spec.AccessKeyID), SecretKey: config.Secret(s.values.Of(spec.SecretAccessKey)),
		}, next, sigv4.WithContext(ctx))
	}}
}

func (s *session) withTokens(endpoint v1alpha1.Endpoint, next http.RoundTripper) (http.RoundTripper, error) {
	ctx, err := s.tokenContext(endpoint)
	if err != nil {
		return nil, err
	}
	switch auth := endpoint.Auth; {
	case auth.OAuth2 != nil:
		grant := clientcredentials.Config{
			ClientID: auth.OAuth2.ClientID, ClientSecret: s.values[auth.OAuth2.ClientSecret],
			TokenURL: string(auth.OAuth2.TokenURL), Scopes: auth.OAuth2.Scopes, EndpointParams: url.Values{},
		}
		for name, value := range auth.OAuth2.EndpointParams {
			grant.EndpointParams.Set(name, value)
		}
		return bearing(grant.TokenSource(ctx), next), nil
	case auth.Azure != nil:
		source, err := newAzureTokens(*auth.Azure, s.values.Of(auth.Azure.ClientSecret), ctx.Value(oauth2.HTTPClient).(*http.Client))
		return bearing(source, next), err
	case auth.Google.Credentials != nil:
		// Only a service account's key: other credential files can name a program to run or a file to read.
		key, err := google.JWTConfigFromJSON([]byte(s.values.Of(auth.Google.Credentials)), googleScope)
		if err != nil {
			return nil, errors.New("auth.google.credentials: is not a service account's JSON key")
		}
		return bearing(key.TokenSource(ctx), next), nil
	default:
		return &lazyTransport{build: func(context.Context) (http.RoundTripper, error) {
			source, err := google.DefaultTokenSource(ctx, googleScope)
			return bearing(source, next), err
		}}, nil
	}
}

// tokenContext carries the client for the token endpoint. That is another server, and may be a public one: it is
// trusted by the system's roots as well as the provider's CA, under its own name, and is sent none of the headers.
func (s *session) tokenContext(endpoint v1alpha1.Endpoint) (context.Context, error) {
	pool, err := s.newPool(endpoint)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if endpoint.TLS != nil {
		roots.AppendCertsFromPEM([]byte(s.values.Of(endpoint.TLS.CA)))
	}
	pool.TLSClientConfig.RootCAs, pool.TLSClientConfig.ServerName = roots, ""
	return context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{
		Transport: pool, Timeout: tokenTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}), nil
}

func bearing(source oauth2.TokenSource, next http.RoundTripper) http.RoundTripper {
	return &oauth2.Transport{Source: markedTokenSource{source}, Base: next}
}

type markedTokenSource struct{ oauth2.TokenSource }

func (m markedTokenSource) Token() (*oauth2.Token, error) {
	token, err := m.TokenSource.Token()
	if err != nil {
		return nil, signInError{err}
	}
	return token, nil
}

// A signInError is a failure to get credentials, as against a failure of the backend.
type signInError struct{ error }

func (e signInError) Unwrap() error { return e.error }

// A lazyTransport is built at its first use, since building it fetches credentials.
type lazyTransport struct {
	build func(context.Context) (http.RoundTripper, error)

	mu    sync.Mutex
	built http.RoundTripper
}

func (l *lazyTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	transport, err := l.get(req.Context())
	if err != nil {
		return nil, signInError{err}
	}
	return transport.RoundTrip(req)
}

func (l *lazyTransport) get(ctx context.Context) (http.RoundTripper, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.built == nil {
		built, err := l.build(ctx)
		if err != nil {
			return nil, err
		}
		l.built = built
	}
	return l.built, nil
}
