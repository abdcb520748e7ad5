package account

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"k8s.io/utils/ptr"

	"sluice.dev/sluice/internal/sessions"
	"sluice.dev/sluice/providers"
)

const (
	// CatalogLifetime is how long instance types and zones are kept.
	CatalogLifetime = time.Hour
	// MaxPages ends a listing whose tokens never do.
	MaxPages = 1000
	// SignInTimeout bounds the fetching of a token, which outlives any one read.
	SignInTimeout = 10 * time.Second
	// ClockMargin is for the API server's clock. A VM takes its quota when it is made, well before its Node joins.
	ClockMargin = 10 * time.Second

	maxReplyBytes = 16 << 20
	// maxReplyItems counts JSON objects and EC2's list items, since an SDK makes some 900 bytes of an empty one.
	// Real ones take so many bytes that the other limit comes first.
	maxReplyItems = 200_000
)

// TooManyPages is the error of a listing that passed MaxPages.
func TooManyPages(call string) error {
	return &providers.ReadError{Summary: fmt.Sprintf("%s did not end within %d pages", call, MaxPages)}
}

// Of stands the zero value in for a field that a reply leaves out.
func Of[T any](field *T) T {
	var zero T
	return ptr.Deref(field, zero)
}

// Kept holds slow-changing answers by key. Each is kept as it arrives, so a read that times out still gets further
// than the last.
type Kept[V any] struct {
	entries sync.Map
}

type entry[V any] struct {
	value V
	at    time.Time
}

// Get calls fetch unless it has an answer younger than lifetime. A failure is not kept.
func (k *Kept[V]) Get(key string, lifetime time.Duration, fetch func() (V, error)) (V, error) {
	stored, _ := k.entries.Load(key)
	if known, ok := stored.(entry[V]); ok && time.Since(known.at) < lifetime {
		return known.value, nil
	}
	began := time.Now()
	value, err := fetch()
	if err == nil {
		k.entries.Store(key, entry[V]{value, began})
	}
	return value, err
}

// A Transport refuses replies past a bound.
type Transport struct{ *http.Transport }

// NewTransport is for one session.
func NewTransport(dial sessions.Dial) Transport {
	return Transport{&http.Transport{
		DialContext: dial, Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: 8, IdleConnTimeout: 90 * time.Second,
	}}
}

var errTooManyItems = errors.New("too many items")

// RoundTrip has the whole reply before an SDK decodes any. A refusal comes when the body is read, so that it is not retried.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.Transport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxReplyBytes))
	_ = resp.Body.Close()
	if err == nil && bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("<item")) > maxReplyItems {
		err = errTooManyItems
	}
	if resp.Body = io.NopCloser(bytes.NewReader(body)); err != nil {
		resp.Body = io.NopCloser(failedRead{err})
	}
	return resp, nil
}

type failedRead struct{ err error }

func (f failedRead) Read([]byte) (int, error) { return 0, f.err }

// Client follows no redirect, which could take credentials elsewhere.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Summarize words a failure that is no answer of the API's.
func Summarize(call string, err error) string {
	var timeout interface{ Timeout() bool }
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return "the reply to " + call + " is larger than 16 MiB"
	case errors.Is(err, errTooManyItems):
		return "the reply to " + call + " has more than 200,000 items"
	case errors.As(err, &timeout) && timeout.Timeout():
		return call + " was not answered in time"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the reply to " + call + " was cut short"
	default:
		return call + " failed"
	}
}

// ReadTimeout allows for the first read, which pages through every instance type.
const ReadTimeout = 30 * time.Second
