package azure

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// afterThrottle lets the bucket of 250 reads refill at 25 a second.
const afterThrottle = 10 * time.Second

// A refusal is a failure that asking again will not mend.
type refusal struct{ *providers.ReadError }

func (r refusal) Unwrap() error { return r.ReadError }

// explain words the failure of the call that a role's action allows.
func (s *session) explain(action string, err error) error {
	failure := s.failure(account.Summarize(action, err), err)
	reply, answered := errors.AsType[*azcore.ResponseError](err)
	switch {
	case !answered:
	case reply.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.ParseUint(reply.RawResponse.Header.Get("Retry-After"), 10, 16)
		failure.Summary, failure.RetryAfter = "Azure is throttling "+action, max(afterThrottle, time.Duration(seconds)*time.Second)
	case reply.StatusCode == http.StatusForbidden:
		failure.Summary = "Sluice lacks the Azure permission " + action
		return refusal{failure}
	case reply.StatusCode == http.StatusUnauthorized:
		failure.Summary = "Azure refused Sluice's credentials"
	case reply.StatusCode == http.StatusNotFound:
		failure.Summary = action + " found nothing by that name"
		return refusal{failure}
	case reply.StatusCode == http.StatusBadRequest:
		failure.Summary = "Azure does not take the call " + action + " here"
		return refusal{failure}
	}
	return failure
}

func (s *session) failure(summary string, err error) *providers.ReadError {
	// The SDK sets the reply off with long rules, and ends with Azure's own words.
	detail := strings.ReplaceAll(s.values.Redact(err.Error()), strings.Repeat("-", 80), "")
	return &providers.ReadError{Summary: summary, Detail: text.Line(detail, 700)}
}
