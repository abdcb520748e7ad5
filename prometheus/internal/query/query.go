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

	// plainOnly is set once the server has refused other servers' parameters.
	plainOnly atomic.Bool
}

// Instant evaluates a query at the server's own time. A scalar comes back as one series with no labels.
func (c *Client) Instant(ctx context.Context, promQL string) (model.Vector, error) {
	var options []promv1.Option
	if deadline, ok := ctx.Deadline(); ok {
		options = append(options, promv1.WithTimeout(max(time.Second, time.Until(deadline).Round(time.Second))))
	}
	value, _, _, err := promv1.NewAPI((*transport)(c)).Query(ctx, promQL, time.Time{}, options...)
	if known, ok := errors.AsType[*providers.ReadError](err); ok {
		return nil, known
	}
	switch result := value.(type) {
	case model.Vector:
		return result, nil
	case *model.Scalar:
		return model.Vector{{Value: result.Value}}, nil
	default:
		// The library's error would repeat the reply.
		return nil, &providers.ReadError{Summary: notAResult}
	}
}

// transport is client_golang's low-level client, over the provider's connection.
type transport Client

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
// Google's, which cannot be known by its address when it is behind its own proxy.
func (t *transport) askForWholeData(ctx context.Context, plain webclient.Request) (*webclient.Reply, error) {
	if !t.plainOnly.Load() {
		request := plain
		request.Query = url.Values{"partial_response": {"false"}, "deny_partial_response": {"1"}, "nocache": {"1"}}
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
