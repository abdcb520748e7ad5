package pause_test

import (
	"testing"
	"time"

	"sluice.dev/sluice/internal/pause"
)

func TestASpellLastsOnceUnbrokenReadingsSpanAfter(t *testing.T) {
	const after, within, missed = 30 * time.Second, 0, -1
	for name, c := range map[string]struct {
		// amounts are those of readings that are 15s apart.
		amounts []float64
		want    float64
	}{
		"too short":                 {[]float64{5, 5}, 0},
		"just long enough":          {[]float64{5, 5, 5}, 5},
		"a spike":                   {[]float64{5, 5, 90}, 5},
		"a rise that has lasted":    {[]float64{5, 5, 9, 9, 9}, 9},
		"a fall counts at once":     {[]float64{9, 9, 9, 2}, 2},
		"one reading within bounds": {[]float64{5, 5, within, 5, 5}, 0},
		"one reading missed":        {[]float64{5, 5, missed, 5, 5}, 0},
	} {
		var spells pause.Spells
		for i, amount := range c.amounts {
			at := noon.Add(time.Duration(i) * 15 * time.Second)
			reading := pause.Reading{At: at, FreshUntil: at.Add(25 * time.Second)}
			if amount > 0 {
				reading.Over = map[pause.Room]float64{{}: amount}
			}
			if amount != missed {
				spells = spells.With(reading, after).With(reading, after)
			}
		}
		if _, have, lasted := spells.Lasted(pause.Room{}, after); have != c.want || lasted != (c.want > 0) {
			t.Errorf("%s: have %v, %t", name, have, lasted)
		}
	}
}

func TestACoolDownDoublesWhilePausesRecur(t *testing.T) {
	const first, longest = time.Minute, 10 * time.Minute
	for name, c := range map[string]struct{ last, overAfter, pausedAfter, want time.Duration }{
		"soon after the last":        {2 * first, 3 * first, 4 * first, 4 * first},
		"up to the longest":          {8 * first, 9 * first, 10 * first, longest},
		"long after the last":        {2 * first, 11 * first, 12 * first, first},
		"during the last":            {2 * first, time.Second, first, 2 * first},
		"later in the same spell":    {2 * first, -first, 4 * first, 2 * first},
		"after one that was shorter": {time.Second, first, 2 * first, first},
	} {
		last := pause.CoolDown{From: noon, Length: c.last}
		if have := last.Next(noon.Add(c.overAfter), noon.Add(c.pausedAfter), first, longest); have != c.want {
			t.Errorf("%s: have %s, want %s", name, have, c.want)
		}
	}
	if have := (pause.CoolDown{}).Next(noon, noon, first, longest); have != first {
		t.Errorf("the first is %s", have)
	}
}
