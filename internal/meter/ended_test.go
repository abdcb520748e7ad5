package meter_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// wantEnded compares the hours of the team red in each ended period, by the date of its start.
func (s *site) wantEnded(want map[string]float64) {
	s.Helper()
	have := map[string]float64{}
	for _, usage := range s.meter.Book().Ended() {
		have[usage.Spec.From.UTC().Format(time.DateOnly)] = usage.Spec.Tenants[0].Resources[gpu].Spent
	}
	if diff := cmp.Diff(want, have); diff != "" {
		s.Fatal(diff)
	}
}

func TestPeriodsThatEndInAnOutageAreKept(t *testing.T) {
	s := newSite(t)
	s.run("long", 2)
	s.after(time.Hour)
	s.meter = nil
	s.after(48 * time.Hour)
	s.start()
	s.wantEnded(map[string]float64{"2027-01-05": 2 * 16, "2027-01-06": 2 * 24})
}

func TestAnEndedPeriodGivesBackWhatARunWasChargedAfterItsEnd(t *testing.T) {
	s := newSite(t)
	wl := s.run("train", 1)
	s.after(15 * time.Hour)
	s.frozen = true
	s.finish(wl, "Succeeded")
	s.after(2 * time.Hour)
	s.thaw()
	s.wantEnded(map[string]float64{"2027-01-05": 15})
}

func TestATopUpIsForItsOwnPeriodAndStaysInItsRecord(t *testing.T) {
	s := spentSite(t)
	topUp := gatetest.Parse[v1alpha1.GateOverride](t, `{spec: {state: TopUp, policy: teams, until: "2030-01-01T00:00:00Z",
  topUp: {gate: hours, limit: nvidia.com/gpu, tenant: red, hours: 30}}}`)
	topUp.CreationTimestamp = metav1.NewTime(s.now)
	s.wantAnswer("teams", providers.Closed, "has 56 of 80 left")
	policy.Set{Policies: map[string]*policy.Policy{"teams": s.setting.Checks["teams"]}}.AddOverrides([]v1alpha1.GateOverride{topUp}, s.now)
	s.wantAnswer("teams", providers.Open, "needs 80 hours")
	s.wantVerdict("teams", s.submit("b", "other", 9), providers.Closed, "more than the whole budget of 80")
	s.wantVerdict("teams", s.submit("a", "large", 9), providers.Closed, "has 86 of 110 left")

	s.after(24 * time.Hour)
	s.wantVerdict("teams", s.submit("a", "large", 9), providers.Closed, "more than the whole budget of 80")
	want := v1alpha1.Hours{Spent: 24, Limit: new(110.0), ToppedUp: 30}
	if diff := cmp.Diff(want, s.meter.Book().Ended()[0].Spec.Tenants[0].Resources[gpu]); diff != "" {
		t.Error(diff)
	}
}

func TestALateCopyOfItsLastRecordChangesNoEndedPeriod(t *testing.T) {
	s := newSite(t)
	wl := s.run("train", 1)
	s.after(time.Hour)
	late := s.records["teams.hours"].DeepCopy()
	s.after(time.Hour)
	s.finish(wl, "Succeeded")
	s.after(15 * time.Hour)
	s.meter.Book().Observe(late)
	s.meter.Charge(s.setting, s.now)
	s.wantEnded(map[string]float64{"2027-01-05": 2})
}
