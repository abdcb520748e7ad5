package judge_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

func TestWhatAGateCannotJudgeItHolds(t *testing.T) {
	const (
		admit    = "onUnknown: Admit"
		misspelt = "{name: g, tenantQuota: {limits: {nvidia.com/gpus: 4}}"
	)
	for name, c := range map[string]struct{ spec, want string }{
		"an Open gate passes":                       {gates(signalGate("g", "open")), "Passes"},
		"every gate is asked, also after a refusal": {gates(signalGate("g", "closed"), team), "Holds Passes"},
		"when picks the jobs":                       {gates(signalGate("g", "closed", "when: workload.pods > 2")), "NotApplicable"},
		"there is no answer yet":                    {gates(signalGate("g", "new", admit)), "Holds/NoAnswerYet"},
		"a reading has run out":                     {gates(signalGate("g", "down")), "Holds/ReadFailed"},
		"onUnknown passes a long outage":            {gates(signalGate("g", "down", admit)), "OnUnknown/ReadFailed"},
		"but not a short one":                       {gates(signalGate("g", "failing", admit)), "Holds/ReadFailed"},
		"nor a single failure":                      {gates(signalGate("g", "blip", admit)), "Holds/ReadFailed"},
		"nor an expression that fails":              {gates(signalGate("g", "down", admit, "when: workload.labels.a == ''")), "Holds/ExpressionFailed"},
		"a gate that crashes harms no other":        {gates(signalGate("g", "crashes"), team), "Holds/GateFailed Passes"},
		"the policy is invalid":                     {gates(team, signalGate("g", "open", "when: typo")), "Holds/InvalidPolicy"},
		"its only limit is misspelt":                {gates(misspelt + "}"), "Holds/MisspeltResource"},
		"when still picks the jobs of such a gate":  {gates(misspelt + ", when: workload.pods > 2}"), "NotApplicable"},
		"unless that is misspelt":                   {gates(signalGate("g", "open", "when: workload.requests.gpus > 0")), "Holds/MisspeltResource"},
		"its other limits still judge":              {gates(strings.Replace(team, "4", "4, gpus: 1", 1)), "Passes"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.spec)
			findings := f.Judge(f.job(t, 2))
			if have := effectsOf(findings); have != c.want || findings.Hold() != strings.Contains(c.want, "Holds") {
				t.Errorf("want %q, have %q, and Hold is %t", c.want, have, findings.Hold())
			}
		})
	}
}

func TestADeadlinePassesOnlyItsOwnGatesAndNeverHandsOutRoom(t *testing.T) {
	for name, c := range map[string]struct {
		deadline string
		held     time.Duration
		want     string
	}{
		"it is not due":       {"then: Admit", time.Hour - time.Second, "Holds Holds Holds"},
		"it names no gates":   {"then: Admit", 2 * time.Hour, "Deadline Deadline Holds"},
		"it leaves out one":   {"then: Admit, gates: [carbon]", 2 * time.Hour, "Deadline Holds Holds"},
		"it is one to reject": {"then: Reject", 2 * time.Hour, "Holds Holds Holds"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, gates(signalGate("carbon", "closed"), signalGate("freeze", "closed"), team)+"deadline: {after: 1h, "+c.deadline+"}")
			job := f.job(t, 5)
			job.HeldSince = now.Add(-c.held)
			if have := effectsOf(f.Judge(job)); have != c.want {
				t.Errorf("want %q, have %q", c.want, have)
			}
		})
	}
}

func TestShadowModeFindsWhatEnforceWouldAndHoldsNothing(t *testing.T) {
	f := newFixture(t, gates(signalGate("g", "closed"))+"mode: Shadow")
	if findings := f.Judge(f.job(t, 1)); effectsOf(findings) != "Holds" || findings.Hold() {
		t.Errorf("have %q, and Hold is %t", effectsOf(findings), findings.Hold())
	}
}

func TestAMalformedAdmissionIsHeldWhateverAnOverrideSays(t *testing.T) {
	f := newFixture(t, gates(team), "state: Open, gates: ['*']")
	job := f.job(t, 1)
	job.Fault = errors.New("has a negative count")
	if findings := f.Judge(job); effectsOf(findings) != "Holds/InvalidAdmission" || !findings.Hopeless() {
		t.Error(effectsOf(findings))
	}
}

func TestOnlyWhatIsBookedCountsAgainstTheNextJob(t *testing.T) {
	f := newFixture(t, gates(team))
	first := f.Judge(f.job(t, 3))
	if first.Hold() || f.Judge(f.job(t, 2)).Hold() {
		t.Fatal("a job is held, though nothing is booked")
	}
	for _, claim := range first.Claims() {
		f.Book(claim.Claim, now)
	}
	if !f.Judge(f.job(t, 2)).Hold() || f.Judge(f.job(t, 1)).Hold() {
		t.Error("want room for one GPU, and not for two")
	}
	grown := f.job(t, 4)
	grown.Credit = first.Claims()
	if f.Judge(grown).Hold() {
		t.Error("a job that grows is not credited with what it has")
	}
}

func TestUnderStrictFIFOAJobThatCouldFitKeepsItsPlace(t *testing.T) {
	for name, c := range map[string]struct {
		queueing string
		ahead    int32
		want     string
	}{
		"a small job waits behind it":     {"StrictFIFO", 4, "Holds/Queued"},
		"one that never fits blocks none": {"StrictFIFO", 5, "Passes"},
		"by default a small job goes by":  {"BestEffortFIFO", 4, "Passes"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, gates(team)+"queueing: "+c.queueing)
			f.Book(f.Judge(f.job(t, 1)).Claims()[0].Claim, now)
			f.KeepPlace(f.Judge(f.job(t, c.ahead)))
			if have := effectsOf(f.Judge(f.job(t, 1))); have != c.want {
				t.Errorf("want %q, have %q", c.want, have)
			}
		})
	}
}

func TestRampUpHoldsAJobOnlyOnceItsGatesAreOpenAndTheWindowIsFull(t *testing.T) {
	for name, c := range map[string]struct {
		path      string
		lastStart time.Duration
		overrides []string
		want      string
	}{
		"the window is full":      {"open", time.Second, nil, "Passes Holds/RampUp"},
		"the window has moved on": {"open", time.Minute, nil, "Passes"},
		"a gate holds the job":    {"closed", time.Second, nil, "Holds"},
		"the job has a pass":      {"open", time.Second, []string{passFor("")}, "Passes Override/RampUp"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, gates(signalGate("g", c.path))+"rampUp: {workloads: 1, per: 1m}", c.overrides...)
			f.CountStart(f.policy, now.Add(-c.lastStart))
			job := f.job(t, 1)
			if have := effectsOf(f.WithRampUp(f.Judge(job), job)); have != c.want {
				t.Errorf("want %q, have %q", c.want, have)
			}
		})
	}
}

func TestAReportHasEachGatesStateAndWhatWaitsForIt(t *testing.T) {
	misspelt := "{name: misspelt, tenantQuota: {limits: {gpus: 4}}}"
	f := newFixture(t, gates(signalGate("down", "down", "when: workload.pods > 1"), team, misspelt))
	for pods := range int32(2) {
		job := f.job(t, pods+1)
		f.CountWaiting(f.Judge(job), job.View, now.Add(-time.Duration(pods)*time.Hour), workload.Parked)
	}
	report := f.Report()["p"]
	if report.Waiting != 2 || report.Parked != 2 || report.Requests["nvidia.com/gpu"] != 3 || !report.Since.Equal(now.Add(-time.Hour)) {
		t.Errorf("%+v", report.Tally)
	}
	for i, want := range []struct {
		state   providers.State
		waiting int
		words   string
	}{{providers.Unknown, 1, "down"}, {providers.Open, 0, "no tenant"}, {providers.Unknown, 2, "no ClusterQueue covers"}} {
		if gate := report.Gates[i]; gate.State != want.state || gate.Waiting != want.waiting || !strings.Contains(gate.Message, want.words) {
			t.Errorf("want %+v, have %+v", want, gate)
		}
	}
}
