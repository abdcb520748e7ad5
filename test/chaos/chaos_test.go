package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/test/internal/testbed"
)

// A lane causes its faults one at a time, in a shuffled order, each after a calm. Lanes overlap.
type lane struct {
	calm   time.Duration
	faults []fault
	// filler lanes are quick, and go round until the others are done.
	filler bool
}

func lanes(b *backend, jobs *flow) []lane {
	return []lane{
		{calm: time.Second, faults: []fault{{"kill the leader", jobs.afterAStart(killLeader)}, {"freeze the leader", jobs.afterAStart(freezeLeader)}}},
		{calm: 6 * time.Second, faults: []fault{
			{"restart the API server", restart(bed.APIServer)}, {"restart Kueue", restart(bed.Kueue)}, {"restart Prometheus", restart(prometheus.Process)},
		}},
		{calm: 2 * time.Second, filler: true, faults: []fault{
			{"slow backend", b.misbehave(2, slow)}, {"flapping backend", b.misbehave(3, flapping)}, {"garbled backend", b.misbehave(2, garbled)},
		}},
		{calm: 2 * time.Second, filler: true, faults: []fault{
			{"rotate the Secret", b.rotateSecret}, {"edit a policy", editPolicy}, {"break a policy", breakPolicy}, {"delete a policy", deletePolicy},
		}},
	}
}

// stream gives each user of chance its own, so that timing changes no one's draws.
func stream(number int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(number))) }

func TestNoFaultOverfillsThePoolEvictsAJobOrStrandsOne(t *testing.T) {
	t.Logf("-chaos.seed %d", *seed)
	ctx, cancel := context.WithCancel(t.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer cancel()
	history, err := bed.Record(ctx)
	must(t, err)
	b := newBackend(t, "first")
	must(t, apply(ctx, secretManifest(provider, "first")+"---\n"+providerManifest(provider, b.URL, readTimeout)))
	for _, name := range queues {
		must(t, apply(ctx, seatPolicy(name, stream(0))+"---"+testbed.CheckManifest(name)))
		must(t, bed.CreateQueue(ctx, testbed.Queue{Name: name, Namespaces: []string{namespace}, GPUs: 8, Checks: []string{name}}))
	}
	seatBystanders(ctx, t, history)
	jobs := &flow{random: stream(1)}
	background.Go(func() { jobs.run(ctx) })
	must(t, testbed.Await(ctx, patience, func(context.Context) error { return unless(jobs.starts.Load() >= seats, "the pool has not filled") }))

	before := jobs.starts.Load()
	if err := causeFaults(t, lanes(b, jobs), jobs); err != nil {
		t.Error(err)
	}
	during := jobs.starts.Load() - before
	jobs.draining.Store(true)
	ended := time.Now()
	if err := testbed.Await(ctx, patience, allFinished); err != nil {
		t.Errorf("stranded after the faults: %v", err)
	}
	t.Logf("%d Jobs, of which %d started among the faults; the last finished %.1fs after them", jobs.submitted.Load(), during, time.Since(ended).Seconds())
	if during == 0 {
		t.Error("no Job started among the faults, so they tested nothing")
	}
	checkPool(t, history)
	checkBystanders(ctx, t, history)
	checkRunningJobsWereLeftAlone(t, history)
}

func causeFaults(t *testing.T, all []lane, jobs *flow) error {
	began := time.Now()
	group, ctx := errgroup.WithContext(t.Context())
	var busy atomic.Int32
	busy.Store(int32(len(all)))
	for i, l := range all {
		group.Go(func() error {
			random := stream(2 + i)
			wanted := func() bool { return time.Since(began) < *duration || l.filler && busy.Load() > 0 }
			for round := 0; round == 0 || wanted(); round++ {
				for _, at := range random.Perm(len(l.faults)) {
					if round > 0 && !wanted() {
						break
					}
					pause(ctx, between(random, l.calm/2, l.calm*3/2))
					from := time.Since(began)
					if err := l.faults[at].cause(ctx, random); err != nil {
						return fmt.Errorf("%s: %w", l.faults[at].name, err)
					}
					t.Logf("%5.1fs to %5.1fs: %s (%d Jobs started so far)", from.Seconds(), time.Since(began).Seconds(), l.faults[at].name, jobs.starts.Load())
				}
				if round == 0 {
					busy.Add(-1)
				}
			}
			return nil
		})
	}
	return group.Wait()
}
