package e2e

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"syscall"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// budgetZone is chosen once, so that an edit of a policy keeps its period.
var budgetZone = testbed.MorningZone(time.Now())

// monthly gives each team 80 GPU-hours.
func monthly(gate string, fields ...string) string {
	fields = append(fields, `tenant: "workload.namespaceLabels['team']", limits: {nvidia.com/gpu: 80}, per: Month, timeZone: `+budgetZone)
	return "gates: [{name: " + gate + ", budget: {" + strings.Join(fields, ", ") + "}}]"
}

func (s *scenario) budgeted() {
	s.Helper()
	s.policy("NAME", monthly("NAME"))
	s.queue(testbed.Queue{GPUs: 16})
	s.team("red", "NAME")
	s.gateIs(v1alpha1.GateOpen)
	// Kueue rounds its times down. A start in the budget's first second would seem to be partly from before there was one.
	time.Sleep(time.Second)
}

func (s *scenario) kubectl(line string, more ...string) {
	s.Helper()
	if output, err := bed.Kubectl(s.Context(), "", append(strings.Fields(s.named(line)), more...)...); err != nil {
		s.Fatalf("kubectl %s: %v\n%s", line, err, output)
	}
}

// timeOf waits for a condition of a Job's Workload, and gives the second that Kueue has for it.
func (s *scenario) timeOf(job, condition string) int64 {
	s.Helper()
	wl := s.await(job, func(wl testbed.Version) error { return unless(wl.Is(condition), "is not %s", condition) })
	return meta.FindStatusCondition(wl.Status.Conditions, condition).LastTransitionTime.Unix()
}

// finishAfter lets a Job run on for a while, and gives the seconds that it ran in all.
func (s *scenario) finishAfter(job string, d time.Duration) int64 {
	s.Helper()
	began := s.timeOf(job, kueue.WorkloadAdmitted)
	time.Sleep(d)
	s.finishJob(job)
	return s.timeOf(job, kueue.WorkloadFinished) - began
}

// spentIs waits until the record has the team red alone, with so many GPU-seconds and nothing promised.
func (s *scenario) spentIs(seconds int64) {
	s.Helper()
	s.eventually(func() error {
		var record v1alpha1.GateBudget
		if err := s.get("NAME.NAME", &record); err != nil {
			return err
		}
		have := map[string][2]float64{}
		for _, tenant := range record.Status.Tenants {
			hours := tenant.Resources[string(testbed.GPU)]
			have[tenant.Name] = [2]float64{math.Round(hours.Spent*3600e3) / 1e3, hours.Promised}
		}
		return unless(maps.Equal(have, map[string][2]float64{"red": {float64(seconds), 0}}), "want %d seconds for red, have %v", seconds, have)
	})
}

func TestARunIsChargedToOneTeamAndOnlyForThePodsThatRun(t *testing.T) {
	s := parallel(t)
	s.budgeted()
	s.submit("endless")
	s.submit("train", pods(4), runsFor(time.Hour), func(job *batchv1.Job) { job.Spec.Completions = new(int32(4)) })
	began := s.timeOf("train", kueue.WorkloadAdmitted)
	s.await("endless", anyHeld("give it the label kueue.x-k8s.io/max-exec-time-seconds"))
	s.team("blue", "NAME")
	time.Sleep(2 * time.Second)
	s.kubectl("patch job train -n NAME --subresource=status --type=merge --patch", `{"status": {"succeeded": 3}}`)
	var reclaimed int64
	for _, entry := range s.await("train", func(wl testbed.Version) error {
		return unless(len(wl.Status.ReclaimablePods) > 0, "has all its pods")
	}).ManagedFields {
		reclaimed = max(reclaimed, entry.Time.Unix())
	}
	s.spentIs(3*(reclaimed-began) + s.finishAfter("train", 2*time.Second))
}

func TestAJobThatJustFillsItsBudgetStartsAgainAfterAnEviction(t *testing.T) {
	s := parallel(t)
	s.budgeted()
	s.submit("whole", pods(8), runsFor(10*time.Hour))
	s.await("whole", admitted)
	time.Sleep(2500 * time.Millisecond)
	s.setActive("whole", "false")
	s.await("whole", func(wl testbed.Version) error { return unless(!wl.Is(kueue.WorkloadQuotaReserved), "has quota") })
	s.setActive("whole", "true")
	s.await("whole", admitted)
}

func TestNeitherADeletionNorARenameRefundsABudget(t *testing.T) {
	s := parallel(t)
	s.budgeted()
	s.submit("first", pods(8), runsFor(time.Hour))
	spent := 8 * s.finishAfter("first", 2*time.Second)
	s.spentIs(spent)
	s.kubectl("delete gatebudget NAME.NAME")
	s.spentIs(spent)
	s.kubectl("patch gatebudget NAME.NAME --type=merge --patch", `{"status": {"tenants": null}}`)
	s.spentIs(spent)

	s.policy("NAME", monthly("NAME-b"))
	s.gateIs(v1alpha1.GateUnknown, s.named("set budget.record to NAME.NAME"), s.named("delete GateBudget NAME.NAME"))
	s.submit("whole", pods(8), runsFor(10*time.Hour))
	s.await("whole", anyHeld("has spending in this period and no gate"))
	s.policy("NAME", monthly("NAME-b", "record: NAME.NAME"))
	s.await("whole", anyHeld("of 80 left"))
	s.asAdministrator().reads("status NAME", 0, "Budget NAME-b", "red nvidia.com/gpu")

	s.policy("NAME", monthly("NAME-c"))
	s.gateIs(v1alpha1.GateUnknown)
	s.kubectl("delete gatebudget NAME.NAME")
	s.await("whole", admitted)
}

func TestTheHoursAreRightThroughABypassAndAFrozenLeader(t *testing.T) {
	s := newScenario(t)
	s.budgeted()
	sluice.Stop()
	defer func() { s.must(sluice.Start(t.Context())) }()
	replica := func() *testbed.Process {
		p, err := bed.StartSluice(t.Context(), bed.SluiceBinary(), "--leader-elect=true")
		s.must(err)
		t.Cleanup(p.Kill)
		return p
	}
	leader := replica()
	s.eventually(deciding(leader))
	standby, operator := replica(), s.asOnCall()

	operator.reads("bypass --reason outage", 0, "ClusterQueue NAME")
	s.submit("unasked", pods(2))
	spent := 2 * s.finishAfter("unasked", 2*time.Second)
	operator.reads("bypass --undo", 0, "ClusterQueue NAME")
	s.spentIs(spent)

	s.submit("unheard", runsFor(time.Hour))
	s.await("unheard", admitted)
	leader.Signal(syscall.SIGSTOP)
	spent += s.finishAfter("unheard", time.Second)
	time.Sleep(3 * time.Second)
	leader.Signal(syscall.SIGCONT)
	s.spentIs(spent)

	leader.Signal(syscall.SIGSTOP)
	s.eventually(deciding(standby))
	s.submit("later", runsFor(time.Hour))
	spent += s.finishAfter("later", 2*time.Second)
	s.spentIs(spent)
	standby.Stop()
	leader.Signal(syscall.SIGCONT)
	s.eventually(logged(leader, "lost the Lease"))
	<-leader.Exited()
	s.spentIs(spent)
	s.must(leader.Start(t.Context()))
	// Kueue rounds its times down. A start in the second of the record's last write would seem to be partly counted already.
	time.Sleep(time.Second)
	s.submit("last", runsFor(time.Hour))
	s.spentIs(spent + s.finishAfter("last", time.Second))
	leader.Stop()
}

// The API server takes a time with small letters, and the quantity 1e1.5. Go takes neither.
func TestAMalformedObjectOfAnyKindHarmsOnlyItself(t *testing.T) {
	s := newScenario(t)
	s.needsNoConversion()
	s.budgeted()
	s.policy("NAME-bad", monthly("NAME-bad"))
	s.queue(testbed.Queue{Name: "NAME-bad", GPUs: 1, Checks: []string{"NAME-bad"}, Namespaces: []string{"NAME-bad"}})
	const badTime = "2027-01-05t09:00:00z"
	badStatus := fmt.Sprintf(`{"status": {"conditions": [
		{"type": "Odd", "status": "True", "reason": "Odd", "message": "", "lastTransitionTime": %q}]}}`, badTime)
	s.eventually(func() error { return s.get("NAME.NAME", &v1alpha1.GateBudget{}) })
	s.eventually(func() error { return s.get("NAME-bad.NAME-bad", &v1alpha1.GateBudget{}) })
	defer func() {
		s.kubectl("delete localqueue/NAME-odd gateoverride/NAME-odd gateprovider/NAME-odd -n NAME --ignore-not-found")
		// Kueue sees no new LocalQueue while it cannot decode one, and takes a while to recover.
		s.queue(testbed.Queue{Name: "NAME-new", GPUs: 1, Checks: []string{}})
		s.submit("later", s.in("NAME", "NAME-new"))
		s.await("later", admitted)
	}()
	s.restartSluice(func() {
		sluice.Kill()
		s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: NAME-odd, namespace: NAME},
 spec: {clusterQueue: NAME, fairSharing: {weight: "1e1.5"}}}
---
{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: NAME-odd}, spec: {prometheus: {url: "` + s.backend.URL + `"}}}
---
{apiVersion: sluice.dev/v1alpha1, kind: GateOverride, metadata: {name: NAME-odd}, spec: {state: Open, policy: NAME-bad, reason: test, by: admin}}`)
		for _, object := range []string{"gatepolicy/NAME-bad", "gateprovider/NAME-odd", "gateoverride/NAME-odd"} {
			s.kubectl("patch "+object+" --subresource=status --type=merge --patch", badStatus)
		}
		s.kubectl("patch gatebudget NAME-bad.NAME-bad --type=merge --patch", `{"status": {"countedUntil": "`+badTime+`"}}`)
		s.kubectl("patch gatebudget NAME.NAME --type=merge --patch", `{"status": {"countedUntil": "`+time.Now().UTC().Format(time.RFC3339)+`"}}`)
		s.kubectl("annotate clusterqueue NAME-bad " + v1alpha1.BypassAnnotation + "=typo")

		operator := s.asOnCall()
		operator.reads("status", 0, "Policy NAME", "GatePolicy NAME-bad is read without status.conditions[0].lastTransitionTime")
		said, status := operator.enter("bypass --reason outage")
		operator.enter("bypass --undo")
		if status == 0 || !containsAll(said, s.named("Took the checks out of ClusterQueue NAME."), s.named("ClusterQueue NAME-bad is left as it is")) {
			t.Errorf("the bypass exits with %d, and says:\n%s", status, said)
		}
		s.kubectl("annotate clusterqueue NAME-bad " + v1alpha1.BypassAnnotation + "-")
	})
	s.team("red", "NAME-bad")
	s.submit("unharmed", runsFor(time.Hour))
	s.submit("held", runsFor(time.Hour), s.in("NAME-bad", "NAME-bad"))
	s.await("unharmed", admitted)
	s.await("held", anyHeld(s.named("GateBudget NAME-bad.NAME-bad cannot be read")))
	s.must(logged(sluice, s.named("LocalQueue NAME/NAME-odd is read without spec.fairSharing.weight"))())
	s.kubectl("delete gatebudget NAME-bad.NAME-bad")
	s.await("held", admitted)
}
