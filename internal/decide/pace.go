package decide

import (
	"time"

	"golang.org/x/time/rate"
)

// Kueue ships limited to 50 requests a second. Backoff may cost it a fifth of that, after a burst.
const (
	kueueRequestsPerSecond = 10
	kueueRequestBurst      = 22 * retryCost
	// By the time that its Workload is reserved again, a Retry has cost Kueue 10 to 15 requests: six writes to the
	// Workload, and the rest for events and the status of its queues. The charge leaves a margin.
	retryCost = 20
	// A wake-up brings two of those writes forward.
	wakeCost = 2
)

// At its limit Kueue starts about 13 Jobs a second. In a rush, which is well on the way to that, Retries pause.
const (
	rushStartsPerSecond = 5
	rushAfterStarts     = 10
	rushEndsAfter       = 2 * time.Second
	// A cluster that is always so busy has a Kueue with a higher limit, and needs its quota back like any other.
	longestPause = time.Minute
)

type pace struct {
	requests, starts    *rate.Limiter
	rushBegan, rushEnds time.Time
}

func newPace() pace {
	return pace{requests: rate.NewLimiter(kueueRequestsPerSecond, kueueRequestBurst), starts: rate.NewLimiter(rushStartsPerSecond, rushAfterStarts)}
}

func (p *pace) allow(kind Kind, now time.Time) bool {
	switch kind {
	case Retry:
		return p.requests.AllowN(now, retryCost)
	case Wake:
		return p.requests.AllowN(now, wakeCost)
	default:
		return true
	}
}

// sawStart is told of every admission, in any queue.
func (p *pace) sawStart(now time.Time) {
	if p.starts.AllowN(now, 1) {
		return
	}
	if now.After(p.rushEnds) {
		p.rushBegan = now
	}
	p.rushEnds = now.Add(rushEndsAfter)
}

// InRush reports whether Kueue is starting so many Jobs that whatever can wait should.
func (e *Engine) InRush(now time.Time) bool { return e.pace.inRush(now) }

func (p *pace) inRush(now time.Time) bool {
	return now.Before(p.rushEnds) && now.Sub(p.rushBegan) < longestPause
}

func (p *pace) retriesAffordable(now time.Time) int {
	if p.inRush(now) {
		return 0
	}
	return int(p.requests.TokensAt(now)) / retryCost
}
