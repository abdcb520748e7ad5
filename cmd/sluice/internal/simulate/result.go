package simulate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
)

// A Result is, as JSON, the command's output. A wait is from a job's submission to its first start.
type Result struct {
	Jobs     int `json:"jobs"`
	Finished int `json:"finished"`
	// From is the first submission, and To the last submission or end. Seconds is the time between them.
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Seconds float64   `json:"seconds"`
	// All and Tenants are of the jobs that started.
	All     Waits   `json:"all"`
	Tenants []Waits `json:"tenants"`
	// Gates have all the time for which each was the first to hold a job, also after a pause, and only of those jobs.
	Gates   []Waits     `json:"gates"`
	Flavors []FlavorUse `json:"flavors"`
	Stuck   []Stuck     `json:"stuck"`
	Pauses  int         `json:"pauses"`
	// PausedHours sums the times from each pause to the job's next start.
	PausedHours float64  `json:"pausedHours"`
	Notes       []string `json:"notes,omitempty"`
	Against     *Result  `json:"against,omitempty"`

	waiting []float64
}

// Waits sum up those of some jobs, in seconds.
type Waits struct {
	Name    string  `json:"name"`
	Jobs    int     `json:"jobs"`
	Mean    float64 `json:"meanWaitSeconds"`
	Median  float64 `json:"medianWaitSeconds"`
	P95     float64 `json:"p95WaitSeconds"`
	Longest float64 `json:"longestWaitSeconds"`
}

// A FlavorUse is what running jobs had of one resource.
type FlavorUse struct {
	Flavor   string  `json:"flavor"`
	Resource string  `json:"resource"`
	Quota    float64 `json:"quota"`
	Mean     float64 `json:"mean"`
	Peak     float64 `json:"peak"`

	columns []float64
}

// Stuck are the jobs that never start, or never go on, for one reason. Reason is that of the First.
type Stuck struct {
	Jobs   int    `json:"jobs"`
	First  string `json:"first"`
	Reason string `json:"reason"`
}

func (r *run) result(notes []string) *Result {
	from, to := r.jobs[0].Submitted, workload.Later(r.record.lastEnd, r.jobs[len(r.jobs)-1].Submitted)
	result := &Result{
		Jobs: len(r.jobs), From: from, To: to, Seconds: rounded(to.Sub(from).Seconds()), Stuck: r.stuck(), Gates: summed(r.record.waits),
		Pauses: r.record.pauses, PausedHours: rounded(r.record.paused), Notes: slices.Concat(notes, r.notes, r.historyNotes(), r.traceNotes()),
	}
	var all []time.Duration
	byTenant := map[string][]time.Duration{}
	for i := range r.jobs {
		j := &r.jobs[i]
		waits := byTenant[j.Tenant]
		if !j.startedAt.IsZero() {
			waits, all = append(waits, j.startedAt.Sub(j.Submitted)), append(all, j.startedAt.Sub(j.Submitted))
		}
		byTenant[j.Tenant] = waits
		if j.finished {
			result.Finished++
		}
	}
	result.All, result.Tenants = waitsOf("(all)", all), summed(byTenant)
	to = workload.Later(to, from.Add(time.Second))
	result.waiting = r.record.waiting.means(from, to, plotWidth)
	for _, q := range r.record.quotas {
		result.Flavors = append(result.Flavors, FlavorUse{
			Flavor: string(q.flavor), Resource: string(q.resource), Quota: q.most,
			Mean: rounded(q.used.means(from, to, 1)[0]), Peak: rounded(q.used.peak()), columns: q.used.means(from, to, plotWidth),
		})
	}
	return result
}

// traceNotes tell where the run has made something else of a job than its line says.
func (r *run) traceNotes() (notes []string) {
	if names := r.cluster.unknownQueues; len(names) > 0 {
		notes = append(notes, "The only ClusterQueue took the jobs of these queues, which are not in the files: "+text.Line(strings.Join(names, ", "), 200)+".")
	}
	cutOff := 0
	for i := range r.jobs {
		if j := &r.jobs[i]; j.finished && j.length() < j.Duration {
			cutOff++
		}
	}
	if cutOff > 0 {
		notes = append(notes, fmt.Sprintf("Kueue stopped %d of the jobs early, at the end of their maxRun.", cutOff))
	}
	return notes
}

// stuck groups reasons that differ only in their numbers.
func (r *run) stuck() []Stuck {
	all, places := []Stuck{}, map[string]int{}
	for i := range r.jobs {
		j := &r.jobs[i]
		if j.finished {
			continue
		}
		if j.why == "" {
			j.why = j.reason()
		}
		kind := text.WithoutNumbers(j.why)
		if _, known := places[kind]; !known {
			places[kind], all = len(all), append(all, Stuck{First: j.Name, Reason: j.why})
		}
		all[places[kind]].Jobs++
	}
	slices.SortStableFunc(all, func(a, b Stuck) int { return b.Jobs - a.Jobs })
	return all
}

func (r *run) historyNotes() (notes []string) {
	for gate, h := range r.histories {
		notes = append(notes, "Gate "+gate.ID+" goes by the metric as it was, which these jobs do not move.")
		if r.now.After(h.until) {
			notes = append(notes, "Gate "+gate.ID+" keeps its last reading once its history ends.")
		}
	}
	slices.Sort(notes)
	return notes
}

func summed(waits map[string][]time.Duration) []Waits {
	all := []Waits{}
	for _, name := range slices.Sorted(maps.Keys(waits)) {
		all = append(all, waitsOf(name, waits[name]))
	}
	return all
}

func waitsOf(name string, waits []time.Duration) Waits {
	if len(waits) == 0 {
		return Waits{Name: name}
	}
	slices.Sort(waits)
	sum := 0.0
	for _, wait := range waits {
		sum += wait.Seconds()
	}
	percentile := func(percent int) float64 { return rounded(waits[(len(waits)*percent+99)/100-1].Seconds()) }
	return Waits{name, len(waits), rounded(sum / float64(len(waits))), percentile(50), percentile(95), percentile(100)}
}

func rounded(value float64) float64 { return math.Round(value*1000) / 1000 }
