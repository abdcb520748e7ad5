package decide

import (
	"time"

	"golang.org/x/time/rate"
)

// Kueue ships limited to 50 requests a second. Backoff may cost it a fifth of that, after a burst.
const (
	kueueRequestsPerSecond = 10
	kueueRequestBurst      = 200
	// A Retry costs Kueue six writes and some events by the time that the Workload is reserved again.
	retryCost = 9
	// A wake-up brings two of those writes forward.
	wakeCost = 2
)

type pace struct{ *rate.Limiter }

func newPace() pace { return pace{rate.NewLimiter(kueueRequestsPerSecond, kueueRequestBurst)} }

func (p pace) allow(kind Kind, now time.Time) bool {
	switch kind {
	case Retry:
		return p.AllowN(now, retryCost)
	case Wake:
		return p.AllowN(now, wakeCost)
	default:
		return true
	}
}

func (p pace) retriesAffordable(now time.Time) int { return int(p.TokensAt(now)) / retryCost }
