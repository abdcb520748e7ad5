package readings_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

// A historian takes five seconds to recall 100 readings.
type historian struct {
	*source
	broken  bool
	recalls atomic.Int32
	outage  atomic.Pointer[time.Time]
}

func (h *historian) request() readings.Request {
	request := h.source.request(time.Second)
	request.Historian = h
	return request
}

func (h *historian) NeedsHistory() bool { return true }

func (h *historian) Recall(context.Context, providers.Reading, time.Time) (providers.Reading, error) {
	h.recalls.Add(1)
	time.Sleep(5 * time.Second)
	if h.broken {
		return nil, errors.New("no range queries here")
	}
	return 100, nil
}

func (h *historian) ReadAfter(ctx context.Context, outage time.Time) (providers.Reading, error) {
	h.outage.Store(&outage)
	return h.request().Read(ctx)
}

func TestAGateThatJoinsWaitsForItsHistoryAndDelaysNoOther(t *testing.T) {
	for broken, want := range map[bool]int{false: 101, true: 1} {
		inBubble(t, func(t *testing.T, cache *readings.Cache, s *source) {
			other := cache.Subscribe(s.request(time.Second))
			s.after(time.Second / 2)
			h := &historian{source: s, broken: broken}
			joined := cache.Subscribe(h.request())
			s.after(4 * time.Second)
			if !joined.Snapshot().Unanswered() || other.Snapshot().Reading != 5 {
				t.Errorf("meanwhile it has %+v, and the other %+v", joined.Snapshot(), other.Snapshot())
			}
			s.after(time.Second)
			if have := joined.Snapshot().Reading; have != want {
				t.Errorf("want %d, have %v", want, have)
			}
			s.after(time.Hour)
			if h.recalls.Load() != 1 {
				t.Errorf("%d recalls", h.recalls.Load())
			}
		})
	}
}

func TestFailuresThatOutlastMaxStaleAreAnOutage(t *testing.T) {
	inBubble(t, func(t *testing.T, cache *readings.Cache, s *source) {
		h := &historian{source: s}
		cache.Subscribe(h.request())
		failFor := func(d time.Duration) (firstFailure time.Time) {
			good := len(s.after(10 * time.Second))
			s.failWith(down)
			reads := s.after(d)
			s.failWith(nil)
			s.after(time.Minute)
			return reads[good]
		}
		failFor(30 * time.Second)
		if h.outage.Load() != nil || h.recalls.Load() != 1 {
			t.Errorf("after a short failure: an outage since %v, and %d recalls", h.outage.Load(), h.recalls.Load())
		}
		began := failFor(90 * time.Second)
		h.outage.Store(nil)
		s.after(time.Second)
		if outage := h.outage.Load(); outage == nil || !outage.Equal(began) || h.recalls.Load() != 2 {
			t.Errorf("want an outage since %s, have %v, and %d recalls", began, outage, h.recalls.Load())
		}
	})
}
