package readings

import (
	"context"
	"time"

	"sluice.dev/sluice/providers"
)

// An outage is a run of failed reads that has lasted for maxStale.
type outage struct {
	// failingSince is zero while reads succeed.
	failingSince time.Time
	// began is when the latest outage did, and stays after it has ended.
	began time.Time
}

func (o *outage) beforeRead(now time.Time, maxStale time.Duration) {
	if !o.failingSince.IsZero() && now.Sub(o.failingSince) >= maxStale {
		o.began = o.failingSince
	}
}

func (o *outage) afterRead(read outcome) {
	switch {
	case read.err == nil:
		o.failingSince = time.Time{}
	case o.failingSince.IsZero():
		o.failingSince = read.began
	}
}

func (o *outage) readOf(request Request) func(context.Context) (providers.Reading, error) {
	began := o.began
	if began.IsZero() || request.Historian == nil {
		return request.Read
	}
	return func(ctx context.Context) (providers.Reading, error) { return request.Historian.ReadAfter(ctx, began) }
}
