package meter_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
)

var seeds = flag.Uint64("meter.seeds", 9, "how many histories to try")

// A job is what really runs. The oracle reads only this, and never a Workload.
type job struct {
	wl        *kueue.Workload
	slices    []*kueue.Workload
	namespace string
	// largest is the most workers that it has had, and workers those that it has now.
	largest, workers, reclaimed int32
	running, finished           bool
	// payer is empty for a run that began in a bypass, which its namespace's tenant of the moment pays for.
	payer       string
	everGranted bool
}

// A history is one seed's random life of a site.
type history struct {
	*site
	random    *rand.Rand
	jobs      []*job
	submitted int
	log       []string

	teams               map[string]string
	policyName          kueue.AdmissionCheckReference
	byNamespace, absent bool
	bypassed            bool

	// ran is the oracle: each tenant's GPU-hours since midnight. lost is the most that crashes may have cost since then.
	ran  map[string]float64
	lost float64
	// yesterday and lostYesterday are the same for the day before.
	yesterday     map[string]float64
	lostYesterday float64
}

func (h *history) tenantOf(j *job) string {
	switch {
	case h.absent:
		return ""
	case h.byNamespace:
		return j.namespace
	default:
		return h.teams[j.namespace]
	}
}

// wait lets time pass, and counts what runs.
func (h *history) wait(d time.Duration) {
	from, to := h.now, h.now.Add(d)
	if midnight := to.Truncate(24 * time.Hour); midnight.After(from) {
		h.count(midnight.Sub(from))
		h.yesterday, h.lostYesterday = h.ran, h.lost
		from, h.ran, h.lost = midnight, map[string]float64{}, 0
	}
	h.count(to.Sub(from))
	h.after(d)
}

func (h *history) count(d time.Duration) {
	for _, j := range h.jobs {
		payer := j.payer
		if payer == "" {
			payer = h.tenantOf(j)
		}
		if j.running && payer != "" {
			h.ran[payer] += float64(j.workers) * d.Hours()
		}
	}
}

func (h *history) aWhile() time.Duration {
	longest := []int{3, 3, 600, 7200}[h.random.IntN(4)]
	return time.Duration(1+h.random.IntN(longest)) * time.Second
}

func (h *history) note(words ...any) {
	h.log = append(h.log, h.now.Format(time.DateTime)+" "+strings.TrimSpace(fmt.Sprintln(words...)))
}

func (h *history) begin(j *job) {
	j.running, j.payer = true, ""
	if !h.bypassed {
		j.payer, j.everGranted = h.tenantOf(j), true
		h.grant(j.wl)
	}
	h.admit(j.wl)
}

// change moves one job on. While Sluice does not look, it does only what the Workload then shows with its time.
func (h *history) change(j *job) {
	watched, down := h.meter != nil && !h.frozen, h.meter == nil
	mayStart := h.bypassed || watched && !h.absent
	switch choice := h.random.IntN(7); {
	case j.finished && choice < 4 && !down, choice == 0 && watched:
		h.note("delete", j.wl.Name)
		h.jobs = slices.DeleteFunc(h.jobs, func(other *job) bool { return other == j })
		for _, wl := range j.slices {
			h.delete(wl)
		}
	case j.finished:
	case !j.running && mayStart:
		h.note("start", j.wl.Name)
		h.reserve(j.wl)
		h.begin(j)
	case !j.running:
	case choice == 1:
		h.note("finish", j.wl.Name)
		j.running, j.finished = false, true
		h.finish(j.wl, "Succeeded")
	case choice == 2 && (!down || j.payer != "" || !j.everGranted):
		h.note("evict", j.wl.Name)
		j.running = false
		h.evict(j.wl)
	case choice == 3 && j.workers > 0 && (!down || j.workers == j.largest):
		ended := 1 + h.random.Int32N(j.workers)
		h.note("reclaim", ended, "of", j.wl.Name)
		j.workers, j.reclaimed = j.workers-ended, j.reclaimed+ended
		h.reclaim(j.wl, j.reclaimed)
	case choice == 4 && j.workers > 1 && watched:
		h.note("scale down", j.wl.Name)
		j.workers--
		j.wl.Spec.PodSets[1].Count--
		h.save(j.wl)
	case choice == 5 && watched && mayStart:
		h.note("scale up", j.wl.Name)
		j.wl = h.replace(j.wl, j.largest+1)
		h.wait(h.aWhile())
		j.slices, j.largest, j.workers, j.reclaimed = append(j.slices, j.wl), j.largest+1, j.largest+1, 0
		h.begin(j)
	}
}

func (h *history) arrive() {
	h.submitted++
	j := &job{namespace: []string{"a", "b"}[h.random.IntN(2)], workers: 1 + h.random.Int32N(8)}
	j.wl, j.largest = h.submit(j.namespace, fmt.Sprint("job", h.submitted), j.workers), j.workers
	j.slices, h.jobs = []*kueue.Workload{j.wl}, append(h.jobs, j)
}

// administer changes what an administrator would.
func (h *history) administer() {
	switch h.random.IntN(7) {
	case 0, 1:
		namespace := []string{"a", "b"}[h.random.IntN(2)]
		h.teams[namespace] = []string{"red", "blue", "green"}[h.random.IntN(3)]
		h.relabel(namespace, h.teams[namespace])
	case 2:
		h.byNamespace = !h.byNamespace
	case 3:
		h.policyName = kueue.AdmissionCheckReference(fmt.Sprint("renamed", h.random.IntN(9)))
	case 4, 5:
		h.bypassed = !h.bypassed
	case 6:
		h.absent = !h.absent && h.random.IntN(2) == 0
	}
	h.note("teams", h.teams, "by namespace", h.byNamespace, "policy", h.policyName, "absent", h.absent, "bypassed", h.bypassed)
	fields := []string{"record: teams.hours"}
	if !h.byNamespace {
		fields = append(fields, byTeam)
	}
	h.apply(map[string]string{string(h.policyName): gate("hours", fields...)})
	if h.absent {
		h.apply(nil)
	}
	h.list(h.bypassed, h.policyName)
}

// oneInterval is the most that the jobs can use between two writes of the record.
func (h *history) oneInterval() float64 {
	// The largest job that a deletion has just taken out of the list counts too.
	workers := int32(16)
	for _, j := range h.jobs {
		workers += j.largest
	}
	return float64(workers) * writeInterval.Hours()
}

// crash changes each job once at most before the next leader comes, as a Workload shows only its last change.
func (h *history) crash(down bool) {
	h.note("crash; down for a while:", down)
	h.meter = nil
	for _, j := range slices.Clone(h.jobs) {
		if down {
			h.wait(h.aWhile())
			h.change(j)
		}
	}
	h.lost += h.oneInterval()
	h.note("take over")
	h.start()
}

func (h *history) freeze() {
	h.note("freeze")
	h.frozen = true
	for range h.random.IntN(8) {
		h.wait(h.aWhile())
		h.changeAny()
	}
	h.note("thaw")
	h.thaw()
	h.wait(writeInterval)
}

func (h *history) changeAny() {
	if len(h.jobs) < 2+h.random.IntN(6) {
		h.arrive()
	}
	h.change(h.jobs[h.random.IntN(len(h.jobs))])
}

func (h *history) spoilRecord() {
	if h.absent {
		return
	}
	h.note("spoil the record")
	if record := h.records["teams.hours"]; h.random.IntN(2) == 0 {
		h.deleteRecord(record.Name)
	} else {
		record.Status.Tenants = nil
		h.saveRecord(record)
	}
	h.wait(writeInterval)
}

func (h *history) compare(what string, charged, ran map[string]float64, within float64) {
	for _, tenant := range []string{"a", "b", "red", "blue", "green"} {
		if math.Abs(charged[tenant]-ran[tenant]) > within+1e-9 {
			h.Fatalf("%s\n%s %s has %v, and %v were run", strings.Join(h.log[max(0, len(h.log)-40):], "\n"), h.now, what, charged, ran)
		}
	}
}

func TestTheHoursChargedEqualTheHoursRun(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{
				site: newSite(t), random: rand.New(rand.NewPCG(seed, 0)), policyName: "teams",
				teams: map[string]string{"a": "red", "b": "blue"}, ran: map[string]float64{},
			}
			most := 0.0
			for range 300 {
				switch choice := h.random.IntN(20); {
				case choice < 13:
					h.changeAny()
				case choice < 16:
					h.administer()
				case choice == 16:
					h.freeze()
				case choice == 17:
					h.spoilRecord()
				case seed%3 != 0:
					// The other seeds never lose a leader, and so must be exact.
					h.crash(choice == 18)
				}
				h.wait(h.aWhile())
				charged := map[string]float64{}
				for _, record := range h.book() {
					charged = spentIn(&record)
				}
				h.compare("the book", charged, h.ran, h.lost)
				if stored := h.records["teams.hours"]; h.now.Before(stored.Status.PeriodEnd.Time) {
					h.compare("the record", spentIn(stored), h.ran, h.lost+h.oneInterval())
				}
				for _, usage := range h.meter.Book().Ended() {
					if usage.Spec.To.Time.Equal(h.now.Truncate(24 * time.Hour)) {
						ended := &v1alpha1.GateBudget{Status: v1alpha1.GateBudgetStatus{Tenants: usage.Spec.Tenants}}
						h.compare("the ended period", spentIn(ended), h.yesterday, h.lostYesterday+h.lost)
					}
				}
				most = max(most, h.ran["a"], h.ran["red"], h.ran["blue"])
			}
			if most < 1 {
				t.Errorf("no tenant ran for more than %v hours in a day", most)
			}
		})
	}
}
