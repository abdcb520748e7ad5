package readings_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

// A source counts its reads. All tests run on synctest's clock, so nothing really sleeps.
type source struct {
	mu    sync.Mutex
	reads []time.Time
	fail  func(context.Context) error
}

func (s *source) request(ttl time.Duration) readings.Request {
	return readings.Request{
		Key: "q", TTL: ttl, Timeout: 10 * time.Second, MaxStale: time.Minute,
		Read: func(ctx context.Context) (providers.Reading, error) {
			s.mu.Lock()
			s.reads = append(s.reads, time.Now())
			fail := s.fail
			s.mu.Unlock()
			if fail != nil {
				return nil, fail(ctx)
			}
			return "value", nil
		},
		// The view is how many readings in a row it has seen.
		Prepare: func(_ providers.Reading, _ time.Time, previous providers.Reading) (providers.Reading, *providers.ReadError) {
			count, _ := previous.(int)
			return count + 1, nil
		},
	}
}

func (s *source) failWith(fail func(context.Context) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail = fail
}

func (s *source) after(d time.Duration) []time.Time {
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reads
}

func inBubble(t *testing.T, test func(*testing.T, *readings.Cache, *source)) {
	synctest.Test(t, func(t *testing.T) { test(t, readings.NewCache(t.Context(), func() {}), &source{}) })
}

func down(context.Context) error { return errors.New("down") }

func TestSubscribersShareOneReadAtTheShortestTTLUntilTheLastLeaves(t *testing.T) {
	inBubble(t, func(t *testing.T, cache *readings.Cache, s *source) {
		quick := cache.Subscribe(s.request(10 * time.Second))
		s.after(time.Second)
		slow := cache.Subscribe(s.request(time.Minute))
		if reads := s.after(0); len(reads) != 1 || !slow.Snapshot().Usable(time.Now()) {
			t.Fatalf("%d reads, and the newcomer has %+v", len(reads), slow.Snapshot())
		}
		if reads := s.after(time.Minute); len(reads) != 7 || slow.Snapshot().Reading != 7 {
			t.Errorf("%d reads in a minute, of which the slow one saw %v", len(reads), slow.Snapshot().Reading)
		}
		quick.Close()
		if reads := s.after(time.Minute); len(reads) != 8 {
			t.Errorf("%d reads", len(reads))
		}
		slow.Close()
		if reads := s.after(time.Hour); len(reads) != 8 {
			t.Errorf("%d reads with no subscriber", len(reads))
		}
	})
}

func TestTheLastReadingStandsInForMaxStaleAndErrorsBackOffToACap(t *testing.T) {
	inBubble(t, func(t *testing.T, cache *readings.Cache, s *source) {
		subscription := cache.Subscribe(s.request(15 * time.Second))
		s.after(time.Second)
		s.failWith(down)
		if s.after(14 * time.Second); !subscription.Snapshot().UnknownSince().IsZero() {
			t.Error("one failure counts as an outage")
		}
		if s.after(59 * time.Second); !subscription.Snapshot().Usable(time.Now()) {
			t.Error("the reading did not stand in")
		}
		reads := s.after(time.Second)
		if snapshot := subscription.Snapshot(); snapshot.Usable(time.Now()) || !snapshot.UnknownSince().Equal(reads[1]) {
			t.Errorf("after maxStale: %+v", snapshot)
		}
		reads = s.after(time.Hour)
		gaps := map[time.Duration]bool{}
		for i, want := 2, 5*time.Second; i < len(reads); i, want = i+1, min(2*want, time.Minute) {
			gap := reads[i].Sub(reads[i-1])
			if gaps[gap] = true; gap < want*8/10 || gap > want*12/10 {
				t.Errorf("retry %d came after %s, want about %s", i-1, gap, want)
			}
		}
		if len(gaps) < 10 {
			t.Errorf("no jitter: %v", gaps)
		}
		s.failWith(nil)
		cache.RetryNow()
		if s.after(0); subscription.Snapshot().Err != nil || subscription.Snapshot().Reading != 1 {
			t.Errorf("after the gap: %+v", subscription.Snapshot())
		}
	})
}

func TestAGateThatJoinsAnOutageCountsItFromItsOwnStart(t *testing.T) {
	inBubble(t, func(t *testing.T, cache *readings.Cache, s *source) {
		s.failWith(down)
		cache.Subscribe(s.request(time.Second))
		s.after(time.Hour)
		joined, edited := time.Now(), cache.Subscribe(s.request(time.Second))
		if s.after(10 * time.Second); !edited.Snapshot().UnknownSince().Equal(joined) {
			t.Errorf("%+v", edited.Snapshot())
		}
	})
}

func TestRetryAfterIsHonouredEvenWhenASecretChanges(t *testing.T) {
	inBubble(t, func(t *testing.T, cache *readings.Cache, s *source) {
		s.failWith(func(context.Context) error { return &providers.ReadError{RetryAfter: 3 * time.Minute} })
		cache.Subscribe(s.request(time.Second))
		s.after(time.Second)
		cache.RetryNow()
		if reads := s.after(4 * time.Minute); len(reads) != 2 || reads[1].Sub(reads[0]) != 3*time.Minute {
			t.Errorf("%v", reads)
		}
	})
}

func TestAReadThatHangsOrPanicsIsAnErrorAndDoesNotPileUp(t *testing.T) {
	inBubble(t, func(t *testing.T, cache *readings.Cache, s *source) {
		release := make(chan struct{})
		s.failWith(func(context.Context) error { <-release; panic("boom") })
		subscription := cache.Subscribe(s.request(time.Second))
		if reads := s.after(time.Hour); len(reads) != 1 || !strings.Contains(subscription.Snapshot().Err.Summary, "did not answer in time") {
			t.Errorf("%d reads, and %v", len(reads), subscription.Snapshot().Err)
		}
		close(release)
		if s.after(time.Minute); subscription.Snapshot().Err.Error() != "the gate crashed: boom" {
			t.Error(subscription.Snapshot().Err)
		}
	})
}
