package meter_test

import (
	"math"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

// spentSite is one where the team red has spent 24 of its 80 hours, and nothing runs.
func spentSite(t *testing.T) *site {
	s := newSite(t)
	wl := s.run("first", 8)
	s.after(3 * time.Hour)
	s.delete(wl)
	s.after(time.Minute)
	return s
}

// wantVerdict asks the last gate of a policy.
func (s *site) wantVerdict(check kueue.AdmissionCheckReference, wl *kueue.Workload, state providers.State, words string) {
	s.Helper()
	gates := s.setting.Checks[check].Gates
	gate := gates[len(gates)-1]
	reading := gate.At(readings.Snapshot{}, s.meter.Book(), s.now).Reading
	verdict, _ := gate.Judge(reading, s.viewOf(wl), ledger.New().Against(s.now))
	if verdict.State != state || !strings.Contains(verdict.Message.String(), words) {
		s.Fatalf("want %s with %q, have %s: %s", state, words, verdict.State, verdict.Message)
	}
}

// wantAnswer is about a job of the team red that needs a whole budget.
func (s *site) wantAnswer(check kueue.AdmissionCheckReference, state providers.State, words string) {
	s.Helper()
	s.after(time.Minute)
	s.wantVerdict(check, s.submit("a", "asking", 8), state, words)
}

func (s *site) wantStored(red float64) {
	s.Helper()
	const record = "teams.hours"
	s.after(writeInterval)
	if s.records[record] == nil || math.Abs(spentIn(s.records[record])["red"]-red) > 1e-9 {
		s.Fatalf("want %v hours in %s, have %+v", red, record, s.records[record])
	}
}

func TestARenamedBudgetWaitsForOneOfTwoRemedies(t *testing.T) {
	const waits = "teams.hours has spending in this period and no gate. To go on from that, set budget.record to teams.hours. " +
		"To start afresh, delete GateBudget teams.hours"
	type rename func(s *site, fields ...string) kueue.AdmissionCheckReference
	for name, rename := range map[string]rename{
		"the gate": func(s *site, fields ...string) kueue.AdmissionCheckReference {
			s.apply(map[string]string{"teams": gate("new", fields...)})
			return "teams"
		},
		"the policy": func(s *site, fields ...string) kueue.AdmissionCheckReference {
			s.apply(map[string]string{"new": gate("hours", fields...)})
			s.list(false, "new")
			return "new"
		},
		"a copy that takes the policy's place in the queue": func(s *site, fields ...string) kueue.AdmissionCheckReference {
			s.apply(map[string]string{"teams": gate("hours", byTeam), "new": gate("hours", fields...)})
			s.after(time.Minute)
			s.list(false, "new")
			return "new"
		},
	} {
		waiting := func(t *testing.T) (*site, kueue.AdmissionCheckReference) {
			s := spentSite(t)
			check := rename(s, byTeam)
			s.wantAnswer(check, providers.Unknown, waits)
			s.start()
			s.wantAnswer(check, providers.Unknown, waits)
			return s, check
		}
		t.Run(name+", and then record is set", func(t *testing.T) {
			s, check := waiting(t)
			rename(s, byTeam, "record: teams.hours")
			s.wantAnswer(check, providers.Closed, "has 56 of 80 left")
			s.run("second", 1)
			s.after(time.Hour - writeInterval)
			s.wantStored(25)
			if len(s.records) != 1 {
				t.Errorf("there are %d records", len(s.records))
			}
		})
		t.Run(name+", and then the old record is deleted", func(t *testing.T) {
			s, check := waiting(t)
			s.deleteRecord("teams.hours")
			s.wantAnswer(check, providers.Open, "")
			if s.records["teams.hours"] != nil || len(s.records) != 1 {
				t.Errorf("the records are %v", s.records)
			}
		})
		t.Run(name+", and then the period ends", func(t *testing.T) {
			s, check := waiting(t)
			s.after(24 * time.Hour)
			s.wantAnswer(check, providers.Open, "")
		})
	}
}

func TestANewBudgetIsNoRename(t *testing.T) {
	for name, edit := range map[string]func(*site){
		"beside one of its name": func(s *site) {
			s.apply(map[string]string{"teams": gate("hours", byTeam), "new": gate("hours", byTeam)})
			s.list(false, "teams", "new")
		},
		"during a bypass": func(s *site) {
			s.apply(map[string]string{"teams": gate("hours", byTeam), "new": gate("hours", byTeam)})
			s.list(true, "teams", "new")
		},
		"after one of other names": func(s *site) {
			s.apply(map[string]string{"new": gate("other", byTeam)})
			s.list(false, "new")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := spentSite(t)
			edit(s)
			s.wantAnswer("new", providers.Open, "")
		})
	}
}

func TestGatesThatNameOneRecordShareItIfTheyRenewAlike(t *testing.T) {
	s := spentSite(t)
	s.apply(map[string]string{
		"teams": gate("hours", byTeam), "same": gate("hours", byTeam, "record: teams.hours"),
		"abroad": gate("hours", byTeam, "record: teams.hours", "timeZone: Asia/Tokyo"),
	})
	s.list(false, "abroad", "same", "teams")
	s.wantAnswer("same", providers.Closed, "has 56 of 80 left")
	s.wantAnswer("abroad", providers.Unknown, "is kept by gate teams/hours, which has another per or timeZone")
	s.run("second", 1)
	s.after(time.Hour - writeInterval)
	s.wantStored(25)
}

func TestASpoiltRecordIsWrittenAgainAndThenLeftAlone(t *testing.T) {
	edited := func(edit func(*v1alpha1.GateBudget)) func(*site) {
		return func(s *site) {
			edit(s.records["teams.hours"])
			s.saveRecord(s.records["teams.hours"])
		}
	}
	for name, spoil := range map[string]func(*site){
		"deleted":     func(s *site) { s.deleteRecord("teams.hours") },
		"emptied":     edited(func(record *v1alpha1.GateBudget) { record.Status.Tenants = nil }),
		"undecodable": edited(func(record *v1alpha1.GateBudget) { record.Status = v1alpha1.GateBudgetStatus{} }),
		"backdated":   edited(func(record *v1alpha1.GateBudget) { record.Status.CountedUntil = metav1.NewMicroTime(time.Unix(1, 0)) }),
	} {
		t.Run(name, func(t *testing.T) {
			s := spentSite(t)
			spoil(s)
			s.wantStored(24)
			writes := s.writes
			s.after(time.Hour)
			s.start()
			s.wantAnswer("teams", providers.Closed, "has 56 of 80 left")
			if s.writes != writes {
				t.Errorf("%d more writes, and nothing ran", s.writes-writes)
			}
		})
	}
}

func TestARecordThatCannotBeReadHoldsOnlyItsGateUntilItIsMended(t *testing.T) {
	for says, spoil := range map[string]func(*v1alpha1.GateBudget){
		"from a later version":  func(record *v1alpha1.GateBudget) { record.Spec.Format = 2 },
		"spec.format must be 1": func(record *v1alpha1.GateBudget) { record.Spec.Format = 0 },
		"Mars/Olympus":          func(record *v1alpha1.GateBudget) { record.Spec.TimeZone = "Mars/Olympus" },
		"needs times such as":   func(record *v1alpha1.GateBudget) { record.Status = v1alpha1.GateBudgetStatus{} },
	} {
		t.Run(says, func(t *testing.T) {
			s := spentSite(t)
			good := s.records["teams.hours"].DeepCopy()
			spoil(s.records["teams.hours"])
			s.apply(map[string]string{"teams": gate("hours", byTeam), "other": gate("hours", byTeam)})
			s.list(false, "teams", "other")
			s.start()
			s.wantAnswer("teams", providers.Unknown, says)
			s.wantAnswer("other", providers.Open, "")
			s.saveRecord(good)
			s.wantAnswer("teams", providers.Closed, "has 56 of 80 left")
		})
	}
}

func TestARecordThatIsDatedCenturiesAheadCountsAndRenews(t *testing.T) {
	s := spentSite(t)
	s.records["teams.hours"].Status.CountedUntil = metav1.NewMicroTime(time.Date(2400, 1, 1, 0, 0, 0, 0, time.UTC))
	s.start()
	wl := s.run("second", 1)
	s.after(time.Hour)
	s.finish(wl, "Succeeded")
	s.wantStored(25)
	s.after(24 * time.Hour)
	s.wantStored(0)
}

func TestARecordThatIsRestoredCountsIfNothingWasSpentSince(t *testing.T) {
	backup := spentSite(t)
	s := newSite(t)
	s.now = backup.now
	s.wantAnswer("teams", providers.Open, "")
	s.saveRecord(backup.records["teams.hours"])
	s.wantAnswer("teams", providers.Closed, "has 56 of 80 left")
}

func TestARestartDoesNotChargeWhatRanBeforeTheQueueHadTheCheck(t *testing.T) {
	s := spentSite(t)
	s.list(false)
	wl := s.run("free", 8)
	s.after(time.Hour)
	s.finish(wl, "Succeeded")
	s.after(time.Minute)
	s.list(false, "teams")
	s.start()
	s.wantStored(24)
}

func TestARunWithNoGrantIsStillChargedOnceItsNamespaceHasNoTeam(t *testing.T) {
	s := newSite(t)
	s.list(true, "teams")
	wl := s.submit("a", "bypassed", 8)
	s.reserve(wl)
	s.admit(wl)
	s.after(time.Hour)
	s.setting.Cluster.Namespaces["a"] = nil
	s.after(time.Hour)
	s.finish(wl, "Succeeded")
	s.wantStored(16)
}

func TestAJobThatJustFillsItsBudgetStillFitsAfterAnEviction(t *testing.T) {
	s := newSite(t)
	s.after(1300 * time.Millisecond)
	wl := s.run("whole", 8)
	s.after(2500 * time.Millisecond)
	s.evict(wl)
	s.after(time.Second)
	s.wantVerdict("teams", wl, providers.Open, "")
	s.wantVerdict("teams", s.submit("a", "another", 8), providers.Closed, "needs 80 hours of nvidia.com/gpu for a run of 10h, and tenant \"red\" has just under 80 of")
}

func TestAJobWithNoRunTimeIsHeldAndIsChargedIfItRunsAnyway(t *testing.T) {
	s := newSite(t)
	wl := s.submit("a", "endless", 2)
	wl.Spec.MaximumExecutionTimeSeconds = nil
	s.wantVerdict("teams", wl, providers.Closed, "give it the label kueue.x-k8s.io/max-exec-time-seconds")
	s.reserve(wl)
	s.grant(wl)
	s.admit(wl)
	s.relabel("a", "green")
	s.after(time.Hour - writeInterval)
	s.wantStored(2)
}
