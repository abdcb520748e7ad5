package engine

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

// A ration is a limit that some writes share. Kueue ships limited to 50 requests a second, and each of these costs it some.
type ration int

const (
	unrationed ration = iota
	// A Retry costs Kueue 10 to 15 requests. otherRetries, which let no job start, may take a fifth of its limit.
	usefulRetries
	otherRetries
	// parks, with renewals and steering, cost Kueue one request each, and wakes two.
	parks
	wakes
	rations
)

const usefulRetryBurst = 50

func rationOf(kind Kind) ration {
	switch kind {
	case Park, Renew, Steer:
		return parks
	case Wake:
		return wakes
	default:
		return unrationed
	}
}

// At its limit Kueue starts about 13 Jobs a second. In a rush, which is well on the way to that, otherRetries pause.
const (
	rushStartsPerSecond = 5
	rushAfterStarts     = 10
	rushEndsAfter       = 2 * time.Second
	// A cluster that is always so busy has a Kueue with a higher limit, and needs its quota back like any other.
	longestPause = time.Minute
)

type pace struct {
	limits              [rations]*rate.Limiter
	starts              *rate.Limiter
	rushBegan, rushEnds time.Time
	// lastRetry has, for each policy, the count of all Retries at its last.
	lastRetry map[string]int
	retries   int
}

func newPace() pace {
	return pace{
		limits: [rations]*rate.Limiter{
			unrationed:    rate.NewLimiter(rate.Inf, 0),
			usefulRetries: rate.NewLimiter(3, usefulRetryBurst),
			otherRetries:  rate.NewLimiter(0.5, 22),
			parks:         rate.NewLimiter(30, 100),
			wakes:         rate.NewLimiter(20, 200),
		},
		starts: rate.NewLimiter(rushStartsPerSecond, rushAfterStarts), lastRetry: map[string]int{},
	}
}

func (p *pace) allow(action *Action, now time.Time) bool {
	allowed := p.limits[action.ration].AllowN(now, 1)
	if allowed && action.Kind == Retry {
		p.retries++
		p.lastRetry[action.policy] = p.retries
	}
	return allowed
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

// budget is how many writes of each ration can be made now.
func (p *pace) budget(now time.Time) (left [rations]int) {
	for r, limit := range p.limits {
		left[r] = int(limit.TokensAt(now))
	}
	if left[unrationed] = math.MaxInt; p.inRush(now) {
		left[otherRetries] = 0
	}
	return left
}
