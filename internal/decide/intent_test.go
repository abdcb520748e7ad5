package decide_test

import (
	"os"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/forecast"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

const long, day = 2 * time.Minute, 24 * time.Hour

var now = time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)

// A trait is one fact of an example: a Workload with one check, whose policy has a hold of a minute and rejects after an hour.
type trait func(*decide.Case)

type example []trait

func (e example) in(stage decide.Stage) *decide.Case {
	p := &policy.Policy{Hold: time.Minute, ReleaseQuota: true, Park: true, Steer: true, Deadline: time.Hour, DeadlineAction: v1alpha1.DeadlineReject}
	c := &decide.Case{Now: now}
	c.Stage, c.HeldSince, c.Policies = stage, now, []*policy.Policy{p}
	c.Checks = []decide.Check{{Policy: p, State: kueue.CheckStatePending, Since: now}}
	c.Workload = &workload.Digest{Facts: workload.Facts{Decision: &workload.Decision{}}}
	if stage == decide.Retrying || stage == decide.Parked {
		delay := workload.Decision{RequeueAt: now.Add(time.Hour)}
		c.Checks[0].State = kueue.CheckStateRetry
		c.Workload.Facts = workload.FactsOf(&kueue.Workload{Status: kueue.WorkloadStatus{
			Conditions: []metav1.Condition{delay.Condition()}, RequeueState: &kueue.RequeueState{RequeueAt: &metav1.Time{Time: delay.RequeueAt}},
		}})
		c.Workload.RetryStands = true
	}
	for _, apply := range e {
		apply(c)
	}
	return c
}

func heldBy(cause judge.Cause, state providers.State, until time.Time) trait {
	return func(c *decide.Case) {
		f := judge.Finding{Policy: c.Policies[0], Effect: judge.Holds, Until: until}
		f.Cause, f.Verdict.State = cause, state
		if cause == judge.FromGate {
			f.Gate = &policy.Gate{}
		}
		c.Findings = judge.Findings{f}
		c.Waiter.Outcome = forecast.OutcomeOf(c.Findings)
	}
}

func waited(d time.Duration) trait {
	return func(c *decide.Case) { c.HeldSince, c.Checks[0].Since = now.Add(-d), now.Add(-d) }
}

var (
	closed   = heldBy(judge.FromGate, providers.Closed, now)
	failing  = heldBy(judge.ReadFailed, providers.Unknown, now)
	starting = heldBy(judge.NoAnswerYet, providers.Unknown, now.Add(time.Second))
	silent   = heldBy(judge.NoAnswerYet, providers.Unknown, now)
	rampUp   = heldBy(judge.RampUp, providers.Closed, now)
)

func own(c *decide.Case)           { closed(c); c.Findings[0].Verdict.Own = true }
func unsure(c *decide.Case)        { closed(c); c.Waiter.Outcome = forecast.Unsure }
func onlyInLine(c *decide.Case)    { closed(c); c.OnlyInLine, c.Policies[0].Hold = true, 0 }
func inTheWay(c *decide.Case)      { c.Waiter.InTheWay = true }
func couldPreempt(c *decide.Case)  { c.Waiter.CouldPreempt = true }
func wouldOvertake(c *decide.Case) { c.Waiter.WouldOvertake = true }
func sizeGuessed(c *decide.Case)   { c.Waiter.SizeGuessed = true }
func missteered(c *decide.Case)    { c.Waiter.Avoids = []workload.Exclusion{{Key: "gpu"}} }
func mayMove(c *decide.Case)       { c.Holder.MayMove = true }
func wanted(c *decide.Case)        { c.Holder.WantedSince = now.Add(-long) }
func paced(c *decide.Case)         { c.Holder.RetryPaced = true }
func preemptor(c *decide.Case)     { c.Preemptor = true }
func scaleUp(c *decide.Case)       { c.ScaleUp = true }
func unconfirmed(c *decide.Case)   { c.Unconfirmed = true }
func partly(c *decide.Case)        { c.Stage = decide.PartlyGranted }
func otherPending(c *decide.Case)  { c.Others.Pending = true }
func otherRetry(c *decide.Case)    { c.Others.Retry = true }
func otherRejected(c *decide.Case) { c.Others.Rejected = true }
func asksToPreempt(c *decide.Case) { c.Workload.AsksToPreempt, c.Waiter.CouldPreempt = true, true }
func isNew(c *decide.Case)         { c.Workload.CreationTimestamp.Time = now }
func setAside(c *decide.Case)      { c.Workload.SetAside = true }
func variant(c *decide.Case)       { c.Workload.Variant = true }
func dispatched(c *decide.Case)    { c.Workload.HasCluster = true }
func nominated(c *decide.Case)     { c.Workload.Nominated = true }
func ready(c *decide.Case)         { c.Checks[0].State = kueue.CheckStateReady }
func isCopy(c *decide.Case)        { c.Workload.Copy = true }
func unplaced(c *decide.Case)      { c.Workload.AwaitsTopology = true }
func keepsQuota(c *decide.Case)    { c.Policies[0].ReleaseQuota = false }
func hasQuota(c *decide.Case)      { c.Workload.Assignment = &workload.Assignment{} }
func evicted(c *decide.Case)       { c.Workload.EvictionStands = true }
func noRetry(c *decide.Case)       { c.Workload.RetryStands = false }
func endsSoon(c *decide.Case)      { c.Workload.RequeueAt = now.Add(time.Second) }
func backsOff(c *decide.Case)      { c.Workload.Decision.Attempts = 1 }
func takenBack(c *decide.Case)     { c.Workload.Decision.ReadyTakenBack = true }
func recorded(c *decide.Case)      { c.Workload.Decision.Reason = workload.Granted }
func justWoken(c *decide.Case) {
	c.Workload.Decision = &workload.Decision{Reason: workload.AwaitingQuota, At: now}
}

func gated(d time.Duration) func(*decide.Case) {
	return func(c *decide.Case) { c.Waiter.Waits, c.Waiter.GatedSince = true, now.Add(-d) }
}
func toldQueued(c *decide.Case) {
	c.Workload.Decision = &workload.Decision{Reason: workload.QueuedBehind}
}

func chosen(c *decide.Case) {
	heldBy(judge.Over, providers.Closed, now)(c)
	c.Chosen, c.Workload.Resumable = &decide.Chosen{}, true
}
func cannotResume(c *decide.Case) { c.Workload.Resumable = false }
func stopping(c *decide.Case)     { c.Workload.Stopping = true }
func shadow(c *decide.Case)       { c.Policies[0].Shadow = true }
func lastValid(c *decide.Case)    { c.Policies[0].Refused = []error{os.ErrInvalid} }
func paused(c *decide.Case)       { c.Workload.Paused = true }
func behindPaused(c *decide.Case) { c.Holder.BehindPaused = true }

var stages = map[string]decide.Stage{
	"Evicted while it was held, and stranded by Kueue": decide.Stranded,
	"Running": decide.Unasked,
	"Running, being evicted, deactivated, rejected or finished": decide.Unasked,
	"No quota, and a verdict left over":                         decide.Leftover,
	"Queued":                                                    decide.Queued,
	"Has quota":                                                 decide.Reserved,
	"Has our Ready":                                             decide.Granted,
	"Has our Retry, and still its quota":                        decide.Retrying,
	"Parked or backing off":                                     decide.Parked,
}

var rows = []struct {
	and      string
	want     decide.Kind
	examples []example
}{
	{"", decide.Requeue, []example{{}, {closed}}},
	{"A gate has chosen to [pause](docs/pausing.md) it, and it is of a kind that resumes", decide.Pause, []example{{chosen}}},
	{"", decide.Nothing, []example{
		{}, {closed, waited(day)}, {chosen, closed},
		{chosen, cannotResume}, {chosen, stopping}, {chosen, otherRetry}, {chosen, shadow}, {chosen, lastValid},
	}},
	{"", decide.Reset, []example{{}}},
	{"It is not new, would surely be held, and parking helps", decide.Park, []example{
		{own}, {closed, inTheWay}, {closed, couldPreempt, missteered, waited(day)},
	}},
	{"It should be steered differently", decide.Steer, []example{{missteered}}},
	{"It waits at our preemption gate, and is not about to be parked", decide.LetPreempt, []example{
		{asksToPreempt}, {unsure, asksToPreempt}, {silent, asksToPreempt}, {closed, asksToPreempt, scaleUp},
	}},
	{"Gates have held or steered it for a while, or it was told so and they no longer do", decide.Tell, []example{
		{closed, gated(long)}, {toldQueued},
	}},
	{"Otherwise", decide.Nothing, []example{
		{closed, gated(time.Minute)}, {closed, gated(long), isNew}, {starting, toldQueued},
		{closed, asksToPreempt, isNew}, {starting, asksToPreempt},
		{}, {closed}, {unsure, inTheWay}, {silent, inTheWay}, {own, waited(day)}, {own, setAside}, {own, isNew}, {own, justWoken}, {own, scaleUp},
	}},
	{"No gate holds it", decide.Grant, []example{{}, {waited(day)}}},
	{"A gate's first answer is a moment away", decide.Nothing, []example{{starting, waited(day)}}},
	{"A gate is Closed past a `deadline` that says Reject", decide.Reject, []example{
		{closed, waited(day)}, {closed, waited(day), preemptor}, {closed, waited(day), nominated},
	}},
	{"It, or a job that needs its quota, has waited for `hold`, or it can be steered", decide.Retry, []example{
		{closed, waited(long)}, {closed, wanted}, {closed, mayMove}, {failing, waited(day)}, {onlyInLine, waited(day)},
		{closed, waited(long), preemptor}, {closed, waited(long), takenBack}, {closed, waited(long), otherPending},
		{heldBy(judge.BehindAnother, providers.Closed, now), waited(day)},
		{closed, waited(long), nominated, otherPending}, {closed, waited(day), isCopy},
		{closed, behindPaused}, {closed, waited(day), paused},
	}},
	{"It is held otherwise", decide.Hold, []example{
		{closed, waited(time.Minute)}, {closed, waited(long), paced}, {onlyInLine, wanted, waited(decide.KeepTime)},
		{silent, waited(day)}, {rampUp, waited(day), wanted},
		{heldBy(judge.InvalidPolicy, providers.Unknown, now), waited(day)},
		{heldBy(judge.InvalidAdmission, providers.Unknown, now), waited(day)},
		{heldBy(judge.Crashed, providers.Unknown, now), waited(day)},
		{closed, waited(day), scaleUp}, {closed, waited(day), variant}, {closed, waited(day), dispatched},
		{closed, waited(long), takenBack, otherPending}, {closed, waited(long), otherRetry}, {closed, partly, dispatched},
	}},
	{"It waits only for its topology, and a gate is Closed for more than a lack of room", decide.Retry, []example{{closed, unplaced}}},
	{"No other check is Pending, or MultiKueue has dispatched it", decide.Nothing, []example{
		{closed}, {closed, otherPending, dispatched}, {closed, otherPending, nominated, ready},
		{unplaced}, {failing, unplaced}, {closed, unplaced, dispatched}, {closed, unplaced, keepsQuota}, {closed, unplaced, otherRetry},
	}},
	{"A gate now holds it", decide.TakeBack, []example{
		{closed, otherPending}, {closed, otherPending, unplaced}, {failing, unconfirmed}, {silent, partly},
	}},
	{"The grant is not recorded, or a check has joined since", decide.Grant, []example{{otherPending}, {unconfirmed, recorded}, {partly, recorded}}},
	{"Otherwise", decide.Nothing, []example{{otherPending, recorded}, {silent, otherPending}}},
	{"It would now be allowed, or another check rejects it", decide.Wake, []example{{}, {closed, otherRejected}}},
	{"Its policy now says `releaseQuota`", decide.Release, []example{{closed}, {otherRetry}}},
	{"Kueue has yet to take its quota", decide.Nothing, []example{{hasQuota, missteered}}},
	{"It should be steered differently", decide.Steer, []example{{missteered}}},
	{"It would be allowed, but would get the quota that an older job is due", decide.Nothing, []example{{wouldOvertake}}},
	{"It would be allowed, or is due to be rejected", decide.Wake, []example{{}, {closed, waited(day)}}},
	{"Only Kueue can tell whether it would be held, and it has nothing left to wait out", decide.Wake, []example{
		{unsure}, {unsure, backsOff, endsSoon}, {rampUp, endsSoon}, {closed, sizeGuessed, endsSoon},
	}},
	{"It would be held, and its delay ends soon", decide.Renew, []example{
		{closed, endsSoon}, {silent, endsSoon}, {closed, couldPreempt, noRetry, waited(day)}, {closed, couldPreempt, sizeGuessed, endsSoon},
	}},
	{"Its eviction still stands", decide.EndEviction, []example{{closed, evicted}}},
	{"Otherwise", decide.Hold, []example{{closed, waited(long)}, {closed, sizeGuessed}, {unsure, backsOff}, {rampUp}, {closed, waited(day), paused}}},
}

func TestIntentIsTheTableInTheManual(t *testing.T) {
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
		cells := strings.Split(lines[i], "|")
		stage, known := stages[strings.TrimSpace(cells[1])]
		if !known || strings.TrimSpace(cells[2]) != row.and {
			t.Errorf("row %d of the manual is %s", i+1, lines[i])
		}
		for j, e := range row.examples {
			if have := decide.IntentOf(e.in(stage)).Kind; have != row.want {
				t.Errorf("%s example %d: kind %d, want %d", lines[i], j+1, have, row.want)
			}
		}
	}
}
