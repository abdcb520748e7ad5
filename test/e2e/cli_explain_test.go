package e2e

import (
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

// A terminalUser runs the command line with someone's rights.
type terminalUser struct {
	*scenario
	kubeconfig string
}

func (s *scenario) asAdministrator() terminalUser { return terminalUser{s, bed.Kubeconfig} }

// asTenant may read the given resources in the scenario's namespace, and nothing else.
func (s *scenario) asTenant(name, resources string) terminalUser {
	s.Helper()
	s.apply(strings.NewReplacer("WHO", name, "WHAT", resources).Replace(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: WHO, namespace: NAME}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: WHO, namespace: NAME},
 rules: [{apiGroups: ["", batch, kueue.x-k8s.io], resources: [WHAT], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: WHO, namespace: NAME},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: WHO}, subjects: [{kind: ServiceAccount, name: WHO, namespace: NAME}]}`))
	kubeconfig, err := bed.KubeconfigFor(s.Context(), s.name, name)
	s.must(err)
	return terminalUser{s, kubeconfig}
}

func (s *scenario) asOwner() terminalUser {
	return s.asTenant("owner", "jobs, workloads, localqueues, events")
}

// enter runs a command line, and returns all that it printed and its exit status.
func (u terminalUser) enter(line string) (string, int) {
	u.Helper()
	cmd := exec.CommandContext(u.Context(), bed.SluiceBinary(), strings.Fields(u.named(line))...)
	cmd.Env = []string{"KUBECONFIG=" + u.kubeconfig}
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		u.must(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

// reads waits until a command ends with a status and prints all the words. Runs of spaces count as one.
func (u terminalUser) reads(line string, status int, words ...string) (output string) {
	u.Helper()
	for i := range words {
		words[i] = u.named(words[i])
	}
	u.eventually(func() error {
		var have int
		output, have = u.enter(line)
		return unless(have == status && containsAll(strings.Join(strings.Fields(output), " "), words...) && !strings.Contains(output, "\x1b"),
			"%s should exit %d with %q and no colour, and exits %d with\n%s", line, status, words, have, output)
	})
	u.Logf("$ sluice %s\n%s", line, output)
	return output
}

func (u terminalUser) isTold(job string, words ...string) {
	u.Helper()
	u.reads("explain "+job+" -n NAME", 0, words...)
}

func (u terminalUser) decodes(line string, into any) {
	u.Helper()
	output, status := u.enter(line + " -o json")
	if err := json.Unmarshal([]byte(output), into); err != nil || status != 0 {
		u.Fatalf("%s exits %d, %v:\n%s", line, status, err, output)
	}
}

func TestExplainFollowsAJobFromHeldToFinished(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: Forever}")
	s.otherCheck()
	s.queue(testbed.Queue{GPUs: 1, Checks: []string{"NAME", "NAME-other"}})
	admin, owner, viewer := s.asAdministrator(), s.asOwner(), s.asTenant("viewer", "jobs, events")
	s.submit("train")
	wl := s.await("train", s.held("temperature: 91"))
	s.submit("next")

	held := []string{"Job NAME/train: Held", "(Sluice)", "Check NAME: temperature: 91", "needs below 85", "Check NAME-other has not answered yet", "Next: It starts when this clears."}
	admin.isTold("train", append(held, "temperature Closed 91 below 85")...)
	owner.isTold("train", append(held, "may not read: AdmissionChecks")...)
	admin.isTold("job.batch/train --as system:serviceaccount:NAME:owner", append(held, "may not read")...)
	s.asTenant("auditor", "workloads").isTold("train", append(held, "may not read: Jobs")...)
	owner.isTold(wl.Name, held...)
	viewer.isTold("train", "train: Unknown", "which you may not read", "temperature: 91")
	owner.isTold("next", "Job NAME/next: Queued", "(Sluice)", "no quota yet", "insufficient unused quota", "A job that Sluice holds has reserved")
	owner.reads("explain trian -n NAME", 1, `no job or Workload "trian" in namespace "NAME"`)
	owner.reads("explain train -n default", 1, "forbidden")
	owner.reads("__complete explain -n NAME t", 0, "next train")

	var answer struct {
		Kind, Name, Workload, State, HeldBy string
		Checks                              []struct{ Name, Controller string }
	}
	owner.decodes("explain train -n NAME", &answer)
	if answer.Kind != "Job" || answer.Workload != wl.Name || answer.State != "Held" || answer.HeldBy != "Sluice" || len(answer.Checks) != 2 ||
		answer.Checks[0].Controller != v1alpha1.ControllerName || answer.Checks[1].Controller != "" {
		t.Errorf("the JSON has %+v", answer)
	}

	s.heat(60)
	s.await("train", s.says("NAME", kueue.CheckStateReady))
	s.answer("train", kueue.CheckStatePending, nil)
	owner.isTold("train", "train: Held", "(an admission check)", "Check NAME-other is Pending: said by another")
	s.answer("train", kueue.CheckStateReady, nil)
	owner.isTold("train", "train: Running", "Kueue has admitted it")
	viewer.isTold("train", "train: Running")
	s.finishJob("train")
	owner.isTold("train", "train: Finished")

	s.await("next", s.says("NAME", kueue.CheckStateReady))
	s.answer("next", kueue.CheckStateRetry, new(int32(600)))
	owner.isTold("next", "next: BackingOff", "(an admission check)", "NAME-other is Retry", "It keeps its quota")
}

func TestExplainGivesTheReasonForABackoffAndItsEnd(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 10m}")
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", backingOff)
	s.asOwner().isTold("train", "train: BackingOff", "(Sluice)", "Why: Check NAME: temperature: 91", "has given its quota back", "as soon as the gates would allow it", "Backoffs: 1")
	s.asAdministrator().reads("status NAME", 0, "NAME job/train BackingOff")
}

func TestExplainTracesAnInactiveQueueToItsCause(t *testing.T) {
	s := parallel(t)
	s.apply(testbed.CheckManifest("NAME"))
	s.inactiveQueue(testbed.Queue{GPUs: 1})
	admin, owner := s.asAdministrator(), s.asOwner()
	s.submit("train")
	s.submit("lost", s.in("NAME", "nowhere"))
	s.submit("unlabelled", func(job *batchv1.Job) { job.Labels = nil })
	admin.isTold("train", "train: QueueInactive", "ClusterQueue NAME is inactive", "Check NAME is inactive", "no GatePolicy of that name exists")
	owner.isTold("train", "train: QueueInactive", "LocalQueue NAME is inactive", "may not read")
	s.asTenant("auditor", "workloads").isTold("train", "train: QueueInactive", "ClusterQueue NAME is inactive")
	owner.isTold("lost", "lost: QueueInactive", "LocalQueue nowhere does not exist")
	owner.isTold("unlabelled", "unlabelled: NoWorkload", "no label kueue.x-k8s.io/queue-name")
	admin.reads("status -n NAME", 0, "Check NAME is inactive", "Sluice holds no job in namespace NAME")
}

func TestExplainSaysWhatShadowWouldHaveDone(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"mode: Shadow")
	s.gateIs(v1alpha1.GateClosed)
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.asOwner().isTold("train", "train: Running", "Check NAME: Admitted in Shadow mode; Enforce would have held it for temperature: 91")
}

func TestTheCommandsThatExplainGivesBringARejectedJobBack(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", thermostat("")+"backoff: {hold: 0s, initial: 1s}\ndeadline: {after: 3s, then: Reject}")
	s.queue(testbed.Queue{GPUs: 1})
	s.submit("train")
	s.await("train", func(wl testbed.Version) error {
		return unless(!*wl.Spec.Active && !wl.Is(kueue.WorkloadQuotaReserved), "is not deactivated")
	})
	owner := s.asOwner()
	owner.isTold("train", "train: Rejected", "(Sluice)", "Why: Check NAME: temperature: 91", "past the deadline of 3s", "kubectl patch")
	s.heat(60)
	s.gateIs(v1alpha1.GateOpen)
	var answer struct{ Commands []string }
	owner.decodes("explain train -n NAME", &answer)
	for _, command := range answer.Commands {
		owner.isTold("train", "train: Rejected")
		shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", command)
		shell.Env = []string{"PATH=" + filepath.Join(bed.Root, ".cache", "bin"), "KUBECONFIG=" + bed.Kubeconfig, "KUBECACHEDIR=" + filepath.Join(bed.Dir, "kubectl")}
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	s.await("train", admitted)
}

func TestExplainBlamesNoGateForAMissingQueueOrAJobThatCannotBeScheduled(t *testing.T) {
	s := parallel(t)
	s.heat(91)
	s.policy("NAME", "backoff: {hold: 0s, initial: 1h}\n"+thermostat(""))
	s.queue(testbed.Queue{GPUs: 4})
	s.submit("moved")
	s.await("moved", backingOff)
	s.must(bed.Client.Patch(t.Context(), s.newJob("moved"), merge(`{"metadata": {"labels": {"`+testbed.QueueLabel+`": "nope"}}}`)))
	s.asOwner().isTold("moved", "QueueInactive", "LocalQueue nope does not exist")

	s.policy("NAME", "backoff: {hold: Forever}\n"+thermostat(""))
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue))
	s.submit("held")
	s.await("held", s.held())
	s.submit("uncovered", withCPU)
	if said := s.asOwner().reads("explain uncovered -n NAME", 0, "Queued", "cpu"); strings.Contains(said, "Sluice holds") {
		t.Error("it blames the held job")
	}
}
