package readings

import (
	"context"
	"time"

	"sluice.dev/sluice/providers"
)

// A Historian is a gate whose backend keeps the past.
type Historian interface {
	// ReadAfter stands in for Read once there has been an outage. It believes no data from before that began.
	ReadAfter(ctx context.Context, outage time.Time) (providers.Reading, error)
	// NeedsHistory reports whether Prepare goes by earlier readings.
	NeedsHistory() bool
	// Recall gives what Prepare should take for the view before this reading, or nil if the backend has no history.
	Recall(ctx context.Context, reading providers.Reading, readAt time.Time) (providers.Reading, error)
}

// previous is the view that a read carries on from. There is none at the start, or after a gap longer than maxStale.
func (s Snapshot) previous(read outcome) providers.Reading {
	if !s.Usable(read.began) {
		return nil
	}
	return s.Reading
}

func (s Snapshot) needsHistory(read outcome, request Request) bool {
	return read.err == nil && s.previous(read) == nil && request.Historian != nil && request.Historian.NeedsHistory()
}

// recall gives nil if it fails, so that the gate starts as one with no history.
func recall(ctx context.Context, read outcome, request Request) providers.Reading {
	recalled := new(reader).read(ctx, request.Timeout, func(ctx context.Context) (providers.Reading, error) {
		return request.Historian.Recall(ctx, read.reading, read.began)
	})
	if recalled.err != nil {
		return nil
	}
	return recalled.reading
}
