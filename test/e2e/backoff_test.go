package e2e

import (
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

const onlyHotJobs = `when: "'hot' in workload.podSets[0].annotations",`

var hot = annotated("hot", "yes")

func TestAJobThatBacksOffGivesItsQuotaToTheNext(t *testing.T) {
	t.Parallel()
	for name, queue := range map[string]testbed.Queue{
		"BestEffortFIFO": {GPUs: 1, Spec: "queueingStrategy: BestEffortFIFO"},
		"StrictFIFO":     {GPUs: 1, Spec: "queueingStrategy: StrictFIFO"},
		"onFlavors":      {GPUs: 1, OnFlavors: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			s.heat(91)
			s.policy("NAME", thermostat(onlyHotJobs)+"backoff: {hold: 2s, initial: 10m}")
			s.queue(queue)
			s.submit("first", hot)
			s.await("first", s.held("temperature: 91"))
			s.submit("second")
			s.await("second", admitted)
			s.await("first", backingOff)
			if delays := s.delays("first"); len(delays) != 1 || delays[0] < 480 {
				t.Errorf("the delays were %v", delays)
			}
			s.awaitEvent("first", "BackingOff", "temperature: 91", "attempt 1")
			s.finishJob("second")
			s.remains("first", 2*time.Second, backingOff)
			s.heat(60)
			s.await("first", admitted)
		})
	}
}

func TestAttemptsOutliveACheckEntryThatKueueRemoves(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat(onlyHotJobs)+"backoff: {hold: 0s, initial: 10m, park: false}")
	s.queue(testbed.Queue{GPUs: 1, OnFlavors: true})
	s.submit("first", hot)
	s.await("first", backingOff)
	s.submit("second")
	s.await("second", admitted)
	// Kueue removes the entry once the delay is over and there is no quota.
	s.heat(60)
	s.await("first", func(wl testbed.Version) error { return unless(wl.Check(s.name).Name == "", "keeps its entry") })
	// The status lags, so it must show Open before its Closed can be trusted.
	s.gateIs(v1alpha1.GateOpen)
	s.heat(91)
	s.gateIs(v1alpha1.GateClosed)
	s.finishJob("second")
	s.awaitEvent("first", "BackingOff", "attempt 2")
}

func TestAJobInALongBackoffIsWokenWhenTheGateOpensAlsoAfterARestart(t *testing.T) {
	s := newScenario(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m}")
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", backingOff)
	s.restartSluice(sluice.Kill)
	s.heat(60)
	s.await("train", admitted)
	s.awaitEvent("train", "Woken")
	if delays := s.delays("train"); len(delays) != 1 {
		t.Errorf("the delays were %v", delays)
	}
}

func (s *scenario) delays(job string) []int32 {
	var delays []int32
	retrying := false
	for _, wl := range s.versions(job) {
		entry := wl.Check(s.name)
		if entry.State == kueue.CheckStateRetry && !retrying {
			delays = append(delays, *entry.RequeueAfterSeconds)
		}
		retrying = entry.State == kueue.CheckStateRetry
	}
	return delays
}

func TestDelaysGrowAcrossARestartAndWithOnFlavors(t *testing.T) {
	both := []*scenario{newScenario(t), newScenario(t)}
	for i, s := range both {
		s.heat(91)
		s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 2s, max: 1m, park: false}")
		s.queue(testbed.Queue{GPUs: 1, OnFlavors: i == 1})
	}
	retried := func(times int) {
		for _, s := range both {
			s.eventually(func() error { return unless(len(s.delays("train")) >= times, "delays so far: %v", s.delays("train")) })
		}
	}
	for _, s := range both {
		s.submit("train")
	}
	retried(2)
	both[0].restartSluice(sluice.Kill)
	retried(3)
	for _, s := range both {
		// 2, 4 and 8 seconds, each give or take a fifth.
		if d := s.delays("train"); d[0] != 2 || d[1] < 3 || d[1] > 5 || d[2] < 6 || d[2] > 10 {
			t.Errorf("delays: %v", d)
		}
	}
}

func TestWithoutReleaseQuotaTheQuotaIsKeptAndTheJobStillWoken(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m, releaseQuota: false}")
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", s.says("NAME", kueue.CheckStateRetry, "Backing off"))
	s.remains("train", 3*time.Second, s.says("NAME", kueue.CheckStateRetry))
	s.heat(60)
	s.await("train", admitted)
}

func TestAnotherChecksDelayIsNotCutShort(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.otherCheck()
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m, releaseQuota: false}")
	s.queue(testbed.Queue{GPUs: 1, Checks: []string{"NAME", "NAME-other"}})
	s.submit("train")
	s.await("train", func(wl testbed.Version) error { return unless(wl.Status.RequeueState != nil, "has no delay yet") })
	s.answer("train", kueue.CheckStateRetry, new(int32(300)))
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m}")
	s.await("train", backingOff)
	s.heat(60)
	s.remains("train", 4*time.Second, backingOff)
}
