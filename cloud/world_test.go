package cloud

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/providers"
)

var now = time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC)

// A world is an account whose machines all take their vCPUs of one quota; and a cluster.
type world struct {
	testing.TB
	account.Snapshot
	account.OneProject
	nodePools []*providers.NodePool
	gate      *gate
	nodes     []*providers.Node
	booked    []*providers.Workload
	named     int
}

func newWorld(t testing.TB, limit float64, spec string) *world {
	w := &world{TB: t}
	w.Snapshot = account.Snapshot{
		Catalog: w, ID: "one", Region: "region", Zones: map[string]string{"a": "a", "b": "b"}, Instances: map[string]bool{},
		Quotas: map[string]account.Quota{"P": {Name: "P", Unit: "vCPUs", Limit: limit}, "Spot": {Name: "Spot", Unit: "vCPUs"}},
	}
	w.gate, _ = gatetest.Build(t, Type(), w, "cloud: {"+spec+"}").(*gate)
	return w
}

func (*world) Scope() string               { return "test/region" }
func (*world) Check(context.Context) error { return nil }
func (*world) Close()                      {}

func (w *world) Read(context.Context, account.Request) (*account.Snapshot, error) {
	snapshot := w.Snapshot
	snapshot.Quotas, snapshot.Instances = maps.Clone(w.Quotas), maps.Clone(w.Instances)
	return &snapshot, nil
}

func (*world) Instance(providerID string) (string, bool) {
	return strings.CutPrefix(providerID, "test://")
}

// machines has the vCPUs and GPUs of each type.
var machines = map[string][2]float64{"big": {192, 8}, "small": {96, 8}, "g.1": {4, 1}, "g.4": {48, 4}}

var conventions = account.Conventions{OfType: []string{"vendor/"}}

func (*world) Conventions() *account.Conventions { return &conventions }

func (*world) PoolOf(labels map[string]string) account.PoolSpec { return account.PoolOf(labels) }

func (*world) Types(v1alpha1.Accelerator) map[string]map[string]string {
	all := map[string]map[string]string{}
	for name, size := range machines {
		family, _, _ := strings.Cut(name, ".")
		all[name] = map[string]string{corev1.LabelInstanceTypeStable: name, "vendor/family": family, "vendor/cpu": fmt.Sprint(size[0])}
	}
	return all
}

func (*world) Machine(spec account.PoolSpec) (account.Machine, error) {
	name := spec.Machine
	vCPUs, gpus := machines[name][0], machines[name][1]
	if vCPUs == 0 {
		return account.Machine{}, fmt.Errorf("no type %q", name)
	}
	return account.Machine{
		Size: providers.Resources{"cpu": vCPUs * 1000, "memory": 1 << 20 * account.MiB, "pods": 110000, account.NvidiaGPU: gpus * 1000}, Zones: []string{"a"},
		System:   providers.Resources{"cpu": 550},
		OnDemand: account.Cost{Charges: []account.Charge{{Quota: "P", Amount: vCPUs}}}, Spot: account.Cost{Charges: []account.Charge{{Quota: "Spot", Amount: vCPUs}}},
	}, nil
}

func (w *world) use(vCPUs float64) {
	quota := w.Quotas["P"]
	quota.Used += vCPUs
	w.Quotas["P"] = quota
}

// lateNode adds a big Node that the account does not show yet.
func (w *world) lateNode() *providers.Node {
	w.named++
	n := &providers.Node{
		Name: fmt.Sprint("node-", w.named), ProviderID: fmt.Sprint("test://node-", w.named), Usable: true,
		Labels:      map[string]string{corev1.LabelInstanceTypeStable: "big", corev1.LabelTopologyZone: "a"},
		Allocatable: providers.Resources{"cpu": 190000, "memory": 1 << 19 * account.MiB, "pods": 110000, account.NvidiaGPU: 8000},
		Requested:   providers.Resources{}, Daemons: providers.Resources{},
	}
	w.nodes = append(w.nodes, n)
	return n
}

func (w *world) node() *providers.Node {
	n := w.lateNode()
	w.Instances[n.Name] = false
	w.use(192)
	return n
}

func place(wl *providers.Workload, set int, n *providers.Node) {
	for name, amount := range wl.PodSets[set].Pod().Requests {
		n.Requested[name] += amount
	}
	n.Members = append(n.Members, providers.Member{Namespace: wl.Namespace, Group: wl.Name, PodSet: wl.PodSets[set].Name})
}

type edit func(*providers.PodSet, *providers.Pod)

func label(key, value string) edit {
	return func(set *providers.PodSet, _ *providers.Pod) { set.NodeLabels[key] = value }
}

func request(name corev1.ResourceName, amount float64) edit {
	return func(_ *providers.PodSet, pod *providers.Pod) { pod.Requests[name] = amount * 1000 }
}

func setOf(name string, pods, gpus int, edits ...edit) providers.PodSet {
	pod := providers.Pod{Requests: providers.Resources{"pods": 1000}}
	if gpus > 0 {
		pod.Requests[account.NvidiaGPU] = float64(gpus) * 1000
	}
	set := providers.PodSet{
		Name: name, Count: int32(pods), Flavors: map[corev1.ResourceName]string{account.NvidiaGPU: "h100"},
		NodeLabels: map[string]string{corev1.LabelInstanceTypeStable: "big"}, Pod: func() providers.Pod { return pod },
	}
	for _, e := range edits {
		e(&set, &pod)
	}
	return set
}

func (w *world) job(pods, gpus int, edits ...edit) *providers.Workload {
	w.named++
	return &providers.Workload{Name: fmt.Sprint("job-", w.named), Namespace: "ml", PodSets: []providers.PodSet{setOf("main", pods, gpus, edits...)}}
}

func (w *world) grant(wl *providers.Workload) *providers.Workload {
	w.booked = append(w.booked, wl)
	return wl
}

// A round is one pass of the engine.
type round struct {
	gate    *gate
	reading providers.Reading
	book    *ledger.Ledger
	view    providers.Ledger
}

func (w *world) roundOn(prepared providers.Reading) round {
	r := round{gate: w.gate, reading: w.gate.Survey(prepared, &providers.Fleet{Nodes: w.nodes, NodePools: w.nodePools}), book: ledger.New()}
	r.view = r.book.Against(now)
	for _, wl := range w.booked {
		r.grant(wl)
	}
	return r
}

func (w *world) round() round { return w.roundOn(gatetest.Read(w, w.gate, now, nil)) }

func (r round) grant(wl *providers.Workload) {
	for _, claim := range r.gate.Claims(r.reading, wl) {
		r.book.Book(claim, time.Time{})
	}
}

func (r round) judge(wl *providers.Workload) providers.Verdict {
	return r.gate.Judge(r.reading, wl, r.view)
}
