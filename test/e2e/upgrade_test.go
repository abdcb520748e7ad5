package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/test/internal/testbed"
)

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// stored reads a fixture as if its first time were now.
func (s *scenario) stored(path string, into any) {
	s.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", path))
	s.must(err)
	first, err := time.Parse(time.RFC3339, slices.Min(timestamp.FindAllString(string(content), -1)))
	s.must(err)
	shift := time.Since(first).Truncate(time.Second)
	shifted := timestamp.ReplaceAllStringFunc(string(content), func(stamp string) string {
		at, _ := time.Parse(time.RFC3339, stamp)
		return at.Add(shift).Format(time.RFC3339)
	})
	s.must(yaml.Unmarshal([]byte(strings.ReplaceAll(shifted, "http://prometheus.monitoring:9090", s.backend.URL)), into))
}

// restore makes a stored Workload and its Job, while Kueue is frozen.
func (s *scenario) restore(stored kueue.Workload) {
	s.Helper()
	job := s.newJob(testbed.JobOf(&stored), pods(stored.Spec.PodSets[0].Count), s.in("NAME", string(stored.Spec.QueueName)))
	job.Spec.Suspend, job.Spec.Template.Annotations = new(!testbed.Is(&stored, kueue.WorkloadAdmitted)), stored.Spec.PodSets[0].Template.Annotations
	// Kueue may see the Job before its Workload, and must not make another.
	job.Labels["kueue.x-k8s.io/prebuilt-workload-name"] = stored.Name
	s.must(bed.Client.Create(s.Context(), job))
	wl := stored.DeepCopy()
	wl.ResourceVersion, wl.OwnerReferences[0].UID, wl.Labels["kueue.x-k8s.io/job-uid"] = "", job.UID, string(job.UID)
	// Kueue would queue it on seeing the first version, which has no status.
	wl.Spec.Active = new(false)
	s.must(bed.Client.Create(s.Context(), wl))
	wl.Status = stored.Status
	s.must(bed.Client.Status().Update(s.Context(), wl))
	s.must(bed.Client.Patch(s.Context(), wl, merge(`{"spec": {"active": true}}`)))
}

func decisionOn(wl testbed.Version) workload.Decision {
	if meta.FindStatusCondition(wl.Status.Conditions, v1alpha1.DecisionCondition) == nil {
		return workload.Decision{}
	}
	return *workload.FactsOf(wl.Workload).Decision
}

func decided(reason workload.Reason) func(testbed.Version) error {
	return func(wl testbed.Version) error { return unless(decisionOn(wl).Reason == reason, "is not %s", reason) }
}

func TestAnUpgradeFromTheFirstStoredFormatLosesNothing(t *testing.T) {
	s := newScenario(t)
	s.needsNoConversion()
	s.name, s.checks = "upgraded", []string{"upgraded"}
	s.free(6)
	s.heat(91)
	s.otherCheck()
	var gates struct{ Items []unstructured.Unstructured }
	s.stored("9ec5c82/gates.yaml", &gates)
	for _, stored := range gates.Items {
		object := stored.DeepCopy()
		object.SetResourceVersion("")
		s.must(bed.Client.Create(t.Context(), object))
		if diff := cmp.Diff(stored.Object["spec"], object.Object["spec"]); diff != "" {
			t.Error(diff)
		}
	}
	s.apply(testbed.CheckManifest("NAME"))
	s.queue(testbed.Queue{GPUs: 100})
	s.queue(testbed.Queue{Name: "NAME-b", GPUs: 100, Checks: []string{"NAME", "NAME-other"}})
	var workloads kueue.WorkloadList
	before := map[string]workload.Facts{}
	s.restartSluice(func() {
		sluice.Stop()
		thaw, err := bed.FreezeKueue(t.Context(), s.name)
		s.must(err)
		defer thaw()
		s.stored("9ec5c82/workloads.yaml", &workloads)
		for _, stored := range workloads.Items {
			s.restore(stored)
			before[testbed.JobOf(&stored)] = workload.FactsOf(&stored)
		}
		s.asOwner().isTold("backing-off", "backing-off: BackingOff", "(Sluice)", "temperature: 91", "Backoffs: 1")
	})

	if grant := decisionOn(s.await("granted", decided(workload.Granted))).Grant; len(grant.Claims) != 1 || grant.Claims[0].Amount != 2 {
		t.Errorf("the Ready is recorded as %+v", grant)
	}
	if d := decisionOn(s.await("held", decided(workload.Held))); d.HeldSince.Sub(before["held"].ReservedAt) > time.Second {
		t.Errorf("it was reserved at %s, and is held since %s", before["held"].ReservedAt, d.HeldSince)
	}
	s.await("held", s.held("6 measured, less 6 just granted"))
	wl := s.await("backing-off", decided(workload.BackingOff))
	if d, was := decisionOn(wl), before["backing-off"]; d.Attempts != 1 || !d.RequeueAt.Equal(was.RequeueAt) || backingOff(wl) != nil {
		t.Errorf("the backoff was %+v, and is %+v", was.Decision, d)
	}

	s.heat(60)
	s.free(10)
	s.answer("granted", kueue.CheckStateReady, nil)
	s.eventually(s.count(admitted, 4))
	if slices.ContainsFunc(s.versions("running"), func(wl testbed.Version) bool {
		return wl.Is(kueue.WorkloadEvicted) || meta.IsStatusConditionPresentAndEqual(wl.Status.Conditions, v1alpha1.DecisionCondition, metav1.ConditionTrue)
	}) {
		t.Error("the running Job was disturbed")
	}
}
