package engine

import (
	"os"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/providers"
)

// An example is a Workload with one check, whose policy has a hold of a minute and rejects after an hour.
type example struct {
	situation
	// waited is how long it has been held, and by is what holds it, if anything.
	waited time.Duration
	by     *judge.Finding
}

func TestIntentIsTheTableInTheManual(t *testing.T) {
	now := time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)
	finding := func(cause judge.Cause, state providers.State, until time.Time) *judge.Finding {
		return &judge.Finding{Effect: judge.Holds, Outcome: judge.Outcome{Cause: cause, Verdict: providers.Verdict{State: state}}, Until: until}
	}
	var (
		later     = now.Add(time.Second)
		closed    = finding(judge.FromGate, providers.Closed, now)
		failing   = finding(judge.ReadFailed, providers.Unknown, now)
		starting  = finding(judge.NoAnswerYet, providers.Unknown, later)
		silent    = finding(judge.NoAnswerYet, providers.Unknown, now)
		long, day = 2 * time.Minute, 24 * time.Hour
		waits     = situation{stage: reserved}
		ramp      = finding(judge.RampUp, providers.Closed, now)
		own       = finding(judge.FromGate, providers.Closed, now)
		delayed   = situation{stage: parked, ourDelay: true, requeueAt: now.Add(time.Hour), firmness: heldForSure}
	)
	own.Verdict.Own = true
	rows := []struct {
		stands, and string
		want        Kind
		examples    []example
	}{
		{"Running, being evicted, deactivated, rejected or finished", "", nothing, []example{{}, {by: closed, waited: day}}},
		{"No quota, and a verdict left over", "", Reset, []example{{situation: situation{stage: leftover}}}},
		{"Queued", "It is not new, is held on every flavor, and parking helps", Park, []example{
			{situation{stage: queued, firmness: heldForSure}, 0, own}, {situation{stage: queued, firmness: heldForSure, inTheWay: true}, 0, closed},
			{situation{stage: queued, firmness: heldForSure, couldPreempt: true, offCourse: true}, day, closed},
		}},
		{"Queued", "It should be steered differently", Steer, []example{{situation: situation{stage: queued, offCourse: true}}}},
		{"Queued", "Otherwise", nothing, []example{
			{situation: situation{stage: queued}}, {situation{stage: queued}, 0, own}, {situation{stage: queued, firmness: heldForSure}, 0, closed},
			{situation{stage: queued, firmness: heldInDoubt, inTheWay: true}, 0, silent}, {situation{stage: queued, firmness: heldForSure}, day, own},
			{situation{stage: queued, firmness: heldForSure, setAside: true}, 0, own}, {situation{stage: queued, firmness: heldForSure, justSubmitted: true}, 0, own},
		}},
		{"Has quota", "No gate holds it", Grant, []example{{situation: waits}, {situation: waits, waited: day}}},
		{"Has quota", "A gate's first answer is a moment away", nothing, []example{{waits, day, starting}}},
		{"Has quota", "A gate is Closed past a `deadline` that says Reject", Reject, []example{
			{waits, day, closed}, {situation{stage: reserved, preemptor: true}, day, closed},
		}},
		{"Has quota", "It has been held for longer than `hold`, or can be steered", Retry, []example{
			{situation{stage: reserved, preemptor: true}, long, closed}, {situation{stage: reserved, mayMove: true}, 0, closed},
			{waits, long, closed}, {waits, day, failing}, {waits, day, finding(judge.BehindAnother, providers.Closed, now)},
			{situation{stage: reserved, readyTakenBack: true}, long, closed}, {situation{stage: reserved, otherPending: true}, long, closed},
		}},
		{"Has quota", "It is held otherwise", Hold, []example{
			{waits, time.Minute, closed}, {waits, day, silent},
			{waits, day, ramp},
			{waits, day, finding(judge.InvalidPolicy, providers.Unknown, now)},
			{waits, day, finding(judge.InvalidAdmission, providers.Unknown, now)},
			{situation{stage: reserved, scaleUp: true}, day, closed},
			{situation{stage: reserved, variant: true}, day, closed},
			{situation{stage: reserved, dispatched: true}, day, closed},
			{situation{stage: reserved, readyTakenBack: true, otherPending: true}, long, closed},
			{situation{stage: reserved, otherRetry: true}, long, closed},
			{situation{stage: partlyGranted, dispatched: true}, day, closed},
		}},
		{"Has our Ready", "No other check is Pending, or MultiKueue has dispatched it", nothing, []example{
			{situation{stage: granted}, 0, closed}, {situation{stage: granted, otherPending: true, dispatched: true}, 0, closed},
		}},
		{"Has our Ready", "A gate now holds it", TakeBack, []example{
			{situation{stage: granted, otherPending: true}, 0, closed}, {situation{stage: granted, unconfirmed: true}, 0, failing},
			{situation{stage: partlyGranted}, 0, silent},
		}},
		{"Has our Ready", "The grant is not recorded, or a check has joined since", Grant, []example{
			{situation: situation{stage: granted, otherPending: true}}, {situation: situation{stage: granted, unconfirmed: true, recorded: true}},
			{situation: situation{stage: partlyGranted, recorded: true}},
		}},
		{"Has our Ready", "Otherwise", nothing, []example{
			{situation: situation{stage: granted, otherPending: true, recorded: true}}, {situation{stage: granted, otherPending: true}, 0, silent},
		}},
		{"Has our Retry, and still its quota", "It would now pass, or another check rejects it", Wake, []example{
			{situation: situation{stage: retrying, ourDelay: true}}, {situation{stage: retrying, ourDelay: true, otherRejected: true}, 0, closed},
		}},
		{"Has our Retry, and still its quota", "Kueue has set `requeueAt`", Release, []example{
			{situation{stage: retrying, ourDelay: true, requeueAt: later}, 0, closed},
			{situation: situation{stage: retrying, ourDelay: true, otherRetry: true, requeueAt: later}},
		}},
		{"Parked or backing off", "It should be steered differently", Steer, []example{{situation: situation{stage: parked, offCourse: true}}}},
		{"Parked or backing off", "It would now pass, or is due to be rejected", Wake, []example{{situation: delayed}, {delayed, day, closed}}},
		{"Parked or backing off", "It is held on every flavor, and its delay ends soon", Renew, []example{
			{situation{stage: parked, requeueAt: later, firmness: heldForSure}, long, closed},
			{situation{stage: parked, requeueAt: later, firmness: heldInDoubt}, long, silent},
			{situation{stage: parked, requeueAt: later, firmness: heldForSure, couldPreempt: true}, day, closed},
		}},
		{"Parked or backing off", "It might pass, and has no backoff or `rampUp` left to wait out", Wake, []example{
			{situation{stage: parked, requeueAt: later}, 0, closed}, {situation{stage: parked, requeueAt: now, retried: true, retryStands: true}, 0, closed},
			{situation{stage: parked, requeueAt: now, retryStands: true}, 0, ramp},
		}},
		{"Parked or backing off", "Otherwise", Hold, []example{
			{delayed, long, closed}, {situation{stage: parked, requeueAt: later, retried: true}, 0, closed}, {situation{stage: parked, requeueAt: later}, 0, ramp},
		}},
	}
	manual, err := os.ReadFile("../../CONTRIBUTING.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| The Workload | And | Sluice writes |\n|---|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	lines := strings.Split(table, "\n")
	if len(lines) != len(rows) {
		t.Fatalf("the manual has %d rows, and this test %d", len(lines), len(rows))
	}
	for i, row := range rows {
		if cells := strings.Split(lines[i], "|"); strings.TrimSpace(cells[1]) != row.stands || strings.TrimSpace(cells[2]) != row.and {
			t.Errorf("row %d of the manual is %s", i+1, lines[i])
		}
		for j, e := range row.examples {
			p := &policy.Policy{Hold: time.Minute, ReleaseQuota: true, Park: true, Steer: true, Deadline: time.Hour, DeadlineAction: v1alpha1.DeadlineReject}
			s, state := e.situation, kueue.CheckStatePending
			if s.stage == retrying {
				state = kueue.CheckStateRetry
			}
			s.heldSince = now.Add(-e.waited)
			s.checks = []check{{policy: p, state: state, since: s.heldSince}}
			var findings judge.Findings
			if e.by != nil {
				findings = judge.Findings{*e.by}
				findings[0].Policy = p
			}
			if have := intentOf(&s, findings, now).kind; have != row.want {
				t.Errorf("%s; %s; example %d: kind %d, want %d", row.stands, row.and, j+1, have, row.want)
			}
		}
	}
}
