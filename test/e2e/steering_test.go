package e2e

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/internal/testbed"
)

const heatByFlavor = `gates: [{name: temperature, provider: NAME, ttl: 1s, promql: {query: 'max by (flavor) (temp{test="NAME"})',
  match: {flavor: "workload.flavorsByResource['nvidia.com/gpu']"}, threshold: {below: 85}}}]
`

func (s *scenario) heatOf(flavor string, degrees float64) {
	s.Helper()
	s.set(`temp{test="NAME",flavor="`+flavor+`"}`, degrees)
}

// steerOnceHeld turns steering on only when the Job has quota. Sluice could otherwise steer it before Kueue gives it any.
func (s *scenario) steerOnceHeld(job string) {
	s.Helper()
	s.await(job, s.held())
	s.must(bed.Client.Patch(s.Context(), &v1alpha1.GatePolicy{ObjectMeta: metav1.ObjectMeta{Name: s.name}}, merge(`{"spec": {"steer": true}}`)))
	s.eventually(s.policyIs("NAME", metav1.ConditionTrue))
}

func (s *scenario) runsOn(flavor string) func(testbed.Version) error {
	return func(wl testbed.Version) error {
		return unless(admitted(wl) == nil && string(wl.Status.Admission.PodSetAssignments[0].Flavors[testbed.GPU]) == s.named(flavor), "does not run on %s", flavor)
	}
}

func affinityOf(wl testbed.Version) *corev1.Affinity {
	return wl.Spec.PodSets[0].Template.Spec.Affinity
}

func inEitherZone(job *batchv1.Job) {
	zone := func(name string) corev1.NodeSelectorTerm {
		return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{name}}}}
	}
	job.Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{zone("a"), zone("b")}},
	}}
}

func TestAJobHeldOnOneFlavorMovesToAnotherAndItsJobIsNotEdited(t *testing.T) {
	t.Parallel()
	for name, queue := range map[string]testbed.Queue{
		"BestEffortFIFO":                     {},
		"StrictFIFO and two resource groups": {CPUs: 8, Spec: "queueingStrategy: StrictFIFO"},
		"onFlavors":                          {OnFlavors: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallel(t)
			s.heatOf("NAME", 91)
			s.heatOf("NAME-cool", 60)
			s.policy("NAME", heatByFlavor+"backoff: {hold: 1h, initial: 1h}")
			queue.GPUs, queue.SecondFlavor = 1, s.named("NAME-cool")
			s.queue(queue)
			options := []jobOption{inEitherZone}
			if queue.CPUs > 0 {
				options = append(options, withCPU)
			}
			s.submit("train", options...)
			s.steerOnceHeld("train")
			s.await("train", s.runsOn("NAME-cool"))
			job := s.newJob("train", options...)
			typed := job.Spec.Template.Spec.Affinity.DeepCopy()
			if s.must(bed.Client.Get(t.Context(), client.ObjectKeyFromObject(job), job)); !reflect.DeepEqual(job.Spec.Template.Spec.Affinity, typed) || s.reservations("train") != 2 {
				t.Errorf("after %d reservations, the Job has the affinity %v", s.reservations("train"), job.Spec.Template.Spec.Affinity)
			}
			s.awaitEvent("train", "Steered", s.named(testbed.FlavorLabel+"=NAME"))
		})
	}
}

func TestSteeringIsUndoneWhenTheFlavorOpensAgain(t *testing.T) {
	s := parallel(t)
	s.heatOf("NAME", 91)
	s.heatOf("NAME-cool", 60)
	s.policy("NAME", heatByFlavor+"steer: true\nbackoff: {hold: 1s, initial: 1h}")
	s.queue(testbed.Queue{GPUs: 1, SecondFlavor: s.named("NAME-cool")})
	s.submit("first")
	s.await("first", s.runsOn("NAME-cool"))
	s.asOnCall().reads("bypass --dry-run --reason removal", 0, "These Workloads keep Sluice's steering while they have quota")
	s.submit("second")
	s.asOwner().reads("explain second -n NAME", 0, "Queued", "Steered away from the flavors with "+testbed.FlavorLabel+"=NAME")
	s.heatOf("NAME", 60)
	if affinity := affinityOf(s.await("second", s.runsOn("NAME"))); affinity != nil {
		t.Errorf("it keeps the affinity %v", affinity)
	}
}

func TestAJobIsSteeredToANeighboursFlavorOnlyOnceThatIsLent(t *testing.T) {
	s := parallel(t)
	s.heatOf("NAME", 91)
	s.heatOf("NAME-cool", 60)
	s.policy("NAME", heatByFlavor+"backoff: {hold: 1h}")
	s.queue(testbed.Queue{SecondFlavor: s.named("NAME-cool"), Spec: s.named("cohortName: NAME")})
	lend := func(cool int) {
		s.apply(fmt.Sprintf(`{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: NAME-lender}, spec: {cohortName: NAME, resourceGroups: [
  {coveredResources: [%[1]s], flavors: [{name: NAME, resources: [{name: %[1]s, nominalQuota: 1}]},
   {name: NAME-cool, resources: [{name: %[1]s, nominalQuota: 1, lendingLimit: %[2]d}]}]}]}}`, testbed.GPU, cool))
	}
	lend(0)
	s.submit("job")
	s.steerOnceHeld("job")
	s.consistently(3*time.Second, s.count(s.held(), 1))
	lend(1)
	s.await("job", s.runsOn("NAME-cool"))
}

func TestAPolicyNamesTheFlavorsThatItCannotSteerAwayFrom(t *testing.T) {
	s := parallel(t)
	s.policy("NAME", heatByFlavor+"steer: true")
	s.queue(testbed.Queue{GPUs: 1, OnFlavors: true})
	s.eventually(func() error {
		var policy v1alpha1.GatePolicy
		s.must(s.get(s.name, &policy))
		return unless(slices.Equal(policy.Status.UnavoidableFlavors, []string{s.name}), "it names %v", policy.Status.UnavoidableFlavors)
	})
	s.asAdministrator().reads("status NAME", 0, "It cannot steer jobs away from NAME")
}
