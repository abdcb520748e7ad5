package query

import (
	"context"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/internal/replay"
)

// Before gives visit what Instant would have returned during the window before its answer, oldest first. It makes one
// range query, and widens the step if there are too many series for that. An empty answer has no history.
func (c *Client) Before(
	ctx context.Context, promQL string, answer model.Vector, window, step time.Duration, visit func(ago time.Duration, samples model.Vector),
) error {
	if len(answer) == 0 {
		return nil
	}
	most := time.Duration(min(mostSteps, mostPoints/len(answer)))
	step = max(step, (window/most).Truncate(time.Second)+time.Second)
	steps := (window + step - 1) / step
	// The answer's own time is the server's, whose clock may differ from ours.
	end := answer[0].Timestamp.Time()
	span := replay.Span{Start: end.Add(-steps * step), Step: step, Steps: int(steps)}
	matrix, err := c.matrix(ctx, promQL, span)
	if err != nil {
		return err
	}
	for i, samples := range byStep(matrix, span) {
		visit(end.Sub(span.At(i)), samples)
	}
	return nil
}
