package chart

import (
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
)

func renderedJob(t *testing.T, values string) batchv1.Job {
	t.Helper()
	for name, object := range render(t, values) {
		if strings.HasPrefix(name, "Job/") {
			return as[batchv1.Job](t, object)
		}
	}
	t.Fatal("no Job was rendered")
	return batchv1.Job{}
}

func TestTheCRDJobNeedsNoSecretAndIsRenamedWhenItsPodChanges(t *testing.T) {
	t.Parallel()
	job := renderedJob(t, `
secrets: {proxy: {url: x}}
env: [{name: PLAIN, value: a}, {name: HTTPS_PROXY, valueFrom: {secretKeyRef: {name: proxy, key: url}}}]
volumes: [{name: proxy, secret: {secretName: proxy}}]
volumeMounts: [{name: proxy, mountPath: /proxy}]`)
	pod := job.Spec.Template.Spec
	if env := pod.Containers[0].Env; len(env) != 1 || env[0].Name != "PLAIN" || pod.Volumes != nil || pod.Containers[0].VolumeMounts != nil {
		t.Errorf("the pod is %v", pod)
	}
	if job.Spec.ActiveDeadlineSeconds == nil || job.Annotations["argocd.argoproj.io/hook"] != "Skip" {
		t.Errorf("the Job has no deadline, or runs under Argo CD: %v", job)
	}
	if plain := renderedJob(t, "").Name; plain == renderedJob(t, "image: {tag: next}").Name || plain != renderedJob(t, tenantValues).Name {
		t.Error("the name must follow the image, and not the policies")
	}
}

func TestArgoCDIsToldNotToPruneWhatAQueueMayNeed(t *testing.T) {
	t.Parallel()
	objects := render(t, tenantValues+"providers: {p: {prometheus: {url: 'http://p.example'}}}")
	for _, name := range []string{"GatePolicy/tenants", "AdmissionCheck/tenants", "GateProvider/p"} {
		if objects[name].GetAnnotations()["argocd.argoproj.io/sync-options"] != "Prune=false" {
			t.Error(name, "may be pruned")
		}
	}
}

func TestHelmWarnsOfAProviderThatIsNotInTheValues(t *testing.T) {
	notes := install(t, bed.Chart(), `
providers: {here: {prometheus: {url: "http://p.example"}}}
policies:
  p:
    gates:
    - {name: a, provider: here, promql: {query: up, threshold: {below: 1}}}
    - {name: b, provider: elsewhere, promql: {query: up, threshold: {below: 1}}}`)
	if strings.Count(notes, "WARNING") != 1 || !strings.Contains(notes, `gate b of policy p names the provider "elsewhere"`) {
		t.Error(notes)
	}
}
