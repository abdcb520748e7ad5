package schedule_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/schedule"
)

// Lord Howe's clocks move by half an hour, and Santiago's at midnight.
var zones = []string{"Europe/Berlin", "America/Los_Angeles", "Australia/Lord_Howe", "America/Santiago"}

const minutesKnown = 40 * 24 * 60

// An oracle reads the clock at each minute from its start, and goes by the manual's words.
type oracle struct {
	spec  v1alpha1.ScheduleGate
	start time.Time
}

func inDaily(clock time.Time, from, to string, onDay func(time.Time) bool) bool {
	shown := fmt.Sprintf("%02d:%02d", clock.Hour(), clock.Minute())
	today := time.Date(clock.Year(), clock.Month(), clock.Day(), 0, 0, 0, 0, time.UTC)
	if from < to {
		return shown >= from && shown < to && onDay(today)
	}
	return shown >= from && onDay(today) || shown < to && onDay(today.AddDate(0, 0, -1))
}

func isOneOf(date time.Time, days []string) bool {
	return days == nil || slices.Contains(days, date.Weekday().String())
}

func (o *oracle) inWindow(clock time.Time) bool {
	return o.spec.Open == nil || slices.ContainsFunc(o.spec.Open, func(w v1alpha1.WeeklyWindow) bool {
		return inDaily(clock, string(w.From), string(w.To), func(date time.Time) bool {
			return isOneOf(date, w.Days) && (w.Dates == nil || slices.Contains(w.Dates, date.Format(time.DateOnly)))
		})
	})
}

func isInWeek(date time.Time, week int32) bool {
	before, after := int32(0), int32(0)
	for other := date.AddDate(0, 0, -7); other.Month() == date.Month(); other = other.AddDate(0, 0, -7) {
		before++
	}
	for other := date.AddDate(0, 0, 7); other.Month() == date.Month(); other = other.AddDate(0, 0, 7) {
		after++
	}
	return week == 0 || week == before+1 || week == -1 && after == 0
}

func (o *oracle) inClosure(clock time.Time) bool {
	return slices.ContainsFunc(o.spec.Closed, func(c v1alpha1.Closure) bool {
		if c.Days != nil {
			return inDaily(clock, c.From, c.To, func(date time.Time) bool { return isOneOf(date, c.Days) && isInWeek(date, c.Week) })
		}
		from, _ := time.Parse("2006-01-02T15:04Z07:00", c.From)
		to, _ := time.Parse("2006-01-02T15:04Z07:00", c.To)
		return !clock.Before(from) && clock.Before(to)
	})
}

func (o *oracle) at(minute int) time.Time { return o.start.Add(time.Duration(minute) * time.Minute) }

// longestRuns has, for each minute, how long a job that starts then may run. It is -1 if none may start.
func (o *oracle) longestRuns() []int {
	longest, ahead := make([]int, minutesKnown), 0
	for minute := minutesKnown - 1; minute >= 0; minute-- {
		open, closed := o.inWindow(o.at(minute)), o.inClosure(o.at(minute))
		ahead++
		if closed || !open && o.spec.MustFinish.WithinOpen {
			ahead = 0
		}
		longest[minute] = ahead
		if closed || !open {
			longest[minute] = -1
		}
	}
	return longest
}

func randomOracle(t *testing.T, random *rand.Rand) *oracle {
	o := &oracle{spec: v1alpha1.ScheduleGate{TimeZone: v1alpha1.TimeZone(zones[random.IntN(len(zones))])}}
	zone, err := time.LoadLocation(string(o.spec.TimeZone))
	if err != nil {
		t.Fatal(err)
	}
	_, change := time.Date(2027+random.IntN(20), time.Month(1+random.IntN(9)), 1, 0, 0, 0, 0, zone).ZoneBounds()
	o.start = change.AddDate(0, 0, -5).Truncate(time.Minute).In(zone)
	times := func() (from, to string) {
		all := []string{"00:00", "00:30", "01:45", "02:00", "02:15", "03:00", "09:00", "17:30", "23:00", "23:30"}
		picked := random.Perm(len(all))
		return all[picked[0]], append(all, "24:00")[picked[1]+random.IntN(2)*(len(all)-picked[1])]
	}
	days := func() (some []string) {
		for _, day := range random.Perm(7)[:1+random.IntN(6)] {
			some = append(some, time.Weekday(day).String())
		}
		return some
	}
	for range random.IntN(4) {
		from, to := times()
		window := v1alpha1.WeeklyWindow{From: v1alpha1.TimeOfDay(from), To: v1alpha1.TimeOfDay(to), Days: days()}
		if random.IntN(3) == 0 {
			window.Days, window.Dates = nil, []string{o.start.AddDate(0, 0, 3+random.IntN(4)).Format(time.DateOnly)}
		}
		o.spec.Open = append(o.spec.Open, window)
	}
	for range random.IntN(4) {
		from, to := times()
		closure := v1alpha1.Closure{From: from, To: to, Days: days(), Week: random.Int32N(7) - 1}
		if random.IntN(3) == 0 {
			begins := random.IntN(minutesKnown / 4)
			closure = v1alpha1.Closure{From: o.at(begins).Format("2006-01-02T15:04Z07:00"), To: o.at(begins + 1 + random.IntN(3000)).Format("2006-01-02T15:04Z07:00")}
		}
		o.spec.Closed = append(o.spec.Closed, closure)
	}
	o.spec.MustFinish = &v1alpha1.MustFinish{WithinOpen: random.IntN(2) == 0}
	return o
}

func TestTheCalendarAgreesWithOneThatReadsTheClockEachMinute(t *testing.T) {
	const longestRun = 3000
	states := map[providers.State]int{}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		o := randomOracle(t, random)
		spec, err := json.Marshal(v1alpha1.Gate{Schedule: &o.spec})
		if err != nil {
			t.Fatal(err)
		}
		gate, longest := gatetest.Build(t, schedule.Type(), nil, string(spec)), o.longestRuns()
		for minute := 0; minute < minutesKnown/4; minute += 1 + random.IntN(90) {
			run := 1 + random.IntN(1+random.IntN(longestRun))
			verdict := gate.Judge(gatetest.Read(t, gate, o.at(minute), nil), running(time.Duration(run)*time.Minute), nil)
			states[verdict.State]++
			wait := slices.IndexFunc(longest[minute:minutesKnown-longestRun], func(most int) bool { return most >= run })
			right := (verdict.State == providers.Open) == (wait == 0)
			if wait > 0 {
				right = right && verdict.OpensAt.Equal(o.at(minute+wait))
			} else if wait < 0 {
				right = right && (verdict.OpensAt.IsZero() || !verdict.OpensAt.Before(o.at(minutesKnown-longestRun)))
			}
			if !right {
				t.Fatalf("seed %d, %s\nat %s a job of %d minutes should wait %d, and is told %s", seed, spec, o.at(minute), run, wait, verdict.Message)
			}
		}
	}
	if states[providers.Open] < 1000 || states[providers.Closed] < 1000 {
		t.Errorf("the cases are lopsided: %v", states)
	}
}
