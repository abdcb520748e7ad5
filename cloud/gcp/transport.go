package gcp

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/oauth2"

	"sluice.dev/sluice/cloud/internal/account"
)

// instanceFields leaves out the rest, above all the metadata, in which each of GKE's VMs has its boot scripts.
const instanceFields = "nextPageToken,items.name,items.status,items.machineType,items.guestAccelerators,items.scheduling,items.resourceStatus.reservationConsumptionInfo"

var errTooManyPages = errors.New("too many pages")

// A readTransport carries the requests of one read. It does what the SDK's listings do not: they leave the context off
// their requests, and follow empty pages without end.
type readTransport struct {
	ctx         context.Context
	token       *oauth2.Token
	userProject string
	next        http.RoundTripper

	mu    sync.Mutex
	pages map[string]int
}

func (t *readTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	t.mu.Lock()
	t.pages[req.URL.Path]++
	pages := t.pages[req.URL.Path]
	t.mu.Unlock()
	if pages > account.MaxPages {
		return nil, errTooManyPages
	}
	req = req.Clone(t.ctx)
	t.token.SetAuthHeader(req)
	if t.userProject != "" && strings.Contains(req.URL.Path, "/quotaInfos/") {
		req.Header.Set("X-Goog-User-Project", t.userProject)
	}
	if strings.HasSuffix(req.URL.Path, "/instances") {
		req.Header.Set("X-Goog-FieldMask", instanceFields)
	}
	return t.next.RoundTrip(req)
}
