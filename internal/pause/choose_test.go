package pause_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/internal/pause"
)

var (
	noon      = time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC)
	unlimited = []int{math.MaxInt, math.MaxInt}
)

// job frees the given amounts for the needs in turn. A need may pause it unless its amount is negative.
func job(priority int32, minute int, frees ...float64) pause.Job {
	j := pause.Job{Priority: priority, StartedAt: noon.Add(time.Duration(minute) * time.Minute)}
	for need, amount := range frees {
		j.Stakes = append(j.Stakes, pause.Stake{Need: need, Frees: math.Abs(amount), MayPause: amount > 0})
	}
	return j
}

func describe(choice pause.Choice) string {
	var words []string
	for _, pick := range choice.Picks {
		words = append(words, fmt.Sprint(pick.Job, map[bool]string{true: " later"}[pick.Waits]))
	}
	return fmt.Sprintf("%s; short %v", strings.Join(words, ", "), choice.Short)
}

func TestChoose(t *testing.T) {
	type (
		needs = []pause.Need
		jobs  = []pause.Job
	)
	every := pause.Need{Every: true, Gate: 1}
	for name, c := range map[string]struct {
		needs   needs
		jobs    jobs
		allowed []int
		want    string
	}{
		"the lowest priority first, and then the latest to start": {
			needs{{Amount: 3}}, jobs{job(1, 9, 1), job(0, 1, 1), job(0, 2, 1), job(1, 8, 1)}, unlimited, "2, 1, 0; short [0]"},
		"of equals, the last":               {needs{{Amount: 1}}, jobs{job(0, 0, 1), job(0, 0, 1)}, unlimited, "1; short [0]"},
		"a large job makes small needless":  {needs{{Amount: 8}}, jobs{job(0, 3, 1), job(0, 2, 1), job(0, 1, 8)}, unlimited, "2; short [0]"},
		"the more important one is spared":  {needs{{Amount: 9}}, jobs{job(0, 3, 1), job(0, 2, 1), job(0, 1, 8)}, unlimited, "0, 2; short [0]"},
		"tenths add up":                     {needs{{Amount: 0.1 + 0.2}}, jobs{job(0, 2, 0.3), job(0, 1, 0.1)}, unlimited, "0; short [0]"},
		"rounding noise pauses nobody":      {needs{{Amount: 1e-12}}, jobs{job(0, 0, 1)}, unlimited, "; short [0]"},
		"too little":                        {needs{{Amount: 5}}, jobs{job(0, 0, 2), job(0, 1, -9)}, unlimited, "0; short [3]"},
		"a job with no stake stays":         {needs{{Amount: 1}, {}}, jobs{job(0, 1, 0, 5), job(0, 0, 1, 0)}, unlimited, "1; short [0 0]"},
		"two gates on a pool share a batch": {needs{{Amount: 1}, {Amount: 1, Gate: 1}}, jobs{job(0, 1, 1, -1), job(0, 0, -1, 1)}, unlimited, "0; short [0 0]"},
		"who goes anyway spares another":    {needs{{Amount: 1}, every}, jobs{job(0, 0, 1, 0), job(9, 0, -1, 1)}, unlimited, "1; short [0 0]"},
		"who waits for a rate spares none":  {needs{{Amount: 1}, every}, jobs{job(0, 0, 1, 0), job(9, 0, -1, 1)}, []int{1, 0}, "0, 1 later; short [0 0]"},
		"a rate puts the rest off":          {needs{{Amount: 2}}, jobs{job(0, 0, 1), job(0, 1, 1), job(0, 2, 1)}, []int{1}, "2, 1 later; short [0]"},
	} {
		if have := describe(pause.Choose(pause.Question{Needs: c.needs, Jobs: c.jobs, Allowed: c.allowed})); have != c.want {
			t.Errorf("%s: have %q, want %q", name, have, c.want)
		}
	}
}

func randomQuestion(random *rand.Rand, jobs int) pause.Question {
	q := pause.Question{Allowed: unlimited}
	for gate := range 2 {
		q.Needs = append(q.Needs, pause.Need{Amount: float64(1 + random.IntN(2*jobs)), Gate: gate})
	}
	for range jobs {
		q.Jobs = append(q.Jobs, job(random.Int32N(3), random.IntN(jobs), float64(random.IntN(12)-3), float64(random.IntN(12)-3)))
	}
	return q
}

func TestEachNeedIsCoveredAsFarAsItMayBeAndByNoNeedlessJob(t *testing.T) {
	for seed := range uint64(2000) {
		q := randomQuestion(rand.New(rand.NewPCG(seed, 0)), 8)
		choice, left := pause.Choose(q), []float64{q.Needs[0].Amount, q.Needs[1].Amount}
		picked := map[int]bool{}
		for _, pick := range choice.Picks {
			stakes := q.Jobs[pick.Job].Stakes
			picked[pick.Job], left[0], left[1] = true, left[0]-stakes[0].Frees, left[1]-stakes[1].Frees
			if !stakes[pick.Need].MayPause {
				t.Fatalf("seed %d: job %d may not be paused", seed, pick.Job)
			}
		}
		for i, j := range q.Jobs {
			needed := slices.ContainsFunc(j.Stakes, func(s pause.Stake) bool { return s.Frees > 0 && left[s.Need]+s.Frees > 0 })
			wanted := slices.ContainsFunc(j.Stakes, func(s pause.Stake) bool { return s.MayPause && left[s.Need] > 0 })
			if picked[i] && !needed || !picked[i] && wanted {
				t.Fatalf("seed %d: job %d is wrong in %s", seed, i, describe(choice))
			}
		}
		if !slices.Equal(choice.Short, []float64{max(0, left[0]), max(0, left[1])}) {
			t.Fatalf("seed %d: %s, with %v left", seed, describe(choice), left)
		}
	}
}

// BenchmarkChoose times a choice among 10,000 running jobs.
func BenchmarkChoose(b *testing.B) {
	q := randomQuestion(rand.New(rand.NewPCG(1, 0)), 10_000)
	for b.Loop() {
		pause.Choose(q)
	}
}
