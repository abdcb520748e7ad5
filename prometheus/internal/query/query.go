// Package query runs PromQL through client_golang, and refuses the replies that the library would misread.
package query

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/webclient"
	"sluice.dev/sluice/providers"
)

// A Client queries one provider.
type Client struct {
	Web *webclient.Client
	// AzureMonitor is set if the server has its limits.
	AzureMonitor bool

	// plainOnly is set once the server has refused other servers' parameters.
	plainOnly atomic.Bool
}

// Instant evaluates a query at the server's own time. A scalar comes back as one series with no labels.
func (c *Client) Instant(ctx context.Context, promQL string) (model.Vector, error) {
	return c.instant(ctx, promQL, time.Time{}, 0)
}

// instant leaves a time or lookback that is zero to the server.
func (c *Client) instant(ctx context.Context, promQL string, at time.Time, lookback time.Duration) (model.Vector, error) {
	value, _, _, err := promv1.NewAPI(&transport{c, lookback}).Query(ctx, promQL, at, timeoutOf(ctx))
	if known, ok := errors.AsType[*providers.ReadError](err); ok {
		return nil, known
	}
	switch result := value.(type) {
	case model.Vector:
		return result, nil
	case *model.Scalar:
		return model.Vector{{Value: result.Value, Timestamp: result.Timestamp}}, nil
	default:
		// The library's error would repeat the reply.
		return nil, &providers.ReadError{Summary: notAResult}
	}
}

// timeoutOf tells the server how long it will be waited for.
func timeoutOf(ctx context.Context) promv1.Option {
	deadline, ok := ctx.Deadline()
	if !ok {
		return promv1.WithTimeout(0)
	}
	return promv1.WithTimeout(max(time.Second, time.Until(deadline).Round(time.Second)))
}

// transport is client_golang's low-level client, over the provider's connection.
type transport struct {
	*Client
	lookback time.Duration
}

func (*transport) URL(endpoint string, _ map[string]string) *url.URL { return &url.URL{Path: endpoint} }

func (t *transport) Do(ctx context.Context, req *http.Request) (*http.Response, []byte, error) {
	request := webclient.Request{Path: req.URL.Path, Query: req.URL.Query()}
	if req.Body != nil {
		form, err := io.ReadAll(req.Body)
		if err != nil {
			return nil, nil, err
		}
		if request.Form, err = url.ParseQuery(string(form)); err != nil {
			return nil, nil, err
		}
	}
	reply, err := t.askForWholeData(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if req.Method != http.MethodPost || !meansGetOnly(reply.Status) {
		if err := inspect(reply, strings.HasSuffix(request.Path, "/query_range")); err != nil {
			return nil, nil, err
		}
	}
	return &http.Response{StatusCode: reply.Status}, reply.Body, nil
}

// askForWholeData tells Thanos and VictoriaMetrics not to answer from part of the data. Without nocache, the latter
// also leaves out the last 30 seconds, and so shows room that is gone. Other servers ignore these parameters, except
// Google's, which cannot be known by its address when it is behind its own proxy. It is sent no lookback either.
func (t *transport) askForWholeData(ctx context.Context, plain webclient.Request) (*webclient.Reply, error) {
	if !t.plainOnly.Load() {
		request := plain
		request.Query = url.Values{"partial_response": {"false"}, "deny_partial_response": {"1"}, "nocache": {"1"}}
		if t.lookback > 0 {
			request.Query.Set("lookback_delta", strconv.FormatFloat(t.lookback.Seconds(), 'f', -1, 64))
		}
		maps.Copy(request.Query, plain.Query)
		reply, err := t.Web.Do(ctx, request)
		if err != nil || reply.Status != http.StatusBadRequest || !bytes.Contains(reply.Body, []byte("Cannot bind query parameter")) {
			return reply, err
		}
		t.plainOnly.Store(true)
	}
	return t.Web.Do(ctx, plain)
}

// meansGetOnly reports the statuses on which client_golang repeats a POST as a GET.
func meansGetOnly(status int) bool {
	return status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented || status == http.StatusForbidden
}
