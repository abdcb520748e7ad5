package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/test/internal/testbed"
)

// namesTheGateFirst holds every place to the gate temperature of the last of three policies.
func (s *scenario) namesTheGateFirst(owner terminalUser, job string, as workload.Reason, stage string) {
	s.Helper()
	wl := s.await(job, func(wl testbed.Version) error { return unless(decisionOn(wl).Reason == as, "is not %s", as) })
	told := []string{wl.Name, job}
	if as == workload.Held {
		// Kueue itself tells the Job.
		told = told[:1]
	}
	for _, object := range told {
		s.eventually(func() error {
			events, err := bed.Kubectl(s.Context(), "", "get", "events", "-n", s.name, "--field-selector", "involvedObject.name="+object+",reason="+string(as),
				"-o", `jsonpath={range .items[*]}{.message}{"\n"}{end}`)
			s.must(err)
			for event := range strings.Lines(events) {
				if !strings.HasPrefix(event, "temperature: 91") {
					s.Fatalf("%s has the %s event %q", object, as, event)
				}
			}
			return unless(events != "", "%s has no %s event", object, as)
		})
	}
	first := "Why: Check NAME-c: temperature: 91"
	if as == workload.Paused {
		first = "Why: Gate temperature of policy NAME-c"
	}
	explained := owner.reads("explain "+job+" -n NAME", 0, job+": "+string(as), "(Sluice) "+first)
	if strings.Contains(explained, s.named("Check NAME-a")) {
		s.Errorf("a policy that is open has its say:\n%s", explained)
	}
	var status struct {
		Waiting []struct {
			Name string
			Why  []string
		}
	}
	s.asAdministrator().decodes("status -n NAME", &status)
	if listed := fmt.Sprint(status.Waiting); !strings.Contains(listed, "{"+job+" ["+s.named(strings.TrimPrefix(first, "Why: "))) {
		s.Errorf("status lists %s", listed)
	}
	s.awaitMetric(`sluice_held_workloads{policy="NAME-c",stage="`+stage+`"} 1`, `sluice_held_workloads{policy="NAME-a",stage="`+stage+`"} 0`)
}

func TestEveryPlaceNamesTheSameGateFirstInEveryWayOfWaiting(t *testing.T) {
	s := parallel(t)
	const open = "gates: [{name: roomy, tenantQuota: {limits: {pods: 99}}}]"
	s.heat(91)
	s.policy("NAME-a", open)
	s.policy("NAME-b", open)
	s.policy("NAME-c", thermostat("when: workload.priority < 100,")+"backoff: {hold: Forever}")
	s.queue(testbed.Queue{GPUs: 1, Checks: []string{"NAME-a", "NAME-b", "NAME-c"}})
	owner := s.asOwner()
	s.submit("train")
	s.namesTheGateFirst(owner, "train", workload.Held, "Reserved")
	s.eventually(func() error {
		events, err := bed.Kubectl(s.Context(), "", "get", "events", "-n", s.name, "--field-selector", "involvedObject.name=train,reason=UpdatedAdmissionCheck",
			"-o", "jsonpath={.items[*].message}")
		s.must(err)
		return unless(strings.HasPrefix(events, s.named("NAME-c: temperature: 91")), "the Job's events are %q", events)
	})

	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME}, value: 100}`)
	s.policy("NAME-c", thermostat("when: workload.priority < 100,")+"backoff: {hold: 0s, initial: 1h}")
	s.namesTheGateFirst(owner, "train", workload.BackingOff, "BackingOff")
	s.submit("urgent", priority(s.name))
	s.await("urgent", admitted)
	s.submit("later")
	s.namesTheGateFirst(owner, "later", workload.QueuedBehind, "Queued")
	s.awaitMetric(`sluice_gate_held_workloads{gate="temperature",policy="NAME-c"} 2`)

	// A job that would pass waits behind it now, so it is in the way.
	s.apply(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: NAME-low}, value: -1}`)
	s.policy("NAME-c", thermostat("when: workload.priority == 0,")+"backoff: {hold: 0s, initial: 1h}")
	s.submit("exempt", priority(s.named("NAME-low")))
	s.namesTheGateFirst(owner, "later", workload.Parked, "Parked")

	s.policy("NAME-c", thermostat(`when: workload.priority >= 0, pause: {jobs: "true", after: 0s},`)+"backoff: {hold: 0s, initial: 1h}")
	s.namesTheGateFirst(owner, "urgent", workload.Paused, "Paused")
}

func TestExplainSaysWhenFromAllGatesAndWhatSizeWouldPass(t *testing.T) {
	s := parallel(t)
	closed := func(name string, from, to time.Time) string {
		return fmt.Sprintf(`{name: %s, when: "workload.pods > 4", schedule: {closed: [{from: %q, to: %q}]}}`, name, from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	now := time.Now().UTC().Truncate(time.Second)
	opens := now.Add(5 * time.Hour)
	s.policy("NAME", "gates: [{name: team, tenantQuota: {limits: {pods: 8}}}, "+
		closed("repair", now.Add(-time.Hour), now.Add(2*time.Hour))+", "+closed("patching", now.Add(time.Hour), opens)+"]")
	s.queue(testbed.Queue{GPUs: 16})
	s.submit("first", pods(4), runsFor(time.Hour))
	ends := time.Unix(s.timeOf("first", kueue.WorkloadAdmitted), 0).Add(time.Hour + time.Second).UTC()
	s.submit("large", pods(6))
	s.asOwner().isTold("large", "Starts: Not before "+opens.Format(time.RFC3339), "The jobs that have its room end by "+ends.Format(time.RFC3339),
		"It would be allowed with 4 pods.", "As of:", "queues again as soon as the gates would allow it")
}

func TestAJobThatCanNeverFitIsToldThatFirst(t *testing.T) {
	s := parallel(t)
	s.policy("NAME-hours", `gates: [{name: repair, schedule: {closed: [{from: "2020-01-01", to: "2200-01-01"}]}}]`)
	s.policy("NAME", "gates: [{name: team, tenantQuota: {limits: {pods: 2}}}]")
	s.queue(testbed.Queue{GPUs: 8, Checks: []string{"NAME-hours", "NAME"}})
	s.submit("large", pods(4))
	s.awaitEvent("large", "BackingOff", "team: needs 4 pods, more than the whole limit")
	if first := decisionOn(s.workload("large")).Holds[0]; first.Gate != "team" {
		t.Errorf("the first reason is %+v", first)
	}
	s.asOwner().isTold("large", "Why: Check NAME: team: needs 4 pods")
}
