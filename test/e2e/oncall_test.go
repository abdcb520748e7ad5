package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

const onCallName = "system:serviceaccount:NAME:on-call"

// asOnCall has the chart's role, and no other.
func (s *scenario) asOnCall() terminalUser {
	s.Helper()
	s.apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: on-call, namespace: NAME}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NAME-on-call},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice-on-call}, subjects: [{kind: ServiceAccount, name: on-call, namespace: NAME}]}`)
	kubeconfig, err := bed.KubeconfigFor(s.Context(), s.name, "on-call")
	s.must(err)
	return terminalUser{s, kubeconfig}
}

func (s *scenario) overrides() []v1alpha1.GateOverride {
	s.Helper()
	var list v1alpha1.GateOverrideList
	s.must(bed.Client.List(s.Context(), &list))
	return slices.DeleteFunc(list.Items, func(o v1alpha1.GateOverride) bool { return !strings.Contains(o.Spec.By, ":"+s.name+":") })
}

// overrideIs waits until the scenario has an override whose name has the prefix, with such a status.
func (s *scenario) overrideIs(prefix string, passed int32, status metav1.ConditionStatus, words ...string) (found v1alpha1.GateOverride) {
	s.Helper()
	s.eventually(func() error {
		err := fmt.Errorf("there is no override %s", prefix)
		for _, found = range s.overrides() {
			if strings.HasPrefix(found.Name, prefix) {
				if err = conditionIs(found.Status.Conditions, v1alpha1.ConditionReady, status, words...); err == nil {
					return unless(found.Status.PassedTotal == passed && len(found.Status.Passed) == int(passed), "its status is %+v", found.Status)
				}
			}
		}
		return err
	})
	return found
}

func TestAPassLetsOneJobThroughHeldOrParkedAndNoLaterOneOfItsName(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", `gates: [{name: temperature, provider: NAME, ttl: 1s, promql: {query: 'max(temp{test="NAME"})', threshold: {below: 85}}},
  {name: team, when: workload.pods > 1, tenantQuota: {limits: {pods: 1}}}]
rampUp: {workloads: 1, per: 1h}
backoff: {hold: 1h, initial: 1h}`)
	s.queue(testbed.Queue{GPUs: 4})
	for _, job := range []string{"held", "bystander", "other"} {
		s.submit(job)
		s.await(job, s.held("temperature: 91"))
	}
	s.submit("large", pods(2))
	s.await("large", parked)
	operator := s.asOnCall()

	operator.reads("pass held -n NAME --reason deadline --dry-run", 0, "Let Job NAME/held through every gate", "It passes temperature: 91", "nothing was changed")
	operator.reads("pass held -n NAME --reason deadline --gate temperature", 0, "Made GateOverride pass-held-", "as "+onCallName)
	wl := s.await("held", admitted)
	record := s.overrideIs("pass-held-", 1, metav1.ConditionTrue, "InForce")
	if passed := decisionOn(wl).Grant.Passed[0]; len(s.overrides()) != 1 || passed.Override != record.Name || passed.By != s.named(onCallName) ||
		record.Status.Passed[0].Name != wl.Name || record.Status.Passed[0].Gates[0] != s.name+"/temperature" {
		t.Errorf("the grant has %+v, and the overrides are %+v", passed, s.overrides())
	}

	operator.reads("close NAME --reason repair", 0, "Close policy NAME until")
	s.await("bystander", s.held("closed by an operator", "repair"))
	s.finishJob("held")
	operator.reads("pass large -n NAME --reason deadline", 0, "It then needs quota")
	s.await("large", admitted)
	s.awaitMetric(`sluice_passed_by_hand_total{policy="NAME"} 2`)
	operator.reads("pass large -n NAME --reason again", 1, "Job NAME/large is Running")

	first := s.workload("large")
	s.finishJob("large")
	s.await("large", func(wl testbed.Version) error { return unless(wl.Is(kueue.WorkloadFinished), "has not finished") })
	s.must(bed.Client.Delete(t.Context(), s.newJob("large"), client.PropagationPolicy(metav1.DeletePropagationBackground)))
	s.must(client.IgnoreNotFound(bed.Client.Delete(t.Context(), first.DeepCopy())))
	s.submit("large")
	s.await("large", func(wl testbed.Version) error { return unless(wl.UID != first.UID, "has no new Workload") })
	s.await("large", s.held("closed by an operator"))
	operator.reads("pass large -n NAME --end", 0, "Ended GateOverride pass-large-")
	s.overrideIs("pass-large-", 1, metav1.ConditionFalse, "Ended")
}

func TestAJobThatOutgrowsItsPassIsJudgedByTheGates(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: Forever}")
	s.queue(testbed.Queue{GPUs: 4})
	// The pass is made while the job cannot have quota, which gives its owner the time to edit it.
	s.submit("blocker", pods(4))
	s.await("blocker", s.held("temperature: 91"))
	s.submit("train", pods(2))
	s.workload("train")
	operator := s.asOnCall()
	operator.reads("pass train -n NAME --reason deadline", 0, "It is for 2 pods, 2 nvidia.com/gpu")

	s.must(bed.Client.Patch(t.Context(), s.newJob("train"), merge(`{"spec": {"parallelism": 4}}`)))
	s.await("train", func(wl testbed.Version) error { return unless(wl.Spec.PodSets[0].Count == 4, "has not grown") })
	operator.reads("pass blocker -n NAME --reason room", 0)
	s.await("blocker", admitted)
	s.finishJob("blocker")
	s.await("train", s.held("temperature: 91", "its pass is for 2 pods, and it now asks for 4 pods"))

	operator.reads("pass train -n NAME --reason agreed", 0, "It is for 4 pods")
	s.await("train", admitted)
}

func TestOpenAndCloseActForAWhileAndSayWhatTheyDoNotPass(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.free(1)
	s.policy("NAME", bothGates)
	s.queue(testbed.Queue{GPUs: 8})
	s.submitInOrder(2)
	s.eventually(s.count(s.held("temperature: 91"), 2))
	operator := s.asOnCall()

	operator.reads("close NAME --for 1h --reason repair", 0, "Made GateOverride close-NAME-")
	operator.reads("status NAME", 0, "Override: Closed until", "(repair), by "+onCallName)
	operator.reads("explain job-000 -n NAME", 0, "closed by an operator", "Starts: Not before")
	operator.reads("open NAME --reason exporter", 0, "It passes temperature", "It does not pass licences", "closed by another override")
	s.overrideIs("open-", 0, metav1.ConditionFalse, "PassesNothing", "Closed override")
	s.must(s.count(admitted, 0)())

	operator.reads("close NAME --end", 0, "Ended GateOverride close-NAME-")
	s.await("job-000", admitted)
	s.await("job-001", s.held("licences: needs 1, 0 free"))
	s.overrideIs("close-", 0, metav1.ConditionFalse, "Ended", s.named(onCallName))
	s.overrideIs("open-", 1, metav1.ConditionTrue, "it passes temperature, but not licences")

	operator.reads("open NAME --end", 0, "Ended GateOverride open-NAME-")
	operator.reads("open NAME --gate * --for 6s --reason rush", 0, "It passes temperature, licences")
	s.await("job-001", admitted)
	s.overrideIs("open-", 1, metav1.ConditionFalse, "It ran out at")
	s.submit("late")
	s.await("late", s.held("temperature: 91"))
}

func TestAnOverrideThatPassesNothingSaysSo(t *testing.T) {
	s := parallel(t)
	s.free(0)
	s.policy("NAME", licences("1", "1h")+"\noverride: {state: Open}")
	s.queue(testbed.Queue{GPUs: 1})
	operator := s.asOnCall()
	operator.reads("status NAME", 0, "Override: Open; it passes no gate. To pass licences")
	operator.reads("open NAME --reason hope", 1, "this would pass no gate", "--gate")
}

func TestBadInputOnCallIsNamedAndChangesNothing(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", s.held())
	operator, owner := s.asOnCall(), s.asTenant("owner", "jobs, workloads")
	operator.reads("pass trian -n NAME --reason x", 1, `no job or Workload "trian"`)
	operator.reads("pass train -n NAME --reason x --gate heat-typo", 1, `no gate "heat-typo"`)
	operator.reads("pass train -n NAME", 3, "--reason")
	operator.reads("open NAME-typo --reason x", 1, `no GatePolicy "NAME-typo"`)
	operator.reads("open --reason x", 3, "one GatePolicy, or --all")
	operator.reads("open NAME --reason x --until 2020-01-01T00:00:00Z", 3, "2020-01-01T00:00:00Z is past")
	operator.reads("close NAME --reason x --for=-1h", 3, `--for: "-1h"`)
	operator.reads("close NAME --end", 1, "no Closed GateOverride")
	owner.reads("pass train -n NAME --reason x", 1, "sluice-on-call")
	owner.reads("bypass --reason x", 1, "you may not patch workloads")
	if made := s.overrides(); len(made) > 0 {
		t.Errorf("these were made: %+v", made)
	}
}

func TestTheRecordOfAnOverrideCannotBeForged(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", thermostat(""))
	s.queue(testbed.Queue{GPUs: 1})
	s.asOnCall()
	kubectl := func(input, want string, args ...string) {
		t.Helper()
		s.eventually(func() error {
			output, err := bed.Kubectl(t.Context(), s.named(input), append(args, "--as", s.named(onCallName))...)
			return unless(strings.Contains(fmt.Sprint(output, err), want), "%v: want %q, have %s %v", args, want, output, err)
		})
	}
	const override = "---\n" + `{apiVersion: sluice.dev/v1alpha1, kind: GateOverride, metadata: {name: NAME}, spec: {state: Closed, policy: NAME, reason: test, by: "%s"}}`
	kubectl(fmt.Sprintf(override, "someone-else"), "spec.by must be your own user name", "create", "--dry-run=server", "-f", "-")
	kubectl(fmt.Sprintf(override, onCallName), "created", "create", "-f", "-")
	kubectl("", "cannot be changed", "patch", "gateoverride", s.name, "--type=merge", "-p", `{"spec": {"by": "someone-else"}}`)
	kubectl("", "must be your own user name", "annotate", "gateoverride", s.name, v1alpha1.EndedByAnnotation+"=someone-else")
	kubectl("", "annotated", "annotate", "gateoverride", s.name, v1alpha1.EndedByAnnotation+"="+s.named(onCallName))
	kubectl("", "the override has ended", "annotate", "gateoverride", s.name, v1alpha1.EndedByAnnotation+"-")
	const owned = `{"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "Namespace", "name": "gone", "uid": "0"}]}}`
	kubectl("", "may not be given an owner", "patch", "gateoverride", s.name, "--type=merge", "-p", owned)
	kubectl("", "forbidden", "delete", "gateoverride", s.name)
}

func TestExplainGivesAJobsPlaceInLineAsFarAsTheAskerMaySee(t *testing.T) {
	s := parallel(t)
	s.free(1)
	s.policy("NAME", strings.Replace(licences("1", "1h"), "name: licences,", "name: licences, message: Ask the help desk for more seats.,", 1))
	s.queue(testbed.Queue{GPUs: 8, Namespaces: []string{"NAME", "NAME-b"}})
	s.submit("runs", s.in("NAME-b", "NAME"))
	s.await("runs", admitted)
	s.submitInOrder(2)
	s.class("NAME", 100)
	s.submit("urgent", s.in("NAME-b", "NAME"), priority(s.name))
	s.eventually(s.count(s.held("licences: Ask the help desk for more seats. (needs 1, 0 free"), 3))
	began := time.Now()
	s.asOnCall().reads("explain job-000 -n NAME", 0, "For licences, it is number 2 of the 3 that wait.", "That room was granted to NAME-b/runs.")
	if output := s.asOwner().reads("explain job-000 -n NAME", 0, "number 1 of the 2 that wait in namespace NAME"); strings.Contains(output, "runs") || len(s.writes(began)) > 0 {
		t.Error("the owner saw another namespace, or there was a write")
	}
}

func TestBypassNeedsNoControllerAndIsUndone(t *testing.T) {
	s := newScenario(t)
	s.otherCheck()
	s.policy("NAME", perNamespace(1))
	s.queue(testbed.Queue{GPUs: 4, OnFlavors: true})
	s.queue(testbed.Queue{Name: "NAME-b", GPUs: 4, Checks: []string{"NAME", "NAME-other"}, Namespaces: []string{"NAME-b"}})
	s.submit("first")
	s.await("first", admitted)
	s.submit("backs-off", pods(2))
	s.await("backs-off", backingOff)
	s.submit("parked", pods(4))
	s.await("parked", parked)
	s.submit("delayed", s.in("NAME-b", "NAME-b"))
	s.await("delayed", s.says("NAME", kueue.CheckStateReady))
	s.answer("delayed", kueue.CheckStateRetry, new(int32(3600)))
	delay := s.await("delayed", func(wl testbed.Version) error { return unless(wl.Status.RequeueState != nil, "has no delay") }).Status.RequeueState
	checksOf := func() (all []*kueue.AdmissionChecksStrategy) {
		for _, name := range []string{"NAME", "NAME-b"} {
			var queue kueue.ClusterQueue
			s.must(s.get(name, &queue))
			all = append(all, queue.Spec.AdmissionChecksStrategy)
		}
		return all
	}
	before, operator := checksOf(), s.asOnCall()

	s.restartSluice(func() {
		sluice.Kill()
		for _, said := range []string{operator.reads("status", 0, "no replica leads"), s.asOwner().reads("explain parked -n NAME", 0, "no replica leads")} {
			if !strings.HasPrefix(said, "Warning: Sluice is not deciding") {
				t.Errorf("it does not say so first:\n%s", said)
			}
		}
		operator.reads("bypass --reason outage", 0, "Take check NAME out of ClusterQueue NAME-b.", "Git", "Woke ")
		s.await("backs-off", admitted)
		s.finishJob("first")
		s.finishJob("backs-off")
		s.await("parked", admitted)
		if left := checksOf(); left[0] != nil || len(left[1].AdmissionChecks) != 1 || !cmp.Equal(delay, s.workload("delayed").Status.RequeueState) {
			t.Errorf("the queues have %v, and the other check's delay is %v", left, s.workload("delayed").Status.RequeueState)
		}
		operator.reads("status NAME", 0, "ClusterQueue NAME was bypassed by "+onCallName)

		// As if it had been cut off, or Git had put one queue's checks back.
		s.queue(testbed.Queue{Name: "NAME-b", GPUs: 4, Checks: []string{"NAME", "NAME-other"}, Namespaces: []string{"NAME-b"}})
		operator.reads("bypass --reason again", 0, "Took the checks out of ClusterQueue NAME-b.")
		operator.reads("bypass --undo", 0, "Put the checks back in ClusterQueue NAME.", "no job in these queues will start")
		if diff := cmp.Diff(before, checksOf()); diff != "" {
			t.Error(diff)
		}
		operator.reads("bypass --undo", 0, "nothing to do")
	})
	s.eventually(func() error {
		said, _ := operator.enter("status NAME")
		return unless(!strings.Contains(said, "Warning"), "it still warns:\n%s", said)
	})
}

func TestStatusTellsALeaderThatMakesNoPassesFromNone(t *testing.T) {
	s := newScenario(t)
	sluice.Signal(syscall.SIGSTOP)
	defer sluice.Signal(syscall.SIGCONT)
	const lease = `{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: sluice, namespace: %s}, spec: {holderIdentity: "%s", renewTime: %q}}`
	defer func() {
		s.apply(fmt.Sprintf(lease, testbed.Namespace, "", time.Now().UTC().Format(metav1.RFC3339Micro)))
	}()
	s.eventually(func() error {
		s.apply(fmt.Sprintf(lease, testbed.Namespace, "stuck", time.Now().UTC().Format(metav1.RFC3339Micro)))
		said, _ := s.asAdministrator().enter("status --limit 1")
		return unless(strings.HasPrefix(said, "Warning: Sluice is not deciding: its leader makes no rounds"), "it says %.200s", said)
	})
}

func TestBypassAndItsUndoDoWhatTheyCanAndNameTheRest(t *testing.T) {
	s := newScenario(t)
	s.policy("NAME", perNamespace(1))
	s.policy("NAME-gone", perNamespace(1))
	s.queue(testbed.Queue{GPUs: 4, Checks: []string{"NAME", "NAME-gone"}})
	s.queue(testbed.Queue{Name: "NAME-locked", GPUs: 4, Checks: []string{"NAME"}, Namespaces: []string{"NAME-locked"}})
	s.submit("large", pods(2))
	s.await("large", backingOff)
	lock := s.named(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: NAME}, spec: {
 matchConstraints: {resourceRules: [{apiGroups: [kueue.x-k8s.io], apiVersions: ["*"], resources: [clusterqueues], resourceNames: [NAME-locked], operations: [UPDATE]}]},
 validations: [{expression: "false", message: this queue is locked}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: NAME}, spec: {policyName: NAME, validationActions: [Deny]}}`)
	s.apply(lock)
	s.eventually(func() error {
		_, err := bed.Kubectl(s.Context(), "", "label", "clusterqueue", s.named("NAME-locked"), "a=b", "--dry-run=server")
		return unless(err != nil, "the queue is not locked yet")
	})
	operator := s.asOnCall()

	s.restartSluice(func() {
		sluice.Kill()
		operator.reads("bypass --reason outage", 1, "Took the checks out of ClusterQueue NAME.", "ClusterQueue NAME-locked: ", "this queue is locked")
		s.await("large", admitted)
		_, err := bed.Kubectl(s.Context(), "", "delete", "validatingadmissionpolicy/"+s.name, "validatingadmissionpolicybinding/"+s.name, s.named("admissioncheck/NAME-gone"))
		s.must(err)
		operator.reads("bypass --undo", 1, "Put check NAME back in ClusterQueue NAME.", "ClusterQueue NAME stays without check NAME-gone")
		s.apply(testbed.CheckManifest(s.named("NAME-gone")))
		operator.reads("bypass --undo", 0, "Put check NAME-gone back in ClusterQueue NAME.")
	})
}
