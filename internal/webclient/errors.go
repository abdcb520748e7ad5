package webclient

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/oauth2"

	"sluice.dev/sluice/internal/secrets"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// maxQuote is how much of a server's own words an error repeats.
const maxQuote = 400

// A Reply is a server's whole answer.
type Reply struct {
	Status int
	Body   []byte

	retryAfter time.Duration
	values     secrets.Values
	credential string
}

func newReply(resp *http.Response, body []byte, values secrets.Values) *Reply {
	// Tokens that were fetched or encoded on the way are not among the Secrets' values.
	_, credential, _ := strings.Cut(resp.Request.Header.Get("Authorization"), " ")
	return &Reply{
		Status: resp.StatusCode, Body: body,
		retryAfter: parseRetryAfter(resp.Header.Get("Retry-After")), values: values, credential: credential,
	}
}

// Quote makes the server's words fit to show: short, printable, and without the credentials that it was sent.
func (r *Reply) Quote(words string) string {
	return text.Line(strings.TrimSpace(r.values.Redact(words, r.credential)), maxQuote)
}

// StatusError explains a status other than success, quoting the server's words to operators.
func (r *Reply) StatusError(words string) *providers.ReadError {
	// A proxy's error page says no more than the status does.
	if strings.HasPrefix(http.DetectContentType([]byte(words)), "text/html") {
		words = ""
	}
	status := strings.TrimSpace(fmt.Sprintf("%d %s", r.Status, http.StatusText(r.Status)))
	failure := &providers.ReadError{Summary: "the backend answered " + status, Detail: r.Quote(words), RetryAfter: r.retryAfter}
	switch {
	case r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden:
		failure.Summary = "the backend refused Sluice's credentials with " + status
	case r.Status == http.StatusNotFound:
		failure.Summary += ", so the path in the provider's url or the gate may be wrong"
	case r.Status/100 == 3:
		failure.Summary += ", and redirects are not followed"
		failure.Detail = "give the final address as the provider's url"
	}
	return failure
}

func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

func (s *session) explain(err error) *providers.ReadError {
	detail, _, _ := strings.Cut(err.Error(), "\n")
	// The token endpoint's reply may repeat the request, in encodings that Redact does not know.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		detail = fmt.Sprintf("the token endpoint answered %d %s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	return &providers.ReadError{Summary: summarize(err), Detail: text.Line(strings.TrimSpace(s.values.Redact(detail)), maxQuote)}
}

func summarize(err error) string {
	switch {
	case is[signInError](err):
		return "Sluice could not sign in to the backend"
	case errors.Is(err, context.DeadlineExceeded):
		return "the backend did not answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the backend refused the connection"
	case is[*net.DNSError](err):
		return "the backend's name could not be resolved"
	case is[*tls.CertificateVerificationError](err):
		return "the backend's certificate is not trusted"
	default:
		return "the connection to the backend failed"
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
