package aws

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
)

var errNotAWS = errors.New("the reply is not one of AWS's")

// A checkedTransport refuses a successful reply that is not an XML API's own. The SDK would read an empty body, or a
// proxy's page, as a listing with nothing in it, and so as no usage.
type checkedTransport struct{ next http.RoundTripper }

func (t checkedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if isJSON := req.Header.Get("X-Amz-Target") != ""; err != nil || isJSON || resp.StatusCode != http.StatusOK {
		return resp, err
	}
	body := bufio.NewReader(resp.Body)
	// The root element, such as DescribeInstancesResponse, comes well within this.
	start, err := body.Peek(256)
	if unread := err != nil && !errors.Is(err, io.EOF); unread {
		return resp, nil //nolint:nilerr // The SDK meets the same error as it reads.
	}
	if !bytes.Contains(start, []byte("Response")) {
		return nil, errors.Join(errNotAWS, resp.Body.Close())
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{body, resp.Body}
	return resp, nil
}
