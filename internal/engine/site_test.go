package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/story"
	"sluice.dev/sluice/internal/workload"
)

const (
	wattsPerPod = 700
	// A site's meter lags by all of settle, and its pods draw power for all of their grace period.
	siteSettle, siteGrace = time.Minute, 30 * time.Second
	siteTTL, siteAfter    = 5 * time.Second, 30 * time.Second
	lowOnly               = `jobs: "workload.priority < 100"`
)

func powerGate(name, pause string) string {
	const gate = `{name: %s, provider: p, ttl: 5s, promql: {query: free, headroom: {demand: workload.pods * 700, settle: 1m}}, pause: {%s}}`
	return fmt.Sprintf(gate, name, pause)
}

// A site is a world whose jobs draw power under a limit.
type site struct {
	*world
	limit      float64
	lag, grace time.Duration
	// draws are the times for which each job's pods have run. The last has no end while they do.
	draws map[string][]draw
	// pauses and starts name the jobs in the order in which that befell them.
	pauses, starts []string
	// silent keeps the meter from being read.
	silent bool
	// onPause, if set, is given the version that a pause was written to.
	onPause func(wl *kueue.Workload)
}

type draw struct {
	watts    float64
	from, to time.Time
}

func newSite(t testing.TB, gpus int32, gates, settings string) *site {
	s := &site{world: newWorld(t, map[string]string{"check": "{gates: [" + gates + "], " + settings + "}"}), draws: map[string][]draw{}}
	s.limit, s.sim.RequeueDelay = float64(gpus*wattsPerPod), time.Second
	s.lag, s.grace = siteSettle, siteGrace
	s.queue(gpus, 0, "check")
	watch, latest := s.sim.Watch, map[string]*kueue.Workload{}
	s.sim.Watch = func(wl *kueue.Workload, deleted bool) {
		watch(wl, deleted)
		if before := latest[wl.Name]; before != nil {
			s.follow(before, wl, deleted)
		}
		latest[wl.Name] = wl
	}
	s.readMeter()
	return s
}

func (s *site) follow(before, after *kueue.Workload, deleted bool) {
	name, runs := after.Name, running(after) && !deleted
	switch {
	case !running(before) && runs:
		s.starts = append(s.starts, name)
		s.draws[name] = append(s.draws[name], draw{watts: float64(after.Spec.PodSets[0].Count * wattsPerPod), from: s.now})
	case running(before) && is(after, kueue.WorkloadFinished):
		s.draws[name][len(s.draws[name])-1].to = s.now
	case running(before) && !runs:
		s.draws[name][len(s.draws[name])-1].to = s.now.Add(s.grace)
	case runs && !is(before, kueue.WorkloadEvicted) && isPaused(after):
		s.pauses = append(s.pauses, name)
		if s.onPause != nil {
			s.onPause(before)
		}
	}
}

func (s *site) drawnAt(at time.Time) (watts float64) {
	for _, draws := range s.draws {
		covers := func(d draw) bool { return !d.from.After(at) && (d.to.IsZero() || at.Before(d.to)) }
		if i := slices.IndexFunc(draws, covers); i >= 0 {
			watts += draws[i].watts
		}
	}
	return watts
}

func (s *site) readMeter() { s.read(s.limit - s.drawnAt(s.now.Add(-s.lag))) }

// tick lets a second go by, and reads the meter if that is due.
func (s *site) tick() {
	s.now = s.now.Add(time.Second)
	if s.now.Unix()%int64(siteTTL.Seconds()) == 0 && !s.silent {
		s.readMeter()
	}
}

func (s *site) run(d time.Duration) {
	for range d / time.Second {
		s.tick()
		s.settle()
	}
}

func (w *world) jobOf(name string, pods int32, urgent bool) *kueue.Workload {
	wl := w.workloadOf(story.Job{Name: name, Team: "a", Pods: pods, Urgent: urgent})
	wl.OwnerReferences = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: name, UID: "job-" + wl.UID, Controller: new(true)}}
	return wl
}

// add submits a Job, which is urgent if its name begins with high, and lets a second go by.
func (s *site) add(name string, pods int32, edits ...func(*kueue.Workload)) {
	wl := s.jobOf(name, pods, strings.HasPrefix(name, "high"))
	for _, edit := range edits {
		edit(wl)
	}
	s.sim.Create(wl)
	s.settle()
	s.run(time.Second)
}

// fill runs so many Jobs of each priority in turn, until the meter shows them and a reading is a second away.
func (s *site) fill(each int) {
	for i := range each {
		s.add(fmt.Sprintf("low-%02d", i), 1)
		s.add(fmt.Sprintf("high-%02d", i), 1)
	}
	s.run(2*siteSettle + siteTTL - time.Duration(2*each%5+1)*time.Second)
	s.wantCount("running", running, 2*each)
	s.starts = nil
}

func isPaused(wl *kueue.Workload) bool { return workload.FactsOf(wl).Paused }

func (s *site) wantPauses(names ...string) {
	s.Helper()
	if !slices.Equal(s.pauses, names) {
		s.Fatalf("%v were paused, want %v", s.pauses, names)
	}
}

func (w *world) pauseReport() *judge.PauseReport {
	return w.engine.Round().Report()["check"].Gates[0].Pauses
}

// lows names the jobs of low priority from one number to another, either way.
func lows(from, to int) (names []string) {
	for i := min(from, to); i <= max(from, to); i++ {
		names = append(names, fmt.Sprintf("low-%02d", i))
	}
	if from > to {
		slices.Reverse(names)
	}
	return names
}
