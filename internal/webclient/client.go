// Package webclient reaches a provider's Endpoint: TLS, credentials, limits, and errors fit to show.
package webclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/sessions"
	"sluice.dev/sluice/providers"
)

// MaxReplyBytes is the largest reply that is read, after decompression.
const MaxReplyBytes = 16 << 20

// A Client is the connection to one Endpoint. It starts afresh whenever one of its Secrets changes.
type Client struct {
	endpoint v1alpha1.Endpoint
	base     *url.URL
	secrets  providers.Secrets
	sessions sessions.Keeper[*session]
}

// Backend returns the kind of provider whose Endpoint is in the named field.
func Backend(name string, field func(v1alpha1.GateProviderSpec) *v1alpha1.Endpoint) providers.Backend {
	return providers.Backend{Name: name, Connect: func(spec v1alpha1.GateProviderSpec, source providers.Secrets) (providers.Connection, error) {
		return New(*field(spec), source)
	}}
}

// New checks what the schema cannot, and does no I/O.
func New(endpoint v1alpha1.Endpoint, source providers.Secrets) (*Client, error) {
	base, err := url.Parse(string(endpoint.URL))
	if err != nil {
		return nil, fmt.Errorf("url: %w", errors.Unwrap(err))
	}
	if endpoint.TLS != nil && base.Scheme != "https" {
		return nil, errors.New("tls: has no effect unless url starts with https://")
	}
	if err := checkHeaders(endpoint); err != nil {
		return nil, err
	}
	return &Client{endpoint: endpoint, base: base, secrets: source}, nil
}

// IsAzureMonitor reports whether the server is Azure Monitor, which is also reached with plain OAuth2.
func (c *Client) IsAzureMonitor() bool {
	auth := c.endpoint.Auth
	return auth != nil && auth.Azure != nil || strings.Contains(c.base.Hostname(), ".prometheus.monitor.azure.")
}

// Check implements providers.Connection.
func (c *Client) Check(ctx context.Context) error {
	_, release, err := c.use(ctx)
	if err != nil {
		return err
	}
	release()
	return nil
}

// Close implements providers.Connection.
func (c *Client) Close() { c.sessions.Close() }

func (c *Client) use(ctx context.Context) (s *session, release func(), err error) {
	values, err := secrets.Resolve(ctx, c.secrets, secretRefs(c.endpoint)...)
	if err != nil {
		return nil, nil, err
	}
	s, release, err = c.sessions.Use(values, func(dial sessions.Dial) (*session, error) {
		return newSession(c.endpoint, values, dial)
	})
	if err != nil {
		return nil, nil, &providers.ReadError{Summary: "the provider's credentials are unusable", Detail: values.Redact(err.Error())}
	}
	return s, release, nil
}

// A Request is a GET of a path below the Endpoint's URL or, with a Form, a POST.
type Request struct {
	Path        string
	Query, Form url.Values
}

// Do returns the reply, whatever its status. Its errors are *providers.ReadError.
func (c *Client) Do(ctx context.Context, request Request) (*Reply, error) {
	s, release, err := c.use(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	req, err := c.newRequest(ctx, request)
	if err != nil {
		return nil, s.explain(err)
	}
	// The transport alone, unlike an http.Client, follows no redirects.
	resp, err := s.transport.RoundTrip(req)
	if err != nil {
		return nil, s.explain(errors.Join(err, ctx.Err()))
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxReplyBytes+1))
	if err != nil {
		return nil, s.explain(errors.Join(err, ctx.Err()))
	}
	if len(body) > MaxReplyBytes {
		return nil, &providers.ReadError{Summary: "the reply is larger than 16 MiB"}
	}
	if resp.StatusCode == http.StatusUnauthorized {
		// A token may have been revoked before its time.
		c.sessions.Discard(s)
	}
	return newReply(resp, body, s.values), nil
}

func (c *Client) newRequest(ctx context.Context, request Request) (*http.Request, error) {
	target := c.base.JoinPath(request.Path)
	if !strings.HasPrefix(target.Path, "/") {
		target.Path = "/" + target.Path
	}
	query := url.Values{}
	maps.Copy(query, request.Query)
	for name, value := range c.endpoint.QueryParams {
		query.Set(name, value)
	}
	// SigV4 wants a space as %20, which every server understands.
	target.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	if request.Form == nil {
		return http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), strings.NewReader(request.Form.Encode()))
	if err == nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return req, err
}
