package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/webclient"
	"sluice.dev/sluice/providers"
)

const (
	maxSeries     = 50_000
	tooManySeries = "the reply has more than 50,000 series"
	// maxValues leaves the most series 35 labels each.
	maxValues     = 2_000_000
	tooManyValues = "the reply has more than 2,000,000 JSON values"
	aggregate     = "aggregate the query, as with max by (...)"
	noValue       = "the reply has a series with no value"
	notAResult    = "the reply is not a Prometheus query result"
)

type envelope struct {
	Status    string   `json:"status"`
	Error     string   `json:"error"`
	Warnings  []string `json:"warnings"`
	IsPartial bool     `json:"isPartial"`
	// Message is how AWS words a refusal.
	Message string `json:"message"`
	Data    struct {
		ResultType string          `json:"resultType"`
		Result     json.RawMessage `json:"result"`
	} `json:"data"`
}

// inspect passes only a whole, successful vector or scalar or, from a range query, a matrix.
func inspect(reply *webclient.Reply, ranged bool) *providers.ReadError {
	if reply.HasMoreValuesThan(maxValues) {
		return &providers.ReadError{Summary: tooManyValues, Detail: aggregate}
	}
	var body envelope
	malformed := json.Unmarshal(reply.Body, &body) != nil
	switch {
	case reply.Status != http.StatusOK || body.Status == "error":
		return refusal(reply, body)
	case malformed || body.Status != "success":
		return &providers.ReadError{Summary: notAResult, Detail: reply.Quote(string(reply.Body))}
	case body.IsPartial:
		return &providers.ReadError{Summary: "the reply is partial: some of the backend's storage did not answer"}
	}
	for _, warning := range body.Warnings {
		if !isHarmless(warning) {
			return &providers.ReadError{Summary: "the reply came with a warning, so it may be partial", Detail: reply.Quote(warning)}
		}
	}
	switch body.Data.ResultType {
	case "vector":
		return inspectSeries(body.Data.Result, inspectSample)
	case "scalar":
		return inspectPair(body.Data.Result)
	case "matrix":
		if ranged {
			return inspectSeries(body.Data.Result, inspectPoints)
		}
		return &providers.ReadError{Summary: "the query gives a range of values (a matrix), not one value for each series",
			Detail: "wrap the range in a function such as max_over_time", Misconfigured: true}
	case "string":
		return &providers.ReadError{Summary: "the query gives a string, not a number", Misconfigured: true}
	default:
		return &providers.ReadError{Summary: notAResult}
	}
}

// isHarmless knows the notes that Thanos and older Prometheus send as warnings, and that sort() does nothing in a range query.
func isHarmless(warning string) bool {
	return strings.HasPrefix(warning, "PromQL info") || strings.HasPrefix(warning, "PromQL warning: sort is ineffective")
}

func refusal(reply *webclient.Reply, body envelope) *providers.ReadError {
	failure := reply.StatusError(cmp.Or(body.Error, body.Message, string(reply.Body)))
	switch {
	case body.Status != "error":
	case strings.Contains(body.Error, "parse error") || strings.Contains(body.Error, "cannot parse"):
		// A syntax error quotes only the query. Other errors can quote series, which may be another tenant's.
		return &providers.ReadError{Summary: "the query was refused: " + failure.Detail, Misconfigured: true}
	case reply.Status == http.StatusBadRequest:
		failure.Summary, failure.Misconfigured = "the query was refused", true
	case reply.Status == http.StatusUnprocessableEntity || reply.Status == http.StatusOK:
		failure.Summary = "the query could not be evaluated"
	}
	return failure
}

// A series is one of a vector or of a matrix.
type series struct {
	Metric                    map[string]string
	Histogram                 *model.SampleHistogramPair
	Value, Values, Histograms json.RawMessage
}

// inspectSeries streams, so that a reply of countless tiny series is refused before they are held in memory.
func inspectSeries(result json.RawMessage, each func(series) *providers.ReadError) *providers.ReadError {
	// Old servers send this for no series.
	if string(result) == "null" {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(result))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('[') {
		return &providers.ReadError{Summary: notAResult}
	}
	for count := 1; decoder.More(); count++ {
		if count > maxSeries {
			return &providers.ReadError{Summary: tooManySeries, Detail: aggregate}
		}
		var one series
		if decoder.Decode(&one) != nil {
			return &providers.ReadError{Summary: notAResult}
		}
		if err := each(one); err != nil {
			return err
		}
	}
	return nil
}

func inspectSample(s series) *providers.ReadError {
	if s.Histogram != nil && s.Value == nil {
		return nil
	}
	return inspectPair(s.Value)
}

func inspectPoints(s series) *providers.ReadError {
	if s.Values == nil && s.Histograms == nil {
		return &providers.ReadError{Summary: noValue}
	}
	return nil
}

// inspectPair wants a time and a number. The library reads a value that is missing, or that it cannot parse, as 0.
func inspectPair(raw json.RawMessage) *providers.ReadError {
	var pair struct {
		at    float64
		value string
	}
	parts := []any{&pair.at, &pair.value}
	if json.Unmarshal(raw, &parts) != nil || len(parts) != 2 || parts[0] == nil || pair.value == "" {
		return &providers.ReadError{Summary: noValue}
	}
	if _, err := strconv.ParseFloat(pair.value, 64); err != nil {
		return &providers.ReadError{Summary: notAResult}
	}
	return nil
}
