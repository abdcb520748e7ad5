package chart

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/preemptiongate"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/test/internal/testbed"
)

const (
	withGate = tenantValues + testbed.PreemptionGateValues

	preemptionObjects = "---\n" + testbed.UrgentClass + `
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: dispatch}, spec: {controllerName: kueue.x-k8s.io/multikueue,
 parameters: {apiGroup: kueue.x-k8s.io, kind: MultiKueueConfig, name: workers}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: on-call, namespace: ` + namespace + `}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: on-call},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluice-on-call},
 subjects: [{kind: ServiceAccount, name: on-call, namespace: ` + namespace + `}]}`
)

// The queues checked and strict both preempt, and are full. Each has a namespace of its name.
func TestThePreemptionGateFromInstallToRemoval(t *testing.T) {
	install(t, bed.Chart(), tenantValues)
	replica := startReplica(t, "--leader-elect=false")
	must(t, bed.Apply(t.Context(), preemptionObjects))
	for _, queue := range []testbed.Queue{
		{Name: "checked", Namespaces: []string{"checked"}, GPUs: 1, Checks: []string{"tenants"}, Spec: testbed.Preempts},
		{Name: "strict", Namespaces: []string{"strict"}, GPUs: 2, Spec: testbed.Preempts + "\nqueueingStrategy: StrictFIFO"},
		{Name: "manager", Namespaces: []string{"checked"}, GPUs: 1, Checks: []string{"dispatch"}},
	} {
		must(t, bed.CreateQueue(t.Context(), queue))
	}
	upgrade := func(t *testing.T, values string) {
		_, err := helm(t.Context(), "upgrade", bed.Chart(), values)
		must(t, err)
	}

	t.Run("status names the queue until the value is set", func(t *testing.T) {
		onCall(t, "status", "In ClusterQueue checked, a job that Sluice would hold can preempt", "preemptionGate.enabled is off")
		upgrade(t, withGate)
		must(t, errors.Join(bed.GatePreemption(t.Context(), "checked"), bed.GatePreemption(t.Context(), "strict")))
		for _, job := range [][2]string{{"checked", "modest"}, {"strict", "modest-1"}, {"strict", "modest-2"}} {
			submit(t, job[0], job[1])
			awaitStart(t, job[0], job[1])
		}
		if said := onCall(t, "status"); strings.Contains(said, "preempt") {
			t.Error(said)
		}
	})

	t.Run("other namespaces, MultiKueue's Workloads and those with no room get no gate", func(t *testing.T) {
		copied := testbed.NewWorkload("checked", "checked")
		full, second := copied.DeepCopy(), copied.DeepCopy()
		copied.Labels = map[string]string{kueue.MultiKueueOriginLabel: "manager"}
		for _, name := range strings.Fields("a b c d e f g h") {
			full.Spec.PreemptionGates = append(full.Spec.PreemptionGates, kueue.PreemptionGate{Name: name})
		}
		elsewhere, managers := testbed.NewWorkload("default", "checked"), testbed.NewWorkload("checked", "manager")
		for _, wl := range []*kueue.Workload{elsewhere, managers, copied, full} {
			must(t, wouldBeGated(t.Context(), wl, false))
		}
		second.Spec.PreemptionGates = full.Spec.PreemptionGates[:1]
		must(t, wouldBeGated(t.Context(), second, true))
	})

	t.Run("a changed job keeps the gate, until it moves to MultiKueue", func(t *testing.T) {
		patch := func(body string) {
			output, err := bed.Kubectl(t.Context(), "", "patch", "job", "edited", "-n", "checked", "--type=merge", "--patch", body)
			must(t, unless(err == nil, "%v: %s", err, output))
		}
		// Left out, its parallelism would bring a completion count of 1, which caps its pods.
		edited := testbed.NewJob("checked", "edited", "checked", 1)
		edited.Spec.Parallelism = new(int32(1))
		must(t, bed.Client.Create(t.Context(), edited))
		awaitWorkload(t, "checked", "edited", workload.HasPreemptionGate)
		patch(`{"spec": {"parallelism": 2}}`)
		remade := awaitWorkload(t, "checked", "edited", func(wl *kueue.Workload) bool { return wl.Spec.PodSets[0].Count == 2 })
		must(t, unless(remade.Generation > 1 && workload.HasPreemptionGate(remade), "generation %d has %v", remade.Generation, remade.Spec))
		patch(`{"metadata": {"labels": {"kueue.x-k8s.io/queue-name": "manager"}}}`)
		awaitWorkload(t, "checked", "edited", func(wl *kueue.Workload) bool { return !workload.HasPreemptionGate(wl) })
	})

	t.Run("with Sluice stopped, a bypass lets the preemptors go and outlasts an upgrade", func(t *testing.T) {
		replica.Stop()
		submitBlocked(t, "checked", "urgent")
		submitBlocked(t, "strict", "urgent-1")
		onCall(t, "explain urgent -n checked", "PreemptionGated", "(Sluice)", "waits at Sluice's preemption gate")
		onCall(t, "bypass --reason outage", "out of 5 Workloads, of which 2 wait at it", "Switched the preemption gate off")
		awaitStart(t, "checked", "urgent")
		awaitStart(t, "strict", "urgent-1")
		must(t, noneIsGated(t.Context()))
		upgrade(t, withGate+"\nverbose: true")
		time.Sleep(preemptiongate.Lag)
		must(t, wouldBeGated(t.Context(), testbed.NewWorkload("strict", "strict"), false))
		for _, question := range []string{"patch mutatingadmissionpolicybindings", "patch configmaps/other -n " + namespace} {
			must(t, unless(mayDo(t, "on-call", question, "no"), "on-call may %s", question))
		}
		onCall(t, "bypass --undo", "Switched the preemption gate on")
		must(t, bed.GatePreemption(t.Context(), "strict"))
	})

	t.Run("and so does uninstalling", func(t *testing.T) {
		submitBlocked(t, "strict", "urgent-2")
		kubectl(t, withoutChecks("checked")...)
		duringHook(t, "preemption-gate-removal", func() error {
			_, err := bed.Helm(t.Context(), "", "uninstall", "sluice", "--namespace", namespace, "--wait", "--timeout=90s")
			return err
		})
		awaitStart(t, "strict", "urgent-2")
		must(t, noneIsGated(t.Context()))
		must(t, wouldBeGated(t.Context(), testbed.NewWorkload("strict", "strict"), false))
	})

	t.Run("it works after a second install, and goes with its value", func(t *testing.T) {
		_, err := helm(t.Context(), "install", bed.Chart(), withGate)
		must(t, err)
		startReplica(t, "--leader-elect=false")
		must(t, bed.GatePreemption(t.Context(), "strict"))
		submit(t, "strict", "last")
		awaitWorkload(t, "strict", "last", workload.HasPreemptionGate)
		upgrade(t, tenantValues)
		eventually(t, noneIsGated)
	})
}

// onCall runs a command line with the chart's role, which must print all the words.
func onCall(t *testing.T, line string, words ...string) (said string) {
	t.Helper()
	kubeconfig, err := bed.KubeconfigFor(t.Context(), namespace, "on-call")
	must(t, err)
	args := append(strings.Fields(line), "--kubeconfig="+kubeconfig)
	eventually(t, func(ctx context.Context) error {
		output, err := exec.CommandContext(ctx, bed.SluiceBinary(), args...).CombinedOutput()
		said = strings.Join(strings.Fields(string(output)), " ")
		lacking := slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(said, word) })
		t.Logf("$ sluice %s\n%s", line, output)
		return errors.Join(err, unless(!lacking, "%s should say %q", line, words))
	})
	return said
}

func submitBlocked(t *testing.T, queue, name string) {
	t.Helper()
	job := testbed.NewJob(queue, name, queue, 1)
	job.Labels["kueue.x-k8s.io/priority-class"] = "urgent"
	must(t, bed.Client.Create(t.Context(), job))
	awaitWorkload(t, queue, name, func(wl *kueue.Workload) bool { return testbed.Is(wl, kueue.WorkloadBlockedOnPreemptionGates) })
}

func awaitWorkload(t *testing.T, queue, job string, wanted func(*kueue.Workload) bool) (found *kueue.Workload) {
	t.Helper()
	eventually(t, func(ctx context.Context) error {
		var all kueue.WorkloadList
		err := bed.Client.List(ctx, &all, client.InNamespace(queue))
		for _, wl := range all.Items {
			if testbed.JobOf(&wl) == job && wanted(&wl) {
				found = &wl
			}
		}
		return errors.Join(err, unless(found != nil, "the Workload of %s/%s is not as wanted", queue, job))
	})
	return found
}

func wouldBeGated(ctx context.Context, wl *kueue.Workload, want bool) error {
	err := bed.Client.Create(ctx, wl, client.DryRunAll)
	return errors.Join(err, unless(workload.HasPreemptionGate(wl) == want,
		"in %s/%s, with the labels %v, the gates are %v", wl.Namespace, wl.Spec.QueueName, wl.Labels, wl.Spec.PreemptionGates))
}

func noneIsGated(ctx context.Context) error {
	var all kueue.WorkloadList
	err := bed.Client.List(ctx, &all)
	for _, wl := range all.Items {
		err = errors.Join(err, unless(!workload.HasPreemptionGate(&wl), "%s/%s has the gate", wl.Namespace, wl.Name))
	}
	return err
}
