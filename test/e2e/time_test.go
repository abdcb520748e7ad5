package e2e

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func runsFor(run time.Duration) jobOption {
	return func(job *batchv1.Job) { job.Labels["kueue.x-k8s.io/max-exec-time-seconds"] = fmt.Sprint(run.Seconds()) }
}

func TestAScheduleStartsAJobWhenItOpensAndOnlyIfItEndsInTime(t *testing.T) {
	s := parallel(t)
	const withOffset = "2006-01-02T15:04:05-07:00"
	policyUntil := func(opens time.Time) {
		s.policy("NAME", fmt.Sprintf(`
gates:
- name: calendar
  schedule:
    timeZone: Asia/Tokyo
    open: [{days: [mon, Tuesday, Wed, Thu, Fri, Sat, Sun], from: 00:00}]
    closed: [{from: "2020-01-01", to: %q, reason: the move}, {from: %q, to: "2200-01-01", reason: maintenance}]
    mustFinish: {assume: 4h}
backoff: {initial: 30m}`, opens.Format(withOffset), time.Now().Add(3*time.Hour).Format(withOffset)))
	}
	policyUntil(time.Now().Add(time.Hour))
	s.queue(testbed.Queue{GPUs: 8})
	s.submit("short", runsFor(time.Hour))
	s.submit("long")
	s.eventually(s.count(backingOff, 2))
	s.asOwner().isTold("short", "calendar: closed for the move; opens", "Asia/Tokyo")

	opens := time.Now().Add(5 * time.Second).Truncate(time.Second)
	policyUntil(opens)
	s.await("short", admitted)
	for _, wl := range s.versions("short") {
		if admitted(wl) == nil {
			if t.Logf("admitted %s after the opening", wl.At.Sub(opens)); wl.At.Before(opens) {
				t.Error("it started before the opening")
			}
			break
		}
	}
	s.await("long", anyHeld("would run until", "maintenance begins at"))
	s.gateIs(v1alpha1.GateOpen, "maintenance begins")
}

func TestWhatIsSpentOutlivesTheJobSluiceAndThePolicy(t *testing.T) {
	s := newScenario(t)
	// Each pod-second costs 1,000 GPU-seconds, so that a few can be seen.
	spec := "gates: [{name: hours, budget: {limits: {nvidia.com/gpu: 100}, per: Month, timeZone: " + budgetZone + ", assume: 6m}}]\nbackoff: {initial: 30m}"
	gpus := func(job *batchv1.Job) { job.Spec.Template = testbed.NewJob("", "", "", 1000).Spec.Template }
	s.policy("NAME", spec)
	s.queue(testbed.Queue{GPUs: 5000})
	s.submit("giant", gpus, runsFor(time.Hour))
	s.submit("first", gpus)
	s.await("first", admitted)
	s.submit("second", gpus)
	s.await("giant", anyHeld("needs 1000 hours of nvidia.com/gpu, more than the whole budget of 100 a month"))
	s.await("second", anyHeld(`needs 100 hours of nvidia.com/gpu for a run of 6m, and tenant "`+s.name+`" has`, "of 100 left; it renews"))
	s.asAdministrator().reads("status NAME", 0, "TENANT RESOURCE SPENT PROMISED LEFT", "NAME nvidia.com/gpu")

	hoursAre := func(wanted func(v1alpha1.Hours) bool) (hours v1alpha1.Hours) {
		s.eventually(func() error {
			var record v1alpha1.GateBudget
			s.must(s.get("NAME.hours", &record))
			for _, tenant := range record.Status.Tenants {
				hours = tenant.Resources[string(testbed.GPU)]
			}
			return unless(wanted(hours), "the record has %+v", record.Status)
		})
		return hours
	}
	hoursAre(func(hours v1alpha1.Hours) bool { return hours.Spent > 1 })
	_, err := bed.Kubectl(t.Context(), "", "delete", "-n", s.name, "job/first", "workload/"+s.workload("first").Name, "--wait=false")
	s.must(err)
	before := hoursAre(func(hours v1alpha1.Hours) bool { return hours.Promised == 0 })

	s.restartSluice(func() {
		sluice.Kill()
		s.must(bed.Client.Delete(t.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: s.name}}))
		s.policy("NAME", spec)
	})
	s.submit("third", gpus)
	s.await("third", anyHeld("of 100 left"))
	s.submit("brief", gpus, runsFor(time.Minute))
	s.await("brief", admitted)
	if after := hoursAre(func(hours v1alpha1.Hours) bool { return hours.Promised > 0 }); after.Spent < before.Spent {
		t.Errorf("%v hours were spent, and now %v", before.Spent, after.Spent)
	}
	s.must(s.count(anyHeld(), 3)())
}
