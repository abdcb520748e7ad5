package azure

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

var (
	errOtherHost  = errors.New("the next page is on another host")
	errEmptyReply = errors.New("the reply is empty")
)

// A checkedTransport does what the SDK does not: it would follow a link to any host with the token, and read an empty
// body as a listing with nothing in it.
type checkedTransport struct {
	endpoint *url.URL
	next     http.RoundTripper
}

func (t checkedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	// Azure's own links spell out the port.
	host := func(u *url.URL) string { return u.Scheme + "://" + strings.TrimSuffix(u.Host, ":443") }
	if !strings.EqualFold(host(req.URL), host(t.endpoint)) {
		return nil, errOtherHost
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusOK {
		return resp, err
	}
	body := bufio.NewReader(resp.Body)
	if _, err := body.Peek(1); errors.Is(err, io.EOF) {
		return nil, errors.Join(errEmptyReply, resp.Body.Close())
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{body, resp.Body}
	return resp, nil
}
