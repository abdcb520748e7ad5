package engine

import (
	"math"
	"time"

	"golang.org/x/time/rate"

	"sluice.dev/sluice/internal/decide"
)

// A limit is a rate that some writes share. Kueue ships limited to 50 requests a second, and each of these costs it some.
type limit int

const (
	unlimited limit = iota
	// A Retry costs Kueue 10 to 15 requests. otherRetries, which let no job start, may take a fifth of its limit.
	usefulRetries
	otherRetries
	// parks, with renewals and steering, cost Kueue one request each, and wakes two.
	parks
	wakes
	// tellings cost Kueue no request, and can wait.
	tellings
	limits
)

// limitOf takes the one that a Retry would count against.
func limitOf(kind decide.Kind, retries limit) limit {
	switch kind {
	case decide.Retry:
		return retries
	case decide.Park, decide.Renew, decide.Steer:
		return parks
	case decide.Wake:
		return wakes
	case decide.Tell:
		return tellings
	default:
		return unlimited
	}
}

type pace struct {
	limiters [limits]*rate.Limiter
	// lastRetry has, for each policy, the count of all Retries at its last.
	lastRetry map[string]int
	retries   int
}

func newPace() pace {
	return pace{
		limiters: [limits]*rate.Limiter{
			unlimited:     rate.NewLimiter(rate.Inf, 0),
			usefulRetries: rate.NewLimiter(3, 50),
			otherRetries:  rate.NewLimiter(0.5, 22),
			parks:         rate.NewLimiter(30, 100),
			wakes:         rate.NewLimiter(20, 200),
			tellings:      rate.NewLimiter(10, 20),
		},
		lastRetry: map[string]int{},
	}
}

// take counts a write, and reports false if it must not be made now.
func (p *pace) take(action *Action, now time.Time) bool {
	allowed := p.limiters[action.limit].AllowN(now, 1)
	if allowed && action.Kind == decide.Retry {
		p.retries++
		p.lastRetry[action.policy] = p.retries
	}
	return allowed
}

// tokens is how many writes each limit allows now.
func (p *pace) tokens(now time.Time) (left [limits]int) {
	for i, limiter := range p.limiters {
		left[i] = int(limiter.TokensAt(now))
	}
	left[unlimited] = math.MaxInt
	return left
}
