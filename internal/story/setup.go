package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/simkueue"
)

// The names that stories share.
const (
	H100   = "h100"
	A100   = "a100"
	Shared = "shared"
	// Urgent is a WorkloadPriorityClass, of the value UrgentPriority.
	Urgent         = "high"
	UrgentPriority = 100

	GPU       corev1.ResourceName = "nvidia.com/gpu"
	Uncovered corev1.ResourceName = "example.com/fpga"
)

// Teams are also the namespaces.
var Teams = []string{"a", "b", "c"}

// A Setup is a story's objects.
type Setup struct {
	Queues []Queue
	// Gates and Settings are the policy's, in YAML. With no gates, no queue has a check.
	Gates    []string
	Settings string
	// NoUrgentClass deletes that class.
	NoUrgentClass bool
	// PreemptionGate gives each Workload that of Sluice.
	PreemptionGate bool
}

// A Queue is a ClusterQueue, and a LocalQueue of the same name for each team.
type Queue struct {
	// Name is Shared if it is empty.
	Name   string
	Cohort string
	// H100 and A100 are its quotas. It has no a100 unless that is set.
	H100, A100 int32
	// Strict is StrictFIFO. Preempts lets it preempt lower priority, and Reclaims those that borrow.
	Strict, Preempts, Reclaims bool
	// Unchecked has no check, and CheckOnH100 has it for that flavor alone.
	Unchecked, CheckOnH100 bool
	// Stopped stops its LocalQueues, and Gone deletes them.
	Stopped, Gone bool
}

const notTeamC = "!workload.namespace.endsWith('c')"

// Limit is a gate that gives each team so many GPUs.
func Limit(gpus int32) string {
	return fmt.Sprintf(`{name: team, when: %q, tenantQuota: {limits: {%s: %d}}}`, notTeamC, GPU, gpus)
}

// Heat is a gate that is closed on a hot flavor.
func Heat() string { return heatGate("heat", "true", "") }

// heatGate asks the provider PROVIDER for the series temp, which has a label flavor.
func heatGate(name, when, more string) string {
	return fmt.Sprintf(`{name: %s, provider: PROVIDER, ttl: 1s, when: %q, %s promql: {query: 'temp{test="PROVIDER"}', `+
		`match: {flavor: "workload.flavorsByResource['%s']"}, threshold: {below: 85}}}`, name, notTeamC+" && "+when, more, GPU)
}

// Policy gives the policy's spec.
func (s Setup) Policy(provider string) string {
	spec := fmt.Sprintf("{gates: [%s], %s}", strings.Join(s.Gates, ", "), s.Settings)
	return strings.ReplaceAll(spec, "PROVIDER", provider)
}

// Objects gives Kueue's objects. The prefix goes before every name, so that stories can share a cluster.
func (s Setup) Objects(prefix, check string) (objects simkueue.Setup) {
	for _, flavor := range []string{H100, A100} {
		objects.Flavors = append(objects.Flavors, kueue.ResourceFlavor{
			ObjectMeta: metav1.ObjectMeta{Name: prefix + flavor},
			Spec:       kueue.ResourceFlavorSpec{NodeLabels: map[string]string{"gpu": flavor}},
		})
	}
	for _, q := range s.Queues {
		queue := q.clusterQueue(prefix)
		if len(s.Gates) > 0 && !q.Unchecked {
			rule := kueue.AdmissionCheckStrategyRule{Name: kueue.AdmissionCheckReference(check)}
			if q.CheckOnH100 {
				rule.OnFlavors = []kueue.ResourceFlavorReference{kueue.ResourceFlavorReference(prefix + H100)}
			}
			queue.Spec.AdmissionChecksStrategy = &kueue.AdmissionChecksStrategy{AdmissionChecks: []kueue.AdmissionCheckStrategyRule{rule}}
		}
		objects.ClusterQueues = append(objects.ClusterQueues, queue)
		objects.LocalQueues = slices.Concat(objects.LocalQueues, q.localQueues(prefix, queue.Name))
	}
	return objects
}

func (q Queue) clusterQueue(prefix string) kueue.ClusterQueue {
	quota := func(flavor string, gpus int32) kueue.FlavorQuotas {
		return kueue.FlavorQuotas{
			Name:      kueue.ResourceFlavorReference(prefix + flavor),
			Resources: []kueue.ResourceQuota{{Name: GPU, NominalQuota: *resource.NewQuantity(int64(gpus), resource.DecimalSI)}},
		}
	}
	group := kueue.ResourceGroup{CoveredResources: []corev1.ResourceName{GPU}, Flavors: []kueue.FlavorQuotas{quota(H100, q.H100)}}
	if q.A100 > 0 {
		group.Flavors = append(group.Flavors, quota(A100, q.A100))
	}
	spec := kueue.ClusterQueueSpec{
		NamespaceSelector: &metav1.LabelSelector{}, ResourceGroups: []kueue.ResourceGroup{group},
		QueueingStrategy: kueue.BestEffortFIFO, Preemption: &kueue.ClusterQueuePreemption{},
	}
	if q.Cohort != "" {
		spec.CohortName = kueue.CohortReference(prefix + q.Cohort)
	}
	if q.Strict {
		spec.QueueingStrategy = kueue.StrictFIFO
	}
	if q.Preempts {
		spec.Preemption.WithinClusterQueue = kueue.PreemptionPolicyLowerPriority
	}
	if q.Reclaims {
		spec.Preemption.ReclaimWithinCohort = kueue.PreemptionPolicyAny
	}
	return kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: prefix + cmp.Or(q.Name, Shared)}, Spec: spec}
}

func (q Queue) localQueues(prefix, name string) (queues []kueue.LocalQueue) {
	if q.Gone {
		return nil
	}
	spec := kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(name), StopPolicy: new(kueue.None)}
	if q.Stopped {
		spec.StopPolicy = new(kueue.Hold)
	}
	for _, team := range Teams {
		queues = append(queues, kueue.LocalQueue{ObjectMeta: metav1.ObjectMeta{Namespace: prefix + team, Name: name}, Spec: spec})
	}
	return queues
}

// Requests is what each of a job's pods asks for.
func (j Job) Requests() corev1.ResourceRequirements {
	amounts := corev1.ResourceList{GPU: resource.MustParse("1")}
	if j.Uncovered {
		amounts[Uncovered] = resource.MustParse("1")
	}
	return corev1.ResourceRequirements{Requests: amounts, Limits: amounts}
}
