package prometheus

import (
	"math"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

// bounds is an interval. A side with no bound is infinite.
type bounds struct {
	low, high             float64
	lowStrict, highStrict bool
}

func newBounds(spec v1alpha1.Threshold) bounds {
	b := bounds{low: math.Inf(-1), high: math.Inf(1), lowStrict: spec.Above != nil, highStrict: spec.Below != nil}
	for _, low := range []*float64{spec.Above, spec.AtLeast} {
		if low != nil {
			b.low = *low
		}
	}
	for _, high := range []*float64{spec.Below, spec.AtMost} {
		if high != nil {
			b.high = *high
		}
	}
	return b
}

func (b bounds) narrowed(by float64) bounds {
	b.low, b.high = b.low+by, b.high-by
	return b
}

func (b bounds) empty() bool {
	return b.low > b.high || b.low == b.high && (b.lowStrict || b.highStrict)
}

func (b bounds) contains(value float64) bool {
	return (value > b.low || value == b.low && !b.lowStrict) && (value < b.high || value == b.high && !b.highStrict)
}

// excess is how far outside the bounds a value is; negative inside.
func (b bounds) excess(value float64) float64 { return max(b.low-value, value-b.high) }

func (b bounds) String() string {
	var sides []string
	if !math.IsInf(b.low, 0) {
		sides = append(sides, side(b.low, b.lowStrict, "above ", "at least "))
	}
	if !math.IsInf(b.high, 0) {
		sides = append(sides, side(b.high, b.highStrict, "below ", "at most "))
	}
	return strings.Join(sides, " and ")
}

func side(bound float64, strict bool, strictWord, otherWord string) string {
	if strict {
		return strictWord + text.Number(bound).String()
	}
	return otherWord + text.Number(bound).String()
}

func (b bounds) describe(description *providers.Description) {
	description.Bound = b.String()
	if !math.IsInf(b.low, 0) {
		description.Lower = &b.low
	}
	if !math.IsInf(b.high, 0) {
		description.Upper = &b.high
	}
}
