package meter_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/meter"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/budget"
)

const (
	gpu           = "nvidia.com/gpu"
	writeInterval = 4 * time.Second
	byTeam        = `tenant: "workload.namespaceLabels['team']"`
)

// A site is what the API server holds, and a leader that meters it as the controller's loop does.
type site struct {
	*testing.T
	now       time.Time
	setting   meter.Setting
	workloads map[string]*kueue.Workload
	records   map[string]*v1alpha1.GateBudget
	writes    int

	// meter is nil while no replica runs. unheard is what a frozen one has yet to get from its watch.
	meter   *meter.Meter
	frozen  bool
	unheard []func()
	written map[string]time.Time
}

// newSite has the namespaces a and b, of the teams red and blue, and one queue that asks the check of the policy teams.
func newSite(t *testing.T) *site {
	s := &site{
		T: t, now: time.Date(2027, 1, 5, 8, 0, 0, 0, time.UTC),
		workloads: map[string]*kueue.Workload{}, records: map[string]*v1alpha1.GateBudget{},
	}
	s.setting.Cluster = workload.NewCluster(nil, nil, nil, nil)
	s.relabel("a", "red")
	s.relabel("b", "blue")
	s.apply(map[string]string{"teams": gate("hours", byTeam)})
	s.list(false, "teams")
	s.start()
	return s
}

func gate(name string, fields ...string) string {
	return "{name: " + name + ", budget: {" + strings.Join(append(fields, "limits: {nvidia.com/gpu: 80}, per: Day"), ", ") + "}}"
}

// apply replaces all policies, given the gates of each. A policy's check has its name.
func (s *site) apply(gates map[string]string) {
	var objects []v1alpha1.GatePolicy
	for name := range gates {
		objects = append(objects, gatetest.Parse[v1alpha1.GatePolicy](s, "{metadata: {name: "+name+"}, spec: {gates: ["+gates[name]+"]}}"))
	}
	compiler := policy.Compiler{Registry: providers.Registry{Builtin: []providers.Type{budget.Type()}}}
	s.setting.Checks = map[kueue.AdmissionCheckReference]*policy.Policy{}
	for name, p := range compiler.Compile(objects, nil, policy.Set{}).Policies {
		if p.Fault() != "" {
			s.Fatal(p.Fault())
		}
		s.setting.Checks[kueue.AdmissionCheckReference(name)] = p
	}
}

// list gives the queue its checks, or leaves them in the record of a bypass.
func (s *site) list(bypassed bool, checks ...kueue.AdmissionCheckReference) {
	var rules []kueue.AdmissionCheckStrategyRule
	for _, name := range checks {
		rules = append(rules, kueue.AdmissionCheckStrategyRule{Name: name})
	}
	queue := kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: "gpu"}}
	if bypassed {
		queue.Annotations = map[string]string{v1alpha1.BypassAnnotation: string(s.encode(map[string]any{"version": 1, "checks": rules}))}
	} else {
		queue.Spec.AdmissionChecksStrategy = &kueue.AdmissionChecksStrategy{AdmissionChecks: rules}
	}
	var locals []kueue.LocalQueue
	for _, namespace := range []string{"a", "b"} {
		locals = append(locals, kueue.LocalQueue{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "gpu"}, Spec: kueue.LocalQueueSpec{ClusterQueue: "gpu"},
		})
	}
	s.setting.Queues = queues.New([]kueue.ClusterQueue{queue}, locals, nil)
}

func (s *site) relabel(namespace, team string) {
	s.setting.Cluster.Namespaces[namespace] = map[string]string{"team": team}
}

func (s *site) encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		s.Fatal(err)
	}
	return encoded
}

// start begins a leader that knows only what is stored.
func (s *site) start() {
	var records []v1alpha1.GateBudget
	for _, record := range s.records {
		records = append(records, *record.DeepCopy())
	}
	s.meter, s.written = meter.New(meter.Load(records)), map[string]time.Time{}
	for _, name := range slices.Sorted(maps.Keys(s.workloads)) {
		s.save(s.workloads[name])
	}
	s.pass()
}

// thaw makes a pass before the watch has caught up.
func (s *site) thaw() {
	s.frozen = false
	s.pass()
	for _, hear := range s.unheard {
		hear()
	}
	s.unheard = nil
	s.pass()
}

func (s *site) tell(hear func()) {
	if s.frozen {
		s.unheard = append(s.unheard, hear)
	} else if s.meter != nil {
		hear()
	}
}

func (s *site) save(wl *kueue.Workload) {
	s.workloads[wl.Name] = wl
	digest := workload.DigestOf(wl.DeepCopy())
	s.tell(func() { s.meter.Observe(digest, s.now) })
}

func (s *site) delete(wl *kueue.Workload) {
	delete(s.workloads, wl.Name)
	digest := workload.DigestOf(wl.DeepCopy())
	s.tell(func() { s.meter.Forget(digest, s.now) })
}

func (s *site) saveRecord(record *v1alpha1.GateBudget) {
	s.writes++
	record.ResourceVersion = fmt.Sprint(s.writes)
	stored := &v1alpha1.GateBudget{}
	if err := json.Unmarshal(s.encode(record), stored); err != nil {
		s.Fatal(err)
	}
	s.records[record.Name] = stored.DeepCopy()
	s.tell(func() { s.meter.Book().Observe(stored) })
}

func (s *site) deleteRecord(name string) {
	delete(s.records, name)
	s.tell(func() { s.meter.Book().Forget(name) })
}

func (s *site) book() []v1alpha1.GateBudget {
	return s.meter.Book().Records(ledger.New().Against(s.now), s.now)
}

func (s *site) pass() {
	if s.meter == nil || s.frozen {
		return
	}
	s.meter.Charge(s.setting, s.now)
	for _, record := range s.meter.Book().Unstored(s.book()) {
		if stored := s.records[record.Name]; stored != nil && stored.ResourceVersion != record.ResourceVersion {
			s.Fatalf("%s names version %q, and is at %q", record.Name, record.ResourceVersion, stored.ResourceVersion)
		}
		if s.now.Sub(s.written[record.Name]) >= writeInterval {
			s.written[record.Name] = s.now
			s.saveRecord(&record)
		}
	}
}

func (s *site) after(d time.Duration) {
	s.pass()
	s.now = s.now.Add(d)
	s.pass()
}

func spentIn(record *v1alpha1.GateBudget) map[string]float64 {
	spent := map[string]float64{}
	for _, tenant := range record.Status.Tenants {
		spent[tenant.Name] = tenant.Resources[gpu].Spent
	}
	return spent
}
