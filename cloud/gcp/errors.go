package gcp

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/googleapis/gax-go/v2/apierror"
	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// afterThrottle is half the minute by which Google counts calls.
const afterThrottle = 30 * time.Second

// A refusal is a failure that asking again will not mend.
type refusal struct{ *providers.ReadError }

func (r refusal) Unwrap() error { return r.ReadError }

// explain words the failure of the call that a permission allows.
func (k *call) explain(permission string, err error) error {
	if err == nil {
		return nil
	}
	failure := &providers.ReadError{Summary: account.Summarize(permission, err), Detail: text.Line(k.redact(err.Error()), 400)}
	reply, answered := errors.AsType[*googleapi.Error](err)
	switch {
	case !answered:
	case reply.Code == http.StatusTooManyRequests || hasReason(reply, "rateLimitExceeded", "userRateLimitExceeded", "RATE_LIMIT_EXCEEDED"):
		failure.Summary, failure.RetryAfter = "Google Cloud is throttling "+permission, afterThrottle
	case hasReason(reply, "accessNotConfigured", "SERVICE_DISABLED"):
		api, _, _ := strings.Cut(permission, ".")
		failure.Summary = fmt.Sprintf("the %s API is not enabled", api)
		return refusal{failure}
	case reply.Code == http.StatusForbidden:
		failure.Summary = "Sluice lacks the Google Cloud permission " + permission
		return refusal{failure}
	case reply.Code == http.StatusNotFound:
		failure.Summary = permission + " found nothing by that name"
		return refusal{failure}
	case reply.Code == http.StatusUnauthorized:
		failure.Summary = "Google Cloud refused Sluice's credentials"
	}
	return failure
}

// hasReason looks at both forms that Google's errors take.
func hasReason(reply *googleapi.Error, reasons ...string) bool {
	if parsed, ok := apierror.ParseError(reply, false); ok && slices.Contains(reasons, parsed.Reason()) {
		return true
	}
	return slices.ContainsFunc(reply.Errors, func(item googleapi.ErrorItem) bool { return slices.Contains(reasons, item.Reason) })
}

func explainSignIn(err error) error {
	detail := err.Error()
	// The token endpoint's reply may repeat the signed request.
	if reply, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		detail = fmt.Sprintf("the token endpoint answered %d", reply.Response.StatusCode)
	}
	return &providers.ReadError{Summary: "Sluice could not sign in to Google Cloud", Detail: text.Line(detail, 400)}
}
