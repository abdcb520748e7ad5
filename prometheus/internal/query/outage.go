package query

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/common/model"
)

const (
	// usualLookback is how long Prometheus serves the last sample of a series that it has not seen end.
	usualLookback = 5 * time.Minute
	// rounding allows for a sum whose terms are added in another order.
	rounding = 1e-9
)

// An Answer is a query's samples, of which the Outdated ones rest on data from before an outage.
type Answer struct {
	Samples  model.Vector
	Outdated map[*model.Sample]bool
}

// InstantAfter is Instant for a server that may serve samples from before an outage as new.
//
// A short lookback alone would drop the series that have not been scraped again yet. A sum of the rest would then show
// room that is not there, and a gate's default would stand in for a series that exists. So the query is asked both
// ways, and a series is Outdated unless the answers agree on it.
func (c *Client) InstantAfter(ctx context.Context, promQL string, outage time.Time) (Answer, error) {
	// A lookback of 0 would mean the usual one.
	lookback := max(time.Since(outage).Truncate(time.Millisecond), time.Millisecond)
	if lookback >= usualLookback {
		samples, err := c.Instant(ctx, promQL)
		return Answer{Samples: samples}, err
	}
	recent, err := c.instant(ctx, promQL, time.Time{}, lookback)
	if err != nil {
		return Answer{}, err
	}
	var at time.Time
	if len(recent) > 0 {
		at = recent[0].Timestamp.Time()
	}
	usual, err := c.instant(ctx, promQL, at, 0)
	if err != nil {
		return Answer{}, err
	}
	return compare(recent, usual), nil
}

func compare(recent, usual model.Vector) Answer {
	unmatched := map[model.Fingerprint]*model.Sample{}
	for _, sample := range usual {
		unmatched[sample.Metric.Fingerprint()] = sample
	}
	answer := Answer{Samples: recent, Outdated: map[*model.Sample]bool{}}
	for _, sample := range recent {
		id := sample.Metric.Fingerprint()
		if other := unmatched[id]; other == nil || !agree(sample.Value, other.Value) {
			answer.Outdated[sample] = true
		}
		delete(unmatched, id)
	}
	for _, sample := range usual {
		if unmatched[sample.Metric.Fingerprint()] != nil {
			answer.Samples = append(answer.Samples, sample)
			answer.Outdated[sample] = true
		}
	}
	return answer
}

func agree(a, b model.SampleValue) bool {
	return a.Equal(b) || math.Abs(float64(a-b)) <= rounding*math.Abs(float64(a))
}
