package readings

import (
	"context"

	"sluice.dev/sluice/providers"
)

// deliver hands the last outcome to each subscription that has not had it.
func (p *poller) deliver(ctx context.Context, subscriptions []*Subscription) {
	changed := false
	for _, s := range subscriptions {
		if s.delivered == p.last {
			continue
		}
		snapshot := s.Snapshot()
		previous := snapshot.previous(*p.last)
		if snapshot.needsHistory(*p.last, s.request) {
			p.beginRecall(ctx, s)
			if len(s.recalled) == 0 {
				continue
			}
			previous = <-s.recalled
		}
		s.snapshot.Store(new(snapshot.after(*p.last, previous, s.request)))
		s.delivered, s.recalled = p.last, nil
		changed = true
	}
	if changed {
		p.cache.changed()
	}
}

// beginRecall reads history in the background, so that the other gates of this question do not wait for it.
func (p *poller) beginRecall(ctx context.Context, s *Subscription) {
	if s.recalled != nil {
		return
	}
	read, recalled := *p.last, make(chan providers.Reading, 1)
	s.recalled = recalled
	go func() {
		recalled <- recall(ctx, read, s.request)
		p.nudge()
	}()
}
