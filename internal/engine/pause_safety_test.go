package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

const anyJob = `pause: {jobs: "true"}`

func promQLGate(fields string) string {
	return "{name: g, provider: p, " + anyJob + ", promql: {query: q, " + fields + "}}"
}

// A feed gives the gates their reading in the n-th second.
type feed func(s *site, n int)

func steady(value float64) feed { return func(s *site, _ int) { s.read(value) } }

func noSeries(s *site, _ int) { s.readSeries(func(*policy.Gate) model.Vector { return nil }) }

func onceThen(value float64, then feed) feed {
	return func(s *site, n int) {
		if n == 0 {
			s.read(value)
		} else if then != nil {
			then(s, n)
		}
	}
}

func failingAtTimes(s *site, n int) {
	s.read(-1)
	for gate, snapshot := range s.snapshots {
		if n%20 == 0 {
			snapshot.Err = &providers.ReadError{Summary: "down"}
			s.snapshots[gate] = snapshot
		}
	}
}

func TestOnlyAGateThatIsOverPauses(t *testing.T) {
	const (
		room = "headroom: {demand: 1, settle: 1m}"
		cool = "threshold: {below: 85, hysteresis: 7}"
	)
	for name, c := range map[string]struct {
		gate   string
		feed   feed
		pauses bool
	}{
		"headroom below 0":                    {promQLGate(room), steady(-1), true},
		"headroom of 0":                       {promQLGate(room), steady(0), false},
		"headroom with no pause":              {strings.Replace(promQLGate(room), anyJob+",", "", 1), steady(-1), false},
		"a default below 0":                   {promQLGate(room + ", default: -1"), noSeries, false},
		"no data":                             {promQLGate(room), onceThen(-1, noSeries), false},
		"a reading that is not renewed":       {strings.Replace(promQLGate(room), `"true"`, `"true", after: 30s`, 1), onceThen(-1, nil), false},
		"reads that fail at times":            {promQLGate(room), failingAtTimes, false},
		"dips shorter than after":             {promQLGate(room), func(s *site, n int) { s.read(float64(n%30/29*2 - 1)) }, false},
		"an implausible value":                {promQLGate(room + ", plausible: {above: -10}"), onceThen(-1, steady(-99)), false},
		"a frozen source":                     {promQLGate(room + ", mustChangeWithin: 10s"), steady(-1), false},
		"a gate that does not apply":          {strings.Replace(promQLGate(room), "name: g", `name: g, when: "false"`, 1), steady(-1), false},
		"jobs that fails":                     {strings.Replace(promQLGate(room), `"true"`, `"workload.labels.none == ''"`, 1), steady(-1), false},
		"a threshold beyond its bound":        {promQLGate(cool), steady(85), true},
		"a threshold that hysteresis closes":  {promQLGate(cool), onceThen(90, steady(84)), false},
		"a default beyond the bound":          {promQLGate(cool + ", default: 99"), noSeries, false},
		"another series beyond the bound":     {promQLGate(cool + ", match: {flavor: workload.flavors}"), func(s *site, _ int) { s.heat(60, 99) }, false},
		"its own series beyond the bound":     {promQLGate(cool + ", match: {flavor: workload.flavors}"), func(s *site, _ int) { s.heat(99, 60) }, true},
		"a closure":                           {scheduleGate(`closed: [{from: "2027-01-05T09:01", to: "2027-01-05T10:00"}]`), steady(0), true},
		"the end of a window":                 {scheduleGate(`open: [{from: "08:00", to: "09:01"}]`), steady(0), true},
		"a closure that the job will overrun": {scheduleGate(`closed: [{from: "2027-01-05T09:30", to: "2027-01-06"}], mustFinish: {assume: 1h}`), steady(0), false},
	} {
		t.Run(name, func(t *testing.T) {
			s := siteWithOneJob(t)
			s.edit(map[string]string{"check": "{gates: [" + c.gate + "]}"})
			for n := range 180 {
				c.feed(s, n)
				s.run(time.Second)
			}
			if isPaused(s.get("job")) != c.pauses || len(s.pauses) > 1 {
				t.Errorf("%v were paused", s.pauses)
			}
		})
	}
}

func scheduleGate(fields string) string {
	return "{name: g, " + anyJob + ", schedule: {" + fields + "}}"
}

func siteWithOneJob(t *testing.T) *site {
	s := newSite(t, 8, powerGate("power", `jobs: "true"`), "")
	s.add("job", 1)
	s.wantRunning("job")
	s.silent = true
	return s
}

func (s *site) stayOver(d time.Duration) {
	s.silent, s.limit = false, -wattsPerPod
	s.run(d)
}

func TestOnlyKindsThatResumeArePaused(t *testing.T) {
	owned := func(apiVersion, kind string) func(*kueue.Workload) {
		return func(wl *kueue.Workload) {
			wl.OwnerReferences[0].APIVersion, wl.OwnerReferences[0].Kind = apiVersion, kind
		}
	}
	for name, c := range map[string]struct {
		edit   func(*kueue.Workload)
		pauses bool
	}{
		"a JobSet":                  {owned("jobset.x-k8s.io/v1alpha2", "JobSet"), true},
		"a PyTorchJob":              {owned("kubeflow.org/v1", "PyTorchJob"), true},
		"a RayJob":                  {owned("ray.io/v1", "RayJob"), true},
		"a RayCluster":              {owned("ray.io/v1", "RayCluster"), false},
		"a Pod":                     {owned("v1", "Pod"), false},
		"a Job of another group":    {owned("batch.volcano.sh/v1alpha1", "Job"), false},
		"a pod group":               {func(wl *kueue.Workload) { wl.OwnerReferences = nil }, false},
		"an elastic job":            {func(wl *kueue.Workload) { wl.Annotations = map[string]string{"kueue.x-k8s.io/elastic-job": "true"} }, false},
		"a MultiKueue copy":         {func(wl *kueue.Workload) { wl.Labels = map[string]string{kueue.MultiKueueOriginLabel: "manager"} }, false},
		"a job on a worker":         {func(wl *kueue.Workload) { wl.Status.ClusterName = new("worker") }, false},
		"a job whose class is gone": {func(wl *kueue.Workload) { wl.Spec.PriorityClassRef = kueue.NewWorkloadPriorityClassRef("gone") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := siteWithOneJob(t)
			s.update("job", c.edit)
			s.stayOver(time.Minute)
			if isPaused(s.get("job")) != c.pauses {
				t.Errorf("%v were paused", s.pauses)
			}
		})
	}
}

func TestShadowModeAndALastValidVersionOnlyReport(t *testing.T) {
	for words, edit := range map[string]func(*v1alpha1.GatePolicySpec){
		"Shadow mode pauses nothing":          func(spec *v1alpha1.GatePolicySpec) { spec.Mode = v1alpha1.ModeShadow },
		"a last valid version pauses nothing": func(spec *v1alpha1.GatePolicySpec) { spec.Gates[0].When = "workload.typo" },
	} {
		s := cappedSite(t, powerGate("power", lowOnly), "")
		s.policies[0] = *s.policies[0].DeepCopy()
		edit(&s.policies[0].Spec)
		s.configure()
		s.run(5 * time.Minute)
		s.wantPauses()
		report := s.pauseReport()
		if strings.Join(report.Due, " ") != "a/"+strings.Join(lows(15, 6), " a/") || !strings.Contains(report.Message, words) {
			t.Errorf("the report is %+v", report)
		}
	}
}

func (w *world) overrideWith(spec string) {
	w.overrides = []v1alpha1.GateOverride{{ObjectMeta: metav1.ObjectMeta{Name: "o"}, Spec: gatetest.Parse[v1alpha1.GateOverrideSpec](w, spec)}}
	w.configure()
}

func TestAnOverrideOrAPassResumesAJobForTheRestOfItsRun(t *testing.T) {
	for name, spec := range map[string]string{
		"an override": `{state: Open, gates: [power], until: "2027-01-05T09:02:00Z"}`,
		"a pass":      `{state: Open, gates: ["*"], until: "2027-01-05T09:02:00Z", job: {namespace: a, kind: Job, name: job, uid: job-job}}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := siteWithOneJob(t)
			s.stayOver(40 * time.Second)
			s.wantPauses("job")
			s.overrideWith(spec)
			s.run(2 * time.Second)
			s.wantRunning("job")
			s.restart()
			s.run(10 * time.Minute)
			s.wantPauses("job")
		})
	}
}

func TestAGateThatIsWaivedPausesNothing(t *testing.T) {
	t.Run("by an override, until that ends", func(t *testing.T) {
		s := siteWithOneJob(t)
		s.overrideWith(`{state: Open, gates: [power], until: "2027-01-05T09:05:00Z"}`)
		s.stayOver(4 * time.Minute)
		s.wantPauses()
		s.run(time.Minute)
		s.wantPauses("job")
	})
	t.Run("by a deadline", func(t *testing.T) {
		s := newSite(t, 8, promQLGate("threshold: {below: 85}"), "deadline: {after: 10s, then: Admit}")
		s.add("job", 1)
		s.run(5 * time.Minute)
		s.wantRunning("job")
		s.wantPauses()
	})
	t.Run("by a bypass, while Kueue still lists the check", func(t *testing.T) {
		s := siteWithOneJob(t)
		s.stayOver(20 * time.Second)
		listed := s.setup
		s.queue(8, 0)
		s.sim.Configure(listed)
		s.run(time.Minute)
		s.wantPauses()
	})
}

func TestAThresholdPausesOneJobAMinuteUntilItIsBackWithinItsBound(t *testing.T) {
	s := newSite(t, 8, strings.Replace(promQLGate("threshold: {atLeast: 0}"), `jobs: "true"`, lowOnly, 1), "")
	s.fill(4)
	s.lag, s.grace, s.limit = 0, 0, 6*wattsPerPod
	s.run(siteAfter + time.Minute)
	s.wantPauses("low-03")
	s.run(20 * time.Second)
	s.wantPauses("low-03", "low-02")
	s.wantMessage("low-03", "g: jobs were paused")
}

func TestAClosurePausesEveryJobThatMayBeAndTheyResumeAtItsEnd(t *testing.T) {
	s := newSite(t, 8, `{name: g, pause: {after: 0s, `+lowOnly+`}, schedule: {closed: [{from: "2027-01-05T09:05", to: "2027-01-05T09:10"}]}}`, "")
	s.fill(4)
	s.run(s.now.Truncate(time.Hour).Add(5 * time.Minute).Sub(s.now))
	s.wantPauses(lows(3, 0)...)
	s.run(5*time.Minute + time.Second)
	s.wantCount("running", running, 8)
}

func TestABudgetPausesTheTenantThatHasSpentItAndIsThenChargedNoMore(t *testing.T) {
	s := newSite(t, 8, `{name: g, pause: {jobs: "true", after: 0s}, budget: {limits: {nvidia.com/gpu: 4}, per: Day, assume: 1h}}`, "")
	s.add("spender", 2)
	s.after(2*time.Hour - 2*time.Second)
	s.add("other", 1, func(wl *kueue.Workload) { wl.Namespace = "b" })
	s.wantPauses("spender")
	s.remove("other")
	s.settle()
	const spent = 4 + 1.0/3600
	s.wantHours(spent, 0)
	s.after(time.Hour)
	s.restart()
	s.after(time.Hour)
	s.wantHours(spent, 0)
	s.after(11 * time.Hour)
	s.run(2 * time.Second)
	s.wantRunning("spender")
}

func TestABypassRaisesNoShortfallAndItsEndStartsAfterAnew(t *testing.T) {
	s := newSite(t, 8, powerGate("power", lowOnly), "")
	s.fill(4)
	s.queue(8, 0)
	s.limit -= wattsPerPod
	s.run(3 * siteAfter)
	if report := s.pauseReport(); report.Shortfall > 0 {
		t.Errorf("in a bypass, the report is %+v", report)
	}
	s.queue(8, 0, "check")
	s.run(siteAfter - siteTTL)
	s.wantPauses()
	s.run(2 * siteTTL)
	s.wantPauses("low-03")
}
