package chart

import (
	"context"
	"strings"
	"testing"
)

const guardedValues = `
providers:
  idle: {http: {url: "http://127.0.0.1:1"}}
  calendar: {http: {url: "http://127.0.0.1:1"}}
policies:
  guarded:
    gates: [{name: freeze, provider: calendar, http: {open: "true"}}]
`

// awaitGuard waits until the API server enforces the guard, or no longer does.
func awaitGuard(t *testing.T, object string, refuses bool) {
	t.Helper()
	eventually(t, func(ctx context.Context) error {
		said, err := bed.Kubectl(ctx, "", "delete", object, "--dry-run=server")
		refused := err != nil && strings.Contains(said, "and would halt")
		return unless(refused == refuses && (refused || err == nil), "deleting %s gives %s %v", object, said, err)
	})
}

func TestNothingThatAQueueNeedsCanBeDeleted(t *testing.T) {
	install(t, bed.Chart(), "")
	startReplica(t)
	_, err := helm(t.Context(), "upgrade", bed.Chart(), guardedValues)
	must(t, err)
	createQueue(t, "guarded", "guarded")
	needed := []string{"admissioncheck/guarded", "gatepolicy/guarded", "gateprovider/calendar"}
	for _, object := range needed {
		awaitGuard(t, object, true)
	}
	awaitGuard(t, "gateprovider/idle", false)

	_, err = helm(t.Context(), "upgrade", bed.Chart(), guardedValues, "--set=providers.calendar=null")
	wantRefusal(t, err, "ClusterQueue guarded lists the check guarded")
	_, err = bed.Helm(t.Context(), "", "rollback", "sluice", "1", "--namespace", namespace)
	wantRefusal(t, err, "ClusterQueue guarded lists the check guarded")
	if ending := kubectl(t, append([]string{"get", "-o=jsonpath={.items[*].metadata.deletionTimestamp}"}, needed...)...); ending != "" {
		t.Error("one is being deleted since", ending)
	}
	_, err = helm(t.Context(), "upgrade", bed.Chart(), guardedValues)
	must(t, err)
	kubectl(t, "wait", "clusterqueue/guarded", "--for=condition=Active", "--timeout=90s")

	kubectl(t, withoutChecks("guarded")...)
	for _, object := range needed {
		awaitGuard(t, object, false)
	}
	_, err = bed.Helm(t.Context(), "", "rollback", "sluice", "1", "--namespace", namespace)
	must(t, err)
}

func TestTheManualRemovesWhatHelmTemplateInstalled(t *testing.T) {
	must(t, bed.RemoveSluice(t.Context()))
	folder := t.TempDir()
	runIn(t, folder, "ln -s "+bed.Root+"/charts charts; cat >values.yaml <<END\nimage: {repository: sluice}"+guardedValues+"END")
	follow := func(step string) { runIn(t, folder, strings.ReplaceAll(step, "sluice-system", namespace)) }
	follow(shellSteps(t, "With Argo CD or `helm template`")[0])
	replica := startReplica(t)
	createQueue(t, "rendered", "guarded")
	submit(t, "rendered", "train")
	awaitHold(t, "rendered", "freeze: ")
	awaitGuard(t, "gateprovider/calendar", true)
	replica.Stop()

	for _, step := range shellSteps(t, "Removal") {
		if !strings.Contains(step, "helm uninstall") {
			follow(step)
		}
	}
	awaitStart(t, "rendered", "train")
	const kinds = "admissionchecks,deployments,clusterroles,validatingadmissionpolicies"
	if left := kubectl(t, "get", kinds, "-n", namespace, "-l", "app.kubernetes.io/name=sluice", "-o", "name"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
}
