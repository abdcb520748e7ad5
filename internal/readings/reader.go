package readings

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// graceAfterTimeout lets a gate that honours its deadline report the failure in its own words.
const graceAfterTimeout = 100 * time.Millisecond

// A reader survives a Read that panics or ignores its deadline, and never has two of them running.
type reader struct {
	running chan outcome
}

func (r *reader) read(ctx context.Context, timeout time.Duration, ask func(context.Context) (providers.Reading, error)) outcome {
	began := time.Now()
	timedOut := outcome{began: began, err: &providers.ReadError{Summary: "the backend did not answer in time"}}
	if r.running != nil && len(r.running) == 0 {
		timedOut.err.Detail = "an earlier read has still not returned"
		return timedOut
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{began: began, err: &providers.ReadError{Summary: "the gate crashed", Detail: text.Line(fmt.Sprint(cause), 400)}}
			}
		}()
		reading, err := ask(ctx)
		done <- outcome{began, reading, explained(err)}
	}()
	r.running = nil
	select {
	case read := <-done:
		return read
	case <-time.After(timeout + graceAfterTimeout):
		r.running = done
		return timedOut
	}
}

func explained(err error) *providers.ReadError {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*providers.ReadError](err); ok && known != nil {
		return known
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &providers.ReadError{Summary: "the backend did not answer in time"}
	}
	return &providers.ReadError{Summary: "the read failed", Detail: text.Line(err.Error(), 400)}
}
