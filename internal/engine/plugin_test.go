package engine_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/decide"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/readings"
	"sluice.dev/sluice/providers"
)

type judging func() providers.Verdict

func (judging) Key() string                                     { return "" }
func (judging) Read(context.Context) (providers.Reading, error) { return nil, nil }
func (j judging) Judge(providers.Reading, *providers.Workload, providers.Ledger) providers.Verdict {
	return j()
}

// withPlugin has the policies plugged, of the given gate and settings, and good.
func withPlugin(t *testing.T, gate providers.Gate, settings string) *world {
	w := newWorld(t, map[string]string{
		"plugged": "{gates: [{name: g, onUnknown: Admit, maxStale: 0s, plugin: {name: test}}], " + settings + "}",
		"good":    "{gates: [" + coolGate + "]}",
	})
	w.registry.Plugins = []providers.Type{{Name: "test", New: func(providers.Config) (providers.Gate, error) { return gate, nil }}}
	w.stopwatch = judge.NewStopwatch()
	w.restart()
	w.read(60)
	return w
}

func TestAGateThatPanicsHangsOrSaysNothingIsUnknownAndHarmsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		for words, gate := range map[string]judging{
			"the gate crashed":         func() providers.Verdict { panic("boom") },
			"takes too long to decide": func() providers.Verdict { <-release; return providers.Verdict{State: providers.Open} },
			"unknown":                  func() providers.Verdict { return providers.Verdict{} },
		} {
			w := withPlugin(t, gate, "")
			for i := range 20 {
				w.submit("a", fmt.Sprint(i), 1, "plugged")
			}
			w.submit("a", "other", 1, "good")
			w.settle()
			w.wantRunning("other")
			w.wantMessage("19", words)
		}
	})
}

type panicking struct{}

func (panicking) String() string { panic("boom") }

func TestAPanicWhileDecidingOnOneWorkloadHoldsItAndStopsNoOther(t *testing.T) {
	verdict := providers.Verdict{State: providers.Closed, Message: panicking{}}
	// A built-in gate's words are made outside its guard.
	w := newWorld(t, map[string]string{"faulty": "{gates: [" + teamGate + "]}", "good": "{gates: [" + coolGate + "]}"})
	gate := judging(func() providers.Verdict { return verdict })
	w.registry.Builtin[1].New = func(providers.Config) (providers.Gate, error) { return gate, nil }
	w.restart()
	w.read(60)
	w.submit("a", "doomed", 1, "faulty")
	w.submit("a", "other", 1, "good")
	w.deliver(2)
	actions := w.plan()
	if crashes := w.engine.Crashes(); len(crashes) != 1 || crashes[0].Workload.Name != "doomed" || crashes[0].Cause != "boom" {
		t.Fatalf("the crashes are %+v", crashes)
	}
	for _, action := range actions {
		w.complete(action)
	}
	verdict = providers.Verdict{State: providers.Open}
	w.pass(30 * time.Second)
	w.wantRunning("other")
	w.wantMessage("doomed", "it crashed while deciding on this Workload")
	w.pass(30 * time.Second)
	w.wantRunning("doomed", "other")
}

func TestASlowGateGetsOnlyItsShareOfAPassAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		w := withPlugin(t, judging(func() providers.Verdict {
			calls++
			time.Sleep(9 * time.Millisecond)
			return providers.Verdict{State: providers.Closed}
		}), "backoff: {hold: Forever}")
		for i := range 300 {
			w.submit("a", fmt.Sprintf("%03d", i), 1, "plugged")
		}
		w.submit("a", "other", 1, "good")
		w.deliver(301)
		if actions := w.plan(); actions[0].Kind != decide.Grant || calls > 25 {
			t.Errorf("after %d calls, the first write is to %s", calls, actions[0].Workload.Name)
		}
		w.restart()
		for range 7 {
			w.after(time.Second)
		}
		w.wantMessage("000", "g: unknown, as the gate takes too long to decide")
		w.wantMessage("299", "g: unknown, as the gate takes too long to decide")
		if gate := w.engine.Round().Report()["plugged"].Gates[0]; gate.State != providers.Unknown || gate.Waiting != 300 {
			t.Errorf("the status has %+v", gate)
		}
		for i := range 299 {
			w.remove(fmt.Sprintf("%03d", i))
		}
		w.settle()
		w.after(2 * time.Minute)
		w.wantMessage("299", "g: Closed")
	})
}

func TestNoReadyIsSentOnAReadingThatHasExpiredSinceThePass(t *testing.T) {
	for late, want := range map[time.Duration]bool{time.Hour - time.Second: true, time.Hour: false} {
		w := onePolicy(t, coolGate, "")
		w.read(60)
		w.submit("a", "train", 1, "check")
		w.deliver(1)
		w.engine.Decide(w.now)
		if _, sent := w.engine.Next(w.now.Add(late)); sent != want {
			t.Errorf("%s after the pass, a Ready is sent: %t", late, sent)
		}
	}
}

// A oneSeat gate cannot say what the Workload that it names takes.
type oneSeat struct {
	judging
	crashesOn string
}

func (g *oneSeat) Claims(_ providers.Reading, workload *providers.Workload) []providers.Claim {
	if workload.Name == g.crashesOn {
		panic("boom")
	}
	return []providers.Claim{{Pool: "seat", Amount: 1}}
}

func (*oneSeat) Judge(_ providers.Reading, _ *providers.Workload, ledger providers.Ledger) providers.Verdict {
	if ledger.Claimed("seat", "") > 0 {
		return providers.Verdict{State: providers.Closed, Reason: "Taken"}
	}
	return providers.Verdict{State: providers.Open}
}

func TestAGateWhoseClaimsPanicLosesNone(t *testing.T) {
	for words, recorded := range map[string]bool{"Taken": true, "the gate crashed": false} {
		gate := &oneSeat{crashesOn: "first"}
		w := withPlugin(t, gate, "backoff: {hold: Forever}")
		w.submit("a", "first", 1, "plugged")
		if recorded {
			w.settle()
			w.wantMessage("first", "the gate crashed")
			gate.crashesOn = ""
		} else {
			w.update("first", func(wl *kueue.Workload) { wl.Status.AdmissionChecks[0].State = kueue.CheckStateReady })
		}
		w.settle()
		gate.crashesOn = "first"
		w.submit("a", "second", 1, "plugged")
		w.settle()
		w.wantRunning("first")
		w.wantMessage("second", words)
	}
}

func TestAPluginMayGiveAReasonThatSluiceAlsoHas(t *testing.T) {
	for _, reason := range []string{"Queued", "NoAnswerYet", "RampUp", "InvalidPolicy"} {
		closed := judging(func() providers.Verdict { return providers.Verdict{State: providers.Closed, Reason: reason} })
		for settings, want := range map[string]string{
			"backoff: {hold: Forever}, deadline: {after: 1m, then: Reject}": "Rejected",
			"backoff: {hold: 1m, initial: 1h}":                              "Backing off",
		} {
			w := withPlugin(t, closed, settings)
			w.submit("a", "train", 1, "plugged")
			w.settle()
			w.after(2 * time.Minute)
			w.wantMessage("train", want)
		}
	}
}

type surveying struct{ judging }

func (surveying) Survey(_ providers.Reading, fleet *providers.Fleet) providers.Reading { return fleet }

func (surveying) Judge(reading providers.Reading, _ *providers.Workload, _ providers.Ledger) providers.Verdict {
	if _, surveyed := reading.(*providers.Fleet); surveyed {
		return providers.Verdict{State: providers.Open}
	}
	return providers.Verdict{}
}

func TestAGateThatReadsNothingIsStillShownTheFleet(t *testing.T) {
	w := withPlugin(t, surveying{}, "")
	gate := w.set.Policies["plugged"].Gates[0]
	w.snapshots[gate] = gate.Survey(readings.Snapshot{}, &providers.Fleet{})
	w.submit("a", "train", 1, "plugged")
	w.settle()
	w.wantRunning("train")
}
