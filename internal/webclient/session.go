package webclient

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/common/config"
	"golang.org/x/net/http/httpguts"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/sessions"
)

// A session is a transport built from one set of Secret values.
type session struct {
	values    secrets.Values
	transport http.RoundTripper
	dial      sessions.Dial
}

func newSession(endpoint v1alpha1.Endpoint, values secrets.Values, dial sessions.Dial) (*session, error) {
	s := &session{values: values, dial: dial}
	pool, err := s.newPool(endpoint)
	if err != nil {
		return nil, err
	}
	authenticated, err := s.authenticate(endpoint, repeatable{pool})
	if err != nil {
		return nil, err
	}
	headers := &config.Headers{Headers: map[string]config.Header{}}
	for name, value := range endpoint.Headers {
		headers.Headers[name] = config.Header{Values: []string{value}}
	}
	for name, ref := range endpoint.SecretHeaders {
		headers.Headers[name] = config.Header{Values: []string{values[ref]}}
	}
	s.transport = config.NewUserAgentRoundTripper("sluice", config.NewHeadersRoundTripper(headers, authenticated))
	return s, nil
}

// repeatable lets net/http send a query again if an idle connection turns out to be closed, as it does any GET.
// The header has no value and is not sent, so it is set after a request has been signed.
type repeatable struct{ next http.RoundTripper }

func (r repeatable) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if _, set := req.Header["Idempotency-Key"]; !set {
		req.Header["Idempotency-Key"] = nil
	}
	return r.next.RoundTrip(req)
}

// newPool makes the transport itself, as the one that config builds takes no compressed replies.
func (s *session) newPool(endpoint v1alpha1.Endpoint) (*http.Transport, error) {
	var settings config.TLSConfig
	if t := endpoint.TLS; t != nil {
		settings = config.TLSConfig{
			CA: s.values.Of(t.CA), Cert: s.values.Of(t.Cert), Key: config.Secret(s.values.Of(t.Key)),
			ServerName: t.ServerName, InsecureSkipVerify: t.InsecureSkipVerify,
		}
	}
	tlsConfig, err := config.NewTLSConfig(&settings)
	if err != nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	pool := &http.Transport{
		DialContext: s.dial, Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 90 * time.Second, MaxIdleConnsPerHost: 16,
		// Without pings, every read would go on sharing a connection whose other end has vanished.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	}
	if endpoint.ProxyURL != "" {
		proxy, err := url.Parse(string(endpoint.ProxyURL))
		if err != nil {
			return nil, fmt.Errorf("proxyURL: %w", errors.Unwrap(err))
		}
		pool.Proxy = http.ProxyURL(proxy)
	}
	return pool, nil
}

func checkHeaders(endpoint v1alpha1.Endpoint) error {
	for _, name := range slices.Sorted(maps.Keys(endpoint.Headers)) {
		if _, reserved := config.ReservedHeaders[http.CanonicalHeaderKey(name)]; reserved {
			return fmt.Errorf("headers: %q cannot be set here; credentials go in auth or secretHeaders", name)
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(endpoint.Headers[name]) {
			return fmt.Errorf("headers: %q has a character in its name or value that HTTP does not allow", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(endpoint.SecretHeaders)) {
		_, reserved := config.ReservedHeaders[http.CanonicalHeaderKey(name)]
		ownScheme := http.CanonicalHeaderKey(name) == "Authorization" && endpoint.Auth == nil
		if reserved && !ownScheme || !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("secretHeaders: %q is not a header that can be set here", name)
		}
	}
	return nil
}

func secretRefs(endpoint v1alpha1.Endpoint) []*v1alpha1.SecretKeyRef {
	var refs []*v1alpha1.SecretKeyRef
	for _, name := range slices.Sorted(maps.Keys(endpoint.SecretHeaders)) {
		refs = append(refs, new(endpoint.SecretHeaders[name]))
	}
	if t := endpoint.TLS; t != nil {
		refs = append(refs, t.CA, t.Cert, t.Key)
	}
	switch auth := endpoint.Auth; {
	case auth == nil:
	case auth.Basic != nil:
		refs = append(refs, &auth.Basic.Password)
	case auth.OAuth2 != nil:
		refs = append(refs, &auth.OAuth2.ClientSecret)
	case auth.SigV4 != nil:
		refs = append(refs, auth.SigV4.AccessKeyID, auth.SigV4.SecretAccessKey)
	case auth.Google != nil:
		refs = append(refs, auth.Google.Credentials)
	case auth.Azure != nil:
		refs = append(refs, auth.Azure.ClientSecret)
	default:
		refs = append(refs, auth.BearerToken)
	}
	return refs
}
