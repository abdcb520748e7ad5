package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

const (
	namespace = "chaos"
	// seats is the size of the pool. Every Job takes one.
	seats = 10
	// backlog is how many more Jobs than seats are kept unfinished.
	backlog = 12
	// lag is how far the metric trails the truth, at the least.
	lag = time.Second
	// freeSeats gives nothing once the count is 3s old, so no reading trails by as much as settle. Without that, a
	// Prometheus that has just restarted would answer with the last sample from before.
	freeSeats = "sum(seats_free) and on () (time() - max(seats_counted_at) < 3)"
	settle    = 5 * time.Second
)

// queues each have a policy and a check of their own name, and share the pool.
var queues = []string{"red", "blue"}

// A meter exports how many seats were free a while ago.
type meter struct {
	mu   sync.Mutex
	free int
	at   time.Time
}

// serve returns the scrape config.
func (m *meter) serve(ctx context.Context) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		_, _ = fmt.Fprintf(w, "seats_free %d\nseats_counted_at %.3f\n", m.free, float64(m.at.UnixMilli())/1000)
	}))
	context.AfterFunc(ctx, server.Close)
	return fmt.Sprintf("- {job_name: seats, scrape_interval: 500ms, scrape_timeout: 500ms, static_configs: [{targets: [%q]}]}", server.Listener.Addr())
}

func (m *meter) report(free int, at time.Time) {
	time.AfterFunc(lag, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.free, m.at = free, at
	})
}

// A flow plays the users and the cluster: it submits Jobs, lets them run for a while, and meters their seats.
type flow struct {
	random *rand.Rand
	// Once draining, it submits nothing and finishes Jobs as soon as they start.
	draining          atomic.Bool
	submitted, starts atomic.Int32
	ends              map[string]time.Time
	finished          map[string]bool
}

// run ignores errors, which the faults cause, and tries again in the next step.
func (f *flow) run(ctx context.Context) {
	f.ends, f.finished = map[string]time.Time{}, map[string]bool{}
	for ; ctx.Err() == nil; pause(ctx, 250*time.Millisecond) {
		step, cancel := context.WithTimeout(ctx, 5*time.Second)
		f.runJobs(step)
		f.submit(step)
		cancel()
	}
}

func (f *flow) runJobs(ctx context.Context) {
	var workloads kueue.WorkloadList
	now := time.Now()
	if bed.Client.List(ctx, &workloads, client.InNamespace(namespace)) != nil {
		return
	}
	var running []string
	for i := range workloads.Items {
		if wl := &workloads.Items[i]; testbed.Is(wl, kueue.WorkloadAdmitted) && !testbed.Is(wl, kueue.WorkloadFinished) {
			running = append(running, testbed.JobOf(wl))
		}
	}
	seatMeter.report(seats-len(running), now)
	for _, job := range running {
		if f.ends[job].IsZero() {
			f.starts.Add(1)
			// Some end while only the ledger knows of them, and some when only the metric does.
			f.ends[job] = now.Add(between(f.random, time.Second, 2*settle))
		} else if !f.finished[job] && (now.After(f.ends[job]) || f.draining.Load()) && bed.Finish(ctx, namespace, job) == nil {
			f.finished[job] = true
		}
	}
}

func (f *flow) submit(ctx context.Context) {
	for range 3 {
		next := int(f.submitted.Load())
		if f.draining.Load() || next-len(f.finished) >= seats+backlog {
			return
		}
		job := testbed.NewJob(namespace, fmt.Sprintf("job-%05d", next), queues[f.random.IntN(len(queues))], 1)
		if client.IgnoreAlreadyExists(bed.Client.Create(ctx, job)) != nil {
			return
		}
		f.submitted.Add(1)
	}
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}
