package aws

import (
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// afterThrottle lets EC2's bucket of 100 calls refill at 20 a second. The autoscaler draws on it too.
const afterThrottle = 5 * time.Second

var (
	denials  = []string{"UnauthorizedOperation", "AccessDenied", "AccessDeniedException"}
	badLogin = []string{"AuthFailure", "InvalidClientTokenId", "SignatureDoesNotMatch", "UnrecognizedClientException", "InvalidSignatureException", "ExpiredToken", "ExpiredTokenException"}
)

// A denial is a failure for want of a permission.
type denial struct{ *providers.ReadError }

func (d denial) Unwrap() error { return d.ReadError }

func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// explain words the failure of the call that an IAM action allows.
func (s *session) explain(action string, err error) error {
	if err == nil {
		return nil
	}
	failure := s.failure(account.Summarize(action, err), err)
	_, throttled := retry.DefaultThrottleErrorCodes[codeOf(err)]
	switch {
	case throttled:
		failure.Summary, failure.RetryAfter = "AWS is throttling "+action, afterThrottle
	case slices.Contains(denials, codeOf(err)):
		failure.Summary = "Sluice lacks the AWS permission " + action
		return denial{failure}
	case slices.Contains(badLogin, codeOf(err)):
		failure.Summary = "AWS refused Sluice's credentials"
	}
	return failure
}

func (s *session) explainSignIn(err error) error {
	if call, ok := errors.AsType[*smithy.OperationError](err); ok && call.OperationName == "AssumeRole" && codeOf(err) != "" {
		return s.explain("sts:AssumeRole", err)
	}
	return s.failure("Sluice could not sign in to AWS", err)
}

func (s *session) failure(summary string, err error) *providers.ReadError {
	return &providers.ReadError{Summary: summary, Detail: text.Line(s.values.Redact(err.Error(), s.spec.ExternalID), 400)}
}
