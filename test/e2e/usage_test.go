package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

func TestATopUpStartsAWeightedJobAndItsOwnerSeesWhatWasLeft(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", monthly("NAME", "weights: [{limit: nvidia.com/gpu, resource: nvidia.com/gpu, flavor: NAME, weight: 3}]"))
	s.queue(testbed.Queue{GPUs: 16})
	s.team("red", "NAME")
	s.submit("train", pods(8), runsFor(4*time.Hour))
	s.await("train", anyHeld(s.named("needs 96 hours of nvidia.com/gpu (8 nvidia.com/gpu on NAME at weight 3), more than the whole budget of 80")))

	operator := s.asOnCall()
	operator.reads("top-up NAME red 20 --limit cpu --reason paper", 1, `has no limit "cpu"; it has nvidia.com/gpu`)
	operator.reads("top-up NAME red 20 --reason paper", 0, `Give tenant "red" 20 more hours of nvidia.com/gpu`, "as "+onCallName)
	s.await("train", admitted)
	s.overrideIs("top-up-", 0, metav1.ConditionTrue, "InForce", `"red" has 20 more hours`)
	s.asOwner().isTold("train", "train: Running", `tenant "red" had 100 of 100 hours of nvidia.com/gpu left`)
	operator.reads("usage NAME", 0, "now red nvidia.com/gpu", "100, with 20 topped up")
	s.awaitMetric(`sluice_budget_limit_seconds{gate="NAME",limit="nvidia.com/gpu",policy="NAME",tenant="red"} 360000`)

	operator.reads("top-up NAME red --end", 0, "Ended GateOverride top-up-")
	s.awaitMetric(`sluice_budget_limit_seconds{gate="NAME",limit="nvidia.com/gpu",policy="NAME",tenant="red"} 288000`)
}

func TestAnEndedPeriodIsKeptFor13MonthsAndReported(t *testing.T) {
	s := newScenario(t)
	s.queue(testbed.Queue{GPUs: 1, Checks: []string{}})
	year, month, _ := time.Now().UTC().Date()
	from := time.Date(year, month-2, 1, 0, 0, 0, 0, time.UTC)
	to, longAgo := from.AddDate(0, 1, 0), from.AddDate(-1, -1, 0)
	s.restartSluice(func() {
		sluice.Stop()
		s.apply(fmt.Sprintf(`{apiVersion: sluice.dev/v1alpha1, kind: GateBudget, metadata: {name: NAME.NAME},
  spec: {format: 1, policy: NAME, gate: NAME, per: Month, timeZone: UTC},
  status: {periodEnd: %q, countedUntil: %q, tenants: [{name: "=red", resources: {nvidia.com/gpu: {spent: 12.5, limit: 80}}}]}}
---
{apiVersion: sluice.dev/v1alpha1, kind: GateUsage, metadata: {name: NAME, labels: {sluice.dev/period-end: "%d"}},
  spec: {record: NAME.NAME, policy: NAME, gate: NAME, timeZone: UTC, from: %[4]q, to: %[4]q}}`,
			to.Format(time.RFC3339), from.Format(time.RFC3339), longAgo.Unix(), longAgo.Format(time.RFC3339)))
		s.policy("NAME", strings.Replace(monthly("NAME"), budgetZone, "UTC", 1))
	})
	s.eventually(func() error {
		return unless(apierrors.IsNotFound(s.get("NAME", &v1alpha1.GateUsage{})), "the old period is still there")
	})
	s.eventually(func() error {
		var record v1alpha1.GateBudget
		s.must(s.get("NAME.NAME", &record))
		return unless(record.Status.Tenants == nil, "the record has not renewed")
	})
	first, next := from.Format(time.DateOnly), to.Format(time.DateOnly)
	s.asOnCall().reads("usage NAME -o csv --since "+first+" --until "+next, 0, "NAME,NAME,"+first+","+next+",true,'=red,nvidia.com/gpu,12.5,80,0")
	s.asOnCall().reads("usage NAME --since "+next, 0, "Nothing was spent")
}

func TestALimitOnJobsCountsAnElasticJobOnce(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", "gates: [{name: user, tenantQuota: {limits: {jobs: 2}}}]")
	s.queue(testbed.Queue{GPUs: 100})
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue))
	s.submit("elastic", pods(3), elastic)
	s.eventually(s.unsuspended("elastic"))
	s.submit("second")
	s.await("second", admitted)
	s.submit("third")
	s.await("third", anyHeld("needs room for 1 job", "uses 2 of 2"))
	s.scale(5, admitted)
	s.awaitMetric(`sluice_tenant_used{gate="user",limit="jobs",policy="NAME",tenant="NAME"} 2`)
	s.finishJob("second")
	s.await("third", admitted)
}

func TestOpenAndCloseCanBeForOneNamespace(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", "gates: [{name: team, tenantQuota: {limits: {pods: 1}}}]")
	s.queue(testbed.Queue{GPUs: 100, Namespaces: []string{"NAME", "NAME-b"}})
	elsewhere, operator := s.in("NAME-b", "NAME"), s.asOnCall()
	operator.reads("close NAME -n NAME-typo --reason sweep", 1, `there is no namespace "NAME-typo"`)
	operator.reads("close NAME -n NAME --reason sweep", 0, "Close policy NAME to namespace NAME until")
	s.overrideIs("close-", 0, metav1.ConditionTrue, "InForce")
	s.submit("closed", pods(2))
	s.submit("free", elsewhere)
	s.submit("capped", elsewhere, pods(2))
	s.await("closed", anyHeld(s.named("closed to namespace NAME by an operator")))
	s.await("free", admitted)

	operator.reads("open NAME -n NAME --gate team --reason paper", 0, "It passes team, for that namespace's jobs")
	operator.reads("close NAME --end", 1, "one for a namespace with -n")
	operator.reads("close NAME -n NAME --end", 0, "Ended GateOverride close-")
	s.await("closed", admitted)
	s.await("capped", anyHeld("more than the whole limit"))
	s.eventually(func() error {
		series := s.named(`sluice_waited_seconds_total{gate="team",job_namespace="NAME-b",policy="NAME"} `)
		return unless(strings.Contains(s.scrape(metricsURL), series), "there is no %s", series)
	})
}
