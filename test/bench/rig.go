package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	batchv1 "k8s.io/api/batch/v1"

	"sluice.dev/sluice/test/internal/testbed"
)

// loops is how many requests the benchmark has in flight, as many as Sluice has.
const loops = 8

// A rig is a fresh test bed with Sluice on it, and a proxy before Prometheus that sees every reading.
type rig struct {
	ctx        context.Context
	bed        *testbed.Bed
	prometheus *testbed.Prometheus
	sluice     *replica

	reads atomic.Int64
	// openedAt is when the first reply with the value open passed the proxy.
	openedAt atomic.Pointer[time.Time]
	// overAt is the same for a value below 0.
	overAt atomic.Pointer[time.Time]
}

const open = 123456

// A failure ends a part, from however deep.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func measure(ctx context.Context, part func(*rig)) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	r := &rig{ctx: ctx}
	defer func() {
		cancel()
		cause := recover()
		r.bed.Stop(false)
		if known, ok := cause.(failure); ok {
			err = known.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	r.bed, err = testbed.Start(ctx, testbed.Options{})
	must(err)
	r.prometheus, err = r.bed.StartPrometheus(ctx)
	must(err)
	upstream, err := url.Parse(r.prometheus.URL)
	must(err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:        func(p *httputil.ProxyRequest) { p.SetURL(upstream); p.Out.Header.Del("Accept-Encoding") },
		ModifyResponse: r.sawReply,
	})
	defer proxy.Close()
	r.apply(`{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: prometheus}, spec: {prometheus: {url: %q}}}`, proxy.URL)
	r.sluice = r.startReplica()
	part(r)
	return nil
}

func (r *rig) sawReply(resp *http.Response) error {
	body, err := io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(body))
	if r.reads.Add(1); bytes.Contains(body, fmt.Appendf(nil, `"%d"`, open)) {
		r.openedAt.CompareAndSwap(nil, new(time.Now()))
	}
	if bytes.Contains(body, []byte(`,"-`)) {
		r.overAt.CompareAndSwap(nil, new(time.Now()))
	}
	return err
}

func (r *rig) apply(format string, args ...any) {
	must(r.bed.Apply(r.ctx, fmt.Sprintf(format, args...)))
}

func (r *rig) await(done func() bool, what string) {
	must(testbed.Await(r.ctx, time.Hour, func(context.Context) error {
		if !done() {
			return fmt.Errorf("waiting until %s", what)
		}
		return nil
	}))
}

func (r *rig) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.ctx.Done():
		must(r.ctx.Err())
	}
}

const (
	threshold = "threshold: {above: 1}"
	headroom  = "headroom: {demand: workload.pods, settle: 1h}"
)

// policy has one gate, on the series of its own name, and any more that are given.
func (r *rig) policy(name, rule, hold string, moreGates ...string) {
	gates := append([]string{fmt.Sprintf("{name: gate, provider: prometheus, ttl: 1s, promql: {query: 'sum(%s)', %s}}", name, rule)}, moreGates...)
	r.apply("{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: %s}, spec: {backoff: {hold: %s}, gates: [%s]}}\n---%s",
		name, hold, strings.Join(gates, ", "), testbed.CheckManifest(name))
}

func (r *rig) queue(name string, checks ...string) {
	must(r.bed.CreateQueue(r.ctx, testbed.Queue{Name: name, Namespaces: []string{name}, GPUs: 1_000_000, Checks: checks}))
}

func (r *rig) inParallel(count int, each func(i int) error) {
	var group errgroup.Group
	group.SetLimit(loops)
	for i := range count {
		group.Go(func() error { return each(i) })
	}
	must(group.Wait())
}

func job(queue string, i int) *batchv1.Job {
	return testbed.NewJob(queue, fmt.Sprintf("job-%05d", i), queue, 1)
}

// writes counts Sluice's requests to a namespace's Workloads since a time: those that were made, and the conflicts.
func (r *rig) writes(namespace string, since time.Time) (made, failed int) {
	all, err := r.bed.SluiceWrites()
	must(err)
	for _, write := range all {
		switch {
		case write.Object.Namespace != namespace || write.At.Before(since):
		case write.Response.Code == http.StatusOK:
			made++
		default:
			failed++
		}
	}
	return made, failed
}
