package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"sluice.dev/sluice/test/internal/testbed"
)

func teamQuota(gpus int) string {
	return fmt.Sprintf("gates: [{name: team, tenantQuota: {tenant: \"workload.namespaceLabels['team']\", limits: {nvidia.com/gpu: %d}}}]\nbackoff: {initial: 10m}\n", gpus)
}

func (s *scenario) team(team string, namespaces ...string) {
	s.Helper()
	for _, namespace := range namespaces {
		s.must(bed.Client.Patch(s.Context(), namespaceNamed(s.named(namespace)), merge(`{"metadata": {"labels": {"team": "`+team+`"}}}`)))
	}
}

func TestFiftyJobsOfOneTenantInThreeNamespacesAndTwoQueuesGetExactlyTen(t *testing.T) {
	s := newScenario(t)
	namespaces, queues := []string{"NAME-0", "NAME-1", "NAME-2"}, []string{"NAME", "NAME-b"}
	s.policy("NAME", teamQuota(10))
	for _, queue := range queues {
		s.queue(testbed.Queue{Name: queue, GPUs: 100, Namespaces: namespaces})
	}
	s.team("vision", namespaces...)
	s.submitMany(50, func(i int) []jobOption { return []jobOption{s.in(namespaces[i%3], queues[i%2])} })
	s.eventually(s.count(anyHeld(`tenant "vision" uses 10 of 10`), 40))
	s.eventually(s.count(admitted, 10))
	s.finishJob(s.matching(admitted)[0])
	s.eventually(s.count(admitted, 11))
	s.consistently(2*time.Second, s.count(admitted, 11))
	if most := s.mostAtOnce(nil); most != 10 {
		t.Errorf("%d ran at once", most)
	}
}

func TestATenantsBacklogDoesNotSitOnASharedQueue(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", teamQuota(2)+"queueing: StrictFIFO")
	s.queue(testbed.Queue{GPUs: 3, Namespaces: []string{"NAME", "NAME-other"}})
	s.team("vision", "NAME")
	s.team("speech", "NAME-other")
	s.submit("a-giant", pods(3))
	s.await("a-giant", anyHeld(`needs 3 nvidia.com/gpu, more than the whole limit of 2 for tenant "vision"`))
	s.await("a-giant", backingOff)
	s.submitMany(4, nil)
	s.eventually(s.count(admitted, 2))
	s.eventually(s.count(backingOff, 3))
	s.submit("newcomer", s.in("NAME-other", "NAME"))
	s.await("newcomer", admitted)
	if most := s.mostAtOnce(func(wl testbed.Version) bool { return !strings.HasSuffix(wl.Namespace, "other") }); most != 2 {
		t.Errorf("the tenant had %d at once", most)
	}
}

func TestReclaimedPodsNoLongerCountAgainstTheirTenant(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", teamQuota(3))
	s.queue(testbed.Queue{GPUs: 100})
	s.team("vision", "NAME")
	s.submit("wide", pods(3), func(job *batchv1.Job) { job.Spec.Completions = new(int32(3)) })
	s.eventually(s.unsuspended("wide"))
	s.submitMany(2, nil)
	s.eventually(s.count(backingOff, 2))
	s.must(bed.Client.Status().Patch(t.Context(), s.newJob("wide"), merge(`{"status": {"succeeded": 1}}`)))
	s.eventually(s.count(admitted, 2))
	s.consistently(2*time.Second, s.count(admitted, 2))
}
