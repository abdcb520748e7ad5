package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

const (
	provider    = "seats"
	readTimeout = time.Second
)

// A fault breaks something, and returns once it is mended.
type fault struct {
	name  string
	cause cause
}

type cause func(context.Context, *rand.Rand) error

// afterAStart strikes a leader that is at work, and has claims that only its ledger knows of.
func (f *flow) afterAStart(strike cause) cause {
	return func(ctx context.Context, random *rand.Rand) error {
		before := f.starts.Load()
		if err := testbed.Await(ctx, patience, func(context.Context) error { return unless(f.starts.Load() > before, "no Job starts") }); err != nil {
			return err
		}
		return strike(ctx, random)
	}
}

func killLeader(ctx context.Context, _ *rand.Rand) error {
	leader, _, err := awaitLeader(ctx)
	if err != nil {
		return err
	}
	exits := leader.exits.Load()
	leader.signal(syscall.SIGKILL)
	if err := awaitExit(ctx, leader, exits); err != nil {
		return err
	}
	_, _, err = awaitLeader(ctx)
	return err
}

func freezeLeader(ctx context.Context, random *rand.Rand) error {
	leader, standby, err := awaitLeader(ctx)
	if err != nil {
		return err
	}
	exits := leader.exits.Load()
	leader.signal(syscall.SIGSTOP)
	err = testbed.Await(ctx, patience, func(context.Context) error { return unless(standby.leads(), "the standby has not taken over") })
	// It wakes while its successor hands out the seats that were freed meanwhile.
	pause(ctx, between(random, 0, time.Second))
	leader.signal(syscall.SIGCONT)
	if err != nil {
		return err
	}
	if leader.leads() && leader.exits.Load() == exits {
		return errors.New("a leader that was frozen past its lease still decides")
	}
	return awaitExit(ctx, leader, exits)
}

func awaitExit(ctx context.Context, r *replica, exitsBefore int32) error {
	return testbed.Await(ctx, patience, func(context.Context) error { return unless(r.exits.Load() > exitsBefore, "the replica has not exited") })
}

func restart(process *testbed.Process) cause {
	return func(ctx context.Context, random *rand.Rand) error {
		process.Kill()
		pause(ctx, between(random, 0, 2*time.Second))
		return process.Start(ctx)
	}
}

// misbehave lasts until the given number of reads have met it.
func (b *backend) misbehave(reads int32, answer func(turn int32, w http.ResponseWriter, r *http.Request, healthy http.Handler)) cause {
	var turns atomic.Int32
	return func(ctx context.Context, _ *rand.Rand) error {
		enough := turns.Load() + reads
		b.fault.Store(new(misbehaviour(func(w http.ResponseWriter, r *http.Request, healthy http.Handler) {
			answer(turns.Add(1), w, r, healthy)
		})))
		defer b.fault.Store(nil)
		return testbed.Await(ctx, patience, func(context.Context) error { return unless(turns.Load() >= enough, "Sluice has stopped reading") })
	}
}

// slow holds a true answer back, so that it is old when it comes. Every other one comes too late.
func slow(turn int32, w http.ResponseWriter, r *http.Request, healthy http.Handler) {
	answer := record(r, healthy)
	pause(r.Context(), readTimeout*3/4+time.Duration(turn%2)*readTimeout)
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

func flapping(turn int32, w http.ResponseWriter, r *http.Request, healthy http.Handler) {
	switch turn % 3 {
	case 0:
		panic(http.ErrAbortHandler)
	case 1:
		http.Error(w, "starting", http.StatusServiceUnavailable)
	default:
		healthy.ServeHTTP(w, r)
	}
}

// garbled answers 200 with what, if it were believed, would overfill the pool.
func garbled(turn int32, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	const plenty = `"data": {"resultType": "vector", "result": [{"metric": {}, "value": [1, "1000"]}]}`
	replies := []string{
		`{"status": "success", "data": {"resultType": "vector", "result": [{"metric": {}, "value": [1, "+Inf"]}]}}`,
		`{"status": "success", ` + plenty,
		`{"status": "success", "warnings": ["a store is down"], ` + plenty + `}`,
		`{"status": "error", ` + plenty + `}`,
		"<html>\x00\xff1000</html>",
	}
	_, _ = io.WriteString(w, replies[int(turn)%len(replies)])
}

func record(r *http.Request, handler http.Handler) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	r.Header.Del("Accept-Encoding")
	handler.ServeHTTP(answer, r)
	return answer
}

// rotateSecret revokes the old token before Sluice is given the new one.
func (b *backend) rotateSecret(ctx context.Context, random *rand.Rand) error {
	token := fmt.Sprintf("token-%d", random.Uint64())
	b.token.Store(token)
	pause(ctx, between(random, 0, time.Second))
	if err := apply(ctx, secretManifest(provider, token)); err != nil {
		return err
	}
	return testbed.Await(ctx, patience, func(context.Context) error {
		return unless(b.accepted.Load() == token, "Sluice does not use the new token")
	})
}

// seatPolicy varies all that leaves the pool as it is.
func seatPolicy(name string, random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	return policyManifest(name, fmt.Sprintf(
		`queueing: %s, backoff: {hold: %s, initial: 2s, max: 4s},
  gates: [{name: %s, provider: %s, ttl: 1s, maxStale: %s, promql: {query: %q, headroom: {demand: %s, settle: %s}}}]`,
		pick("BestEffortFIFO", "StrictFIFO"), pick("2s", "5s", "Forever"), pick("seats", "licences"), provider, pick("2s", "1m"),
		freeSeats, pick("1", "workload.pods"), settle))
}

func editPolicy(ctx context.Context, random *rand.Rand) error {
	return apply(ctx, seatPolicy(queues[random.IntN(len(queues))], random))
}

// breakPolicy makes its Workloads claim nothing by today's policy, while it lets no more through.
func breakPolicy(ctx context.Context, random *rand.Rand) error {
	name := queues[random.IntN(len(queues))]
	harms := [][]string{{"demand: ", "demand: workload.typo + "}, {"demand: ", "demand: int(workload.labels.seats) + "},
		{"demand: ", "demand: 0 * ", "queueing: ", "override: {state: Closed}, queueing: "}}
	err := apply(ctx, strings.NewReplacer(harms[random.IntN(len(harms))]...).Replace(seatPolicy(name, random)))
	pause(ctx, between(random, 500*time.Millisecond, 2*time.Second))
	return errors.Join(err, apply(ctx, seatPolicy(name, random)))
}

func deletePolicy(ctx context.Context, random *rand.Rand) error {
	name := queues[random.IntN(len(queues))]
	err := testbed.Await(ctx, patience, func(ctx context.Context) error {
		return client.IgnoreNotFound(bed.Client.Delete(ctx, &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	})
	pause(ctx, between(random, 500*time.Millisecond, 2*time.Second))
	return errors.Join(err, apply(ctx, seatPolicy(name, random)))
}
