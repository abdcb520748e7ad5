// Package http is the http gate: a cached JSON GET, judged by CEL.
package http

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/webclient"
	"sluice.dev/sluice/providers"
)

const (
	name = "http"
	// maxValues keeps a decoded reply under 100 MiB, whatever its shape.
	maxValues = 250_000
)

// Backend connects to a GateProvider's http.
func Backend() providers.Backend {
	return webclient.Backend(name, func(spec v1alpha1.GateProviderSpec) *v1alpha1.Endpoint { return spec.HTTP })
}

// Type builds http gates.
func Type() providers.Type {
	return providers.Type{Name: name, Backends: []string{name}, New: newGate, Waivable: func(v1alpha1.Gate) bool { return true }}
}

type gate struct {
	web     *webclient.Client
	spec    *v1alpha1.HTTPGate
	request webclient.Request
	open    *expr.Program[bool]
}

func newGate(config providers.Config) (providers.Gate, error) {
	spec := config.Spec.HTTP
	web, ok := config.Connection.(*webclient.Client)
	if !ok {
		return nil, errors.New("provider: is not an http provider")
	}
	path, err := url.Parse(spec.Path)
	if err != nil {
		return nil, fmt.Errorf("path: %w", errors.Unwrap(err))
	}
	// The provider's credentials are lent for what lies below its URL.
	if slices.Contains(strings.Split(path.Path, "/"), "..") {
		return nil, errors.New("path: must not have .. in it")
	}
	query, err := url.ParseQuery(path.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("path: %w", err)
	}
	open, err := expr.ResponseBool(spec.Open)
	if err != nil {
		return nil, fmt.Errorf("open: %w", err)
	}
	return &gate{web, spec, webclient.Request{Path: path.EscapedPath(), Query: query}, open}, nil
}

func (g *gate) Key() string { return cmp.Or(g.spec.Path, ".") }

func (g *gate) NamedResources() map[string][]string {
	return map[string][]string{"open": g.open.Resources()}
}

type document struct {
	raw   []byte
	value any
}

func (g *gate) Read(ctx context.Context) (providers.Reading, error) {
	reply, err := g.web.Do(ctx, g.request)
	if err != nil {
		return nil, err
	}
	if reply.Status == 206 || reply.Status/100 != 2 {
		return nil, reply.StatusError(string(reply.Body))
	}
	if reply.HasMoreValuesThan(maxValues) {
		return nil, &providers.ReadError{Summary: "the reply has more than 250,000 JSON values"}
	}
	// Files served as they were saved may begin with a byte order mark, which JSON lets a reader ignore.
	doc := &document{raw: bytes.TrimPrefix(reply.Body, []byte("\ufeff"))}
	if json.Unmarshal(doc.raw, &doc.value) != nil {
		return nil, &providers.ReadError{Summary: "the reply is not JSON", Detail: reply.Quote(string(reply.Body))}
	}
	return doc, nil
}

type view struct {
	// document stays the same pointer while the reply does not change, so that answers about it can be kept.
	document *document
	readAt   time.Time
	// common is the answer for every Workload, if the expression does not look at them.
	common *answer
	// tooSlow is set once the expression has run out of time on any Workload.
	tooSlow atomic.Bool
	// openToSome is set once a Workload has passed, so that the others are held for a reason of their own.
	openToSome atomic.Bool
}

type answer struct {
	document *document
	open     bool
	err      error
}

func (g *gate) Prepare(reading providers.Reading, readAt time.Time, previous providers.Reading) providers.Reading {
	doc, _ := reading.(*document)
	if before, ok := previous.(*view); ok && bytes.Equal(before.document.raw, doc.raw) {
		return &view{document: before.document, readAt: readAt, common: before.common}
	}
	v := &view{document: doc, readAt: readAt}
	if !g.open.UsesWorkload() {
		v.common = new(g.evaluate(doc, nil))
	}
	return v
}

func (g *gate) evaluate(doc *document, workload *providers.Workload) answer {
	open, err := g.open.EvalResponse(workload, doc.value)
	return answer{doc, open, err}
}

type lastAnswer struct {
	sync.Mutex
	answer
}

func (g *gate) Judge(reading providers.Reading, workload *providers.Workload, _ providers.Ledger) providers.Verdict {
	v, ok := reading.(*view)
	if !ok {
		return providers.Verdict{}
	}
	if v.common != nil {
		return g.verdict(*v.common, v.readAt)
	}
	last := providers.Memo(workload, g, func() *lastAnswer { return &lastAnswer{} })
	last.Lock()
	defer last.Unlock()
	if last.document != v.document {
		last.answer = g.evaluate(v.document, workload)
	}
	if errors.Is(last.err, expr.ErrTooSlow) {
		v.tooSlow.Store(true)
	}
	verdict := g.verdict(last.answer, v.readAt)
	if last.open {
		v.openToSome.Store(true)
	}
	verdict.Own = last.err != nil || v.openToSome.Load()
	return verdict
}

func (g *gate) verdict(a answer, readAt time.Time) providers.Verdict {
	if a.err != nil {
		return providers.Verdict{Reason: "ExpressionFailed", Message: providers.Textf("open failed: %s", a.err)}
	}
	if a.open {
		return providers.Verdict{State: providers.Open, Reason: "Allowed", Message: providers.Textf("the backend's reply at %s allows it", text.Clock(readAt))}
	}
	return providers.Verdict{State: providers.Closed, Reason: "Refused", Message: providers.Textf("the backend's reply at %s does not allow it", text.Clock(readAt))}
}

func (g *gate) Describe(reading providers.Reading, _ providers.Ledger) providers.Description {
	v, ok := reading.(*view)
	if !ok {
		return providers.Description{}
	}
	if v.tooSlow.Load() {
		return providers.Description{Message: "open failed: " + expr.ErrTooSlow.Error()}
	}
	if v.common == nil {
		return providers.Description{State: providers.Open, Message: "the backend answers; the verdict depends on the Workload"}
	}
	verdict := g.verdict(*v.common, v.readAt)
	return providers.Description{State: verdict.State, Message: verdict.Message.String() + "; open is " + string(g.spec.Open)}
}
