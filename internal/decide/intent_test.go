package decide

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
		delayed   = situation{stage: backingOff, ourDelay: true, requeueAt: later}
	)
	rows := []struct {
		stands, and string
		want        Kind
		examples    []example
	}{
		{"Queued, running, being evicted, rejected or finished", "", nothing, []example{{}, {by: closed, waited: day}}},
		{"No quota, and a verdict left over", "", Reset, []example{{situation: situation{stage: leftover}}}},
		{"Has quota", "No gate holds it", Grant, []example{{situation: waits}, {situation: waits, waited: day}}},
		{"Has quota", "A gate's first answer is a moment away", nothing, []example{{waits, day, starting}}},
		{"Has quota", "A gate is Closed past a `deadline` that says Reject", Reject, []example{
			{waits, day, closed}, {situation{stage: reserved, preemptor: true}, day, closed},
		}},
		{"Has quota", "It has been held for longer than `hold`", Retry, []example{
			{waits, long, closed}, {waits, day, failing}, {waits, day, finding(judge.BehindAnother, providers.Closed, now)},
			{situation{stage: reserved, readyTakenBack: true}, long, closed}, {situation{stage: reserved, otherPending: true}, long, closed},
		}},
		{"Has quota", "It is held otherwise", Hold, []example{
			{waits, time.Minute, closed}, {waits, day, silent},
			{waits, day, finding(judge.RampUp, providers.Closed, now)},
			{waits, day, finding(judge.InvalidPolicy, providers.Unknown, now)},
			{waits, day, finding(judge.InvalidAdmission, providers.Unknown, now)},
			{situation{stage: reserved, scaleUp: true}, day, closed},
			{situation{stage: reserved, variant: true}, day, closed},
			{situation{stage: reserved, dispatched: true}, day, closed},
			{situation{stage: reserved, preemptor: true}, long, closed},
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
		{"Backing off", "It would now pass", Wake, []example{{situation: delayed}}},
		{"Backing off", "It is still held", Hold, []example{{delayed, day, closed}}},
		{"Backing off", "The delay is over, or is another check's too", nothing, []example{
			{situation: situation{stage: backingOff, ourDelay: true, requeueAt: now}}, {situation: situation{stage: backingOff, requeueAt: later}},
		}},
	}
	manual, err := os.ReadFile("../../docs/concepts.md")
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
			p := &policy.Policy{Hold: time.Minute, ReleaseQuota: true, Deadline: time.Hour, DeadlineAction: v1alpha1.DeadlineReject}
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
