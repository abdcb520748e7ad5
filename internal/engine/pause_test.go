package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/workload"
)

// cappedSite has 32 Jobs of 700 W, half of them of low priority. Its limit has just fallen by 30%.
func cappedSite(t *testing.T, gates, settings string) *site {
	s := newSite(t, 32, gates, settings)
	s.fill(16)
	s.limit *= 0.7
	return s
}

func TestAFallOfTheLimitPausesTheTenYoungestOfLowPriorityAndNoMore(t *testing.T) {
	s := cappedSite(t, powerGate("power", lowOnly), "")
	s.run(siteAfter)
	s.wantPauses()
	s.run(time.Second)
	s.wantPauses(lows(15, 6)...)
	s.wantCount("running", running, 22)
	s.wantMessage("low-15", "power: needs 700, 0 free", "Paused until this clears")
	s.run(30 * time.Minute)
	s.wantPauses(lows(15, 6)...)
	report := s.engine.Round().Report()["check"]
	if report.Paused != 10 || s.pauseReport().Paused != 10 || workload.FactsOf(s.get("low-15")).Decision.Reason != workload.Paused {
		t.Errorf("the report is %+v, with %+v", report, s.pauseReport())
	}
}

func TestPausedJobsResumeAheadOfYoungerOnes(t *testing.T) {
	for name, c := range map[string]struct {
		gpus  int32
		pause time.Duration
	}{"with quota for all": {64, 10 * time.Minute}, "with no quota to spare": {32, 10 * time.Minute}, "after a moment": {32, 5 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			s := cappedSite(t, powerGate("power", lowOnly), "")
			s.queue(c.gpus, 0, "check")
			for i := range 12 {
				s.add(fmt.Sprint("younger-", i), 1)
			}
			s.run(20*time.Second + c.pause)
			s.wantPauses(lows(15, 6)...)
			s.limit = 32 * wattsPerPod
			s.run(siteGrace + siteSettle + 2*siteTTL)
			if !slices.Equal(s.starts, lows(6, 15)) {
				t.Errorf("%v started", s.starts)
			}
			s.wantCount("paused", isPaused, 0)
		})
	}
}

func TestNoRestartPausesMore(t *testing.T) {
	for second := time.Duration(0); second < 140*time.Second; second += 7 * time.Second {
		s := cappedSite(t, powerGate("power", lowOnly), "")
		s.run(second)
		s.restart()
		s.run(4 * time.Minute)
		s.wantPauses(lows(15, 6)...)
	}
}

// dueWrites lets a capped site come to its pauses, and hands them out.
func (s *site) dueWrites() []*engine.Action {
	s.run(siteAfter)
	s.tick()
	actions := s.plan()
	if len(actions) != 10 || actions[9].Kind != decide.Pause {
		s.Fatalf("%d writes are due", len(actions))
	}
	return actions
}

func TestANewLeaderFinishesABatchOnlyIfItIsStillNeeded(t *testing.T) {
	for written := range 10 {
		for _, stillOver := range []bool{true, false} {
			s := cappedSite(t, powerGate("power", lowOnly), "")
			for _, action := range s.dueWrites()[:written] {
				s.land(action)
			}
			s.restart()
			want := lows(15, 6)
			if !stillOver {
				s.limit, want = 32*wattsPerPod, want[:written]
			}
			s.run(3 * time.Minute)
			s.wantPauses(want...)
		}
	}
}

func TestAPauseThatMayHaveBeenWrittenIsNotMadeUpForByAnother(t *testing.T) {
	for name, outcome := range map[string]engine.Outcome{"lost": engine.Unconfirmed, "late": engine.Unconfirmed, "refused": engine.Refused} {
		t.Run(name, func(t *testing.T) {
			s := cappedSite(t, powerGate("power", lowOnly), "")
			actions := s.dueWrites()
			for _, action := range actions[:9] {
				s.complete(action)
			}
			s.engine.Done(actions[9], outcome, nil, s.now)
			s.run(20 * time.Second)
			if name == "late" {
				s.land(actions[9])
			}
			s.run(5 * time.Minute)
			s.wantPauses(lows(15, 6)...)
		})
	}
}

func TestNothingThatHappensWhileTheMeterLagsPausesASecondBatch(t *testing.T) {
	for name, befall := range map[string]func(*site){
		"the pods take ten minutes to stop": func(s *site) { s.sim.StopTime = func(*kueue.Workload) time.Duration { return 10 * time.Minute } },
		"a second gate is on the pool": func(s *site) {
			s.edit(map[string]string{"check": "{gates: [" + powerGate("power", lowOnly) + "," + powerGate("also", `jobs: "true", after: 35s`) + "]}"})
		},
		"the gate is renamed": func(s *site) {
			s.run(40 * time.Second)
			s.edit(map[string]string{"check": "{gates: [" + powerGate("renamed", lowOnly) + "]}"})
		},
		"paused jobs are deleted": func(s *site) {
			s.run(40 * time.Second)
			s.remove("low-15")
			s.remove("low-14")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := cappedSite(t, powerGate("power", lowOnly), "")
			befall(s)
			s.run(15 * time.Minute)
			s.wantPauses(lows(15, 6)...)
			s.wantCount("running", running, 22)
		})
	}
}

func TestJobsThatEndByThemselvesSpareOthers(t *testing.T) {
	s := cappedSite(t, powerGate("power", lowOnly), "")
	s.run(10 * time.Second)
	s.end("high-00")
	s.remove("high-01")
	s.update("high-02", func(wl *kueue.Workload) { wl.Spec.Active = new(false) })
	s.run(5 * time.Minute)
	s.wantPauses(lows(15, 9)...)
}

func TestTheVictimOfAPreemptorThatIsHeldSparesOthers(t *testing.T) {
	s := cappedSite(t, powerGate("power", lowOnly), "")
	s.run(5 * time.Second)
	s.add("high-new", 3)
	s.run(10 * time.Second)
	s.restart()
	s.run(5 * time.Minute)
	s.wantCount("running", running, 22)
	if len(s.pauses) != 7 || len(s.starts) > 0 {
		t.Errorf("%v were paused, and %v started", s.pauses, s.starts)
	}
}

func TestALimitThatFlapsPausesNoJobMoreThanSixTimes(t *testing.T) {
	for _, after := range []string{"0s", "10s", "30s"} {
		// With a meter that shows every change at once, only the cool-down keeps jobs from following the limit.
		for _, settle := range []string{"0s", "1m"} {
			s := newSite(t, 32, strings.Replace(powerGate("power", lowOnly+", after: "+after), "1m", settle, 1), "")
			s.fill(16)
			if settle == "0s" {
				s.lag, s.grace = 0, 0
			}
			for flap := range 30 {
				s.limit = 32 * wattsPerPod * []float64{0.7, 1}[flap%2]
				s.run(20 * time.Second)
				if flap%7 == 6 {
					s.restart()
				}
			}
			times, most := map[string]int{}, 0
			for _, name := range s.pauses {
				times[name]++
				most = max(most, times[name])
			}
			t.Logf("after %s, settle %s: at most %d pauses of one job", after, settle, most)
			if most > 6 || most < 2 && after != "30s" {
				t.Errorf("after %s, settle %s: the pauses are %v", after, settle, times)
			}
			s.run(11 * time.Minute)
			s.wantCount("running", running, 32)
		}
	}
}

func TestAfterAPauseThePoolGrantsNothingForSettleAlsoAcrossARestart(t *testing.T) {
	s := cappedSite(t, powerGate("power", lowOnly), "")
	s.run(siteAfter + time.Second)
	s.limit *= 10
	s.add("high-new", 1)
	s.restart()
	s.run(siteSettle - 2*time.Second)
	s.wantMessage("high-new", "power: jobs were paused, so none starts before 09:04:05Z")
	s.wantCount("running", running, 22)
	s.run(3 * time.Second)
	s.wantCount("running", running, 32)
}

func TestTheRatePacesPausesAlsoAcrossARestart(t *testing.T) {
	s := cappedSite(t, powerGate("power", lowOnly+", rate: {workloads: 4, per: 1m}"), "")
	s.run(siteAfter + time.Second)
	if due := s.pauseReport().Due; len(due) != 6 || due[0] != "a/low-11" {
		t.Errorf("%v are due", due)
	}
	s.restart()
	s.run(time.Minute - time.Second)
	s.wantPauses(lows(15, 12)...)
	s.run(time.Second)
	s.wantPauses(lows(15, 8)...)
	s.run(10 * time.Minute)
	s.wantPauses(lows(15, 6)...)
}

func TestTheReportSaysWhenTooLittleMayBePaused(t *testing.T) {
	s := cappedSite(t, powerGate("power", lowOnly), "")
	s.limit = 14 * wattsPerPod
	s.run(5 * time.Minute)
	s.wantPauses(lows(15, 0)...)
	if report := s.pauseReport(); report.Shortfall != 1400 || !strings.Contains(report.Message, "too little may be paused, which leaves it over by 1400") {
		t.Errorf("the report is %+v", report)
	}
}

func TestPausedTimeCountsTowardsNoDeadline(t *testing.T) {
	for _, park := range []bool{true, false} {
		s := cappedSite(t, powerGate("power", lowOnly), fmt.Sprintf("deadline: {after: 1m, then: Reject}, backoff: {park: %t}", park))
		s.run(10 * time.Minute)
		s.limit = 32 * wattsPerPod
		s.run(time.Minute)
		s.wantCount("running", running, 32)
	}
}
