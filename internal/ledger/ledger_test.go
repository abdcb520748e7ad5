package ledger_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
)

var noon, notStarted = time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC), time.Time{}

func seats(part string, amount float64) providers.Claim {
	return providers.Claim{Pool: "seats", Part: part, Amount: amount}
}

func wantClaimed(t *testing.T, l providers.Ledger, want map[string]float64) {
	t.Helper()
	for part, amount := range want {
		if have := l.Claimed("seats", part); have != amount {
			t.Errorf("part %q: want %v, have %v", part, amount, have)
		}
	}
}

func TestAClaimWithNoPartCountsAgainstEveryPart(t *testing.T) {
	l := ledger.New()
	for _, claim := range []providers.Claim{seats("b", 1), seats("a", 2), seats("a", 4), seats("", 8), {Pool: "watts", Part: "c", Amount: 16}} {
		l.Book(claim, notStarted)
	}
	wantClaimed(t, l.Against(noon), map[string]float64{"a": 14, "b": 9, "c": 8, "": 15})
	if parts := l.Against(noon).Parts("seats"); !slices.Equal(parts, []string{"a", "b"}) {
		t.Errorf("the parts are %q", parts)
	}
}

func TestNoClaimAddsRoomOrSpoilsASum(t *testing.T) {
	l := ledger.New()
	l.Book(seats("a", 1), notStarted)
	for _, amount := range []float64{0, -1, math.NaN(), math.Inf(1), math.Inf(-1)} {
		l.Book(seats("a", amount), notStarted)
		l.Try(seats("a", amount))
		l.Credit(seats("a", amount))
		l.Block(seats("a", amount))
	}
	wantClaimed(t, l.Against(noon), map[string]float64{"a": 1})
	if l.Blocked(seats("a", 1)) {
		t.Error("a claim of nothing keeps a place")
	}
}

func TestAClaimThatSettlesCountsUntilAReadingCanShowIt(t *testing.T) {
	l, claim := ledger.New(), providers.Claim{Pool: "seats", Amount: 1, Settles: true, Settle: time.Minute}
	early, late := l.Against(noon.Add(time.Minute-1)), l.Against(noon.Add(time.Minute))
	l.Book(claim, noon)
	wantClaimed(t, early, map[string]float64{"": 1})
	wantClaimed(t, late, map[string]float64{"": 0})
	l.Book(claim, noon)
	l.Book(claim, notStarted)
	l.Book(seats("", 8), noon)
	wantClaimed(t, early, map[string]float64{"": 11})
	wantClaimed(t, late, map[string]float64{"": 9})
	wantClaimed(t, late.Against(noon), map[string]float64{"": 11})
}

func TestATrialLeavesNoTrace(t *testing.T) {
	l := ledger.New()
	l.Book(providers.Claim{Pool: "seats", Part: "a", Amount: 4, Detail: "booked"}, noon)
	l.Try(providers.Claim{Pool: "seats", Part: "b", Amount: 2, Detail: "tried"})
	l.Credit(providers.Claim{Pool: "seats", Part: "a", Amount: 1, Detail: "credited"})
	view := l.Against(noon)
	wantClaimed(t, view, map[string]float64{"a": 3, "b": 2, "": 5})
	if booked, tried := view.Details("seats"); !slices.Equal(booked, []any{"booked"}) || !slices.Equal(tried, []any{"tried"}) {
		t.Errorf("booked are %v, and tried %v", booked, tried)
	}
	l.EndTrial()
	wantClaimed(t, view, map[string]float64{"a": 4, "b": 0, "": 4})
	if _, tried := view.Details("seats"); len(tried) > 0 {
		t.Errorf("%v are still tried", tried)
	}
}

func TestAPlaceInLineBlocksOnlyClaimsOnTheSameRoom(t *testing.T) {
	for _, c := range []struct {
		first, later providers.Claim
		blocked      bool
	}{
		{seats("a", 1), seats("a", 1), true},
		{seats("a", 1), seats("", 1), true},
		{seats("", 1), seats("b", 1), true},
		{seats("a", 1), seats("b", 1), false},
		{seats("a", 1), seats("a", 0), false},
		{seats("", 1), providers.Claim{Pool: "watts", Amount: 1}, false},
	} {
		l := ledger.New()
		l.Block(c.first)
		if l.Blocked(c.later) != c.blocked || l.Against(noon).Claimed("seats", "") != 0 {
			t.Errorf("%+v", c)
		}
	}
}

func TestWhatIsPromisedIsWhatRunsMayStillUseOfAStretch(t *testing.T) {
	hour := func(n time.Duration) time.Time { return noon.Add(n * time.Hour) }
	today, tomorrow := providers.Stretch{Now: noon, From: noon, To: hour(12)}, providers.Stretch{Now: noon, From: hour(12), To: hour(36)}
	for name, c := range map[string]struct {
		started         time.Time
		lasts           time.Duration
		today, tomorrow float64
	}{
		"it has not started":             {notStarted, 10 * time.Hour, 20, 0},
		"it has run for a while":         {hour(-4), 10 * time.Hour, 12, 0},
		"it has run over its time":       {hour(-11), 10 * time.Hour, 0, 0},
		"it runs past the end":           {hour(-1), 20 * time.Hour, 24, 14},
		"it has no run time":             {noon, 0, 0, 0},
		"it started centuries ago":       {noon.AddDate(-400, 0, 0), time.Hour, 0, 0},
		"it starts centuries from now":   {noon.AddDate(400, 0, 0), time.Hour, 24, 48},
		"it has the longest time of all": {noon, math.MaxInt64, 24, 48},
	} {
		l := ledger.New()
		view := l.Against(noon)
		// The second claim comes after the sums have been asked for once.
		for count := 1.0; count <= 2; count++ {
			l.Book(providers.Claim{Pool: "hours", Part: "a", Amount: 2, Lasts: c.lasts}, c.started)
			have := [3]float64{view.Promised("hours", "a", today), view.Promised("hours", "a", tomorrow), view.Promised("hours", "b", today)}
			if want := [3]float64{count * c.today, count * c.tomorrow, 0}; have != want {
				t.Errorf("%s: want %v, have %v", name, want, have)
			}
		}
	}
}
