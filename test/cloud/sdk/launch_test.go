package sdk

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/fleet"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/test/internal/fakecloud"
)

type (
	state  = *fakecloud.State
	limits = map[string]int
)

// A launch is a job on the flavor h100, and all that decides what would be launched for it.
type launch struct {
	// gate is the fields of `cloud`, flavor the node labels, and selector the pods' own.
	gate, flavor, selector string
	// pods defaults to 1, and requests to one GPU.
	pods     int32
	requests string
	maxRun   time.Duration
	// granted is how many such pods an earlier job has.
	granted      int32
	limits       limits
	machines     []fakecloud.Machine
	reservations []fakecloud.Reservation
	edit         func(state)
	nodePools    []string
	nodes        []nodes
	want         string
}

// nodes are an hour old, and have the flavor's labels beside their own.
type nodes struct {
	count int
	fakecloud.Instance
	labels, taints string
	busy, notReady bool
}

const (
	isType     = corev1.LabelInstanceTypeStable + ": "
	notCovered = "Unknown: flavor h100 is not covered: "
	ofTeam     = "team: a"
	capacity   = "karpenter.sh/capacity-type"
)

func in(key, values string) string {
	return fmt.Sprintf("{key: %s, operator: In, values: [%s]}", key, values)
}

// nodePool labels its Nodes team=a. It takes more fields of its spec.
func nodePool(name, more string, requirements ...string) string {
	return fmt.Sprintf("{metadata: {name: %s}, spec: {template: {metadata: {labels: {team: a}}, spec: {requirements: [%s]}}, %s}}",
		name, strings.Join(requirements, ", "), more)
}

func (l launch) workload(t *testing.T, name string, pods int32) *providers.Workload {
	wl := gatetest.Workload("ml", pods)
	wl.Name, wl.MaxRun = name, l.maxRun
	wl.PodSets[0].NodeLabels = gatetest.Parse[map[string]string](t, "{"+l.flavor+"}")
	requests := gatetest.Parse[corev1.ResourceList](t, "{pods: 1, "+cmp.Or(l.requests, "nvidia.com/gpu: 1")+"}")
	selector := gatetest.Parse[map[string]string](t, "{"+l.selector+"}")
	wl.PodSets[0].Pod = func() providers.Pod {
		return providers.Pod{Requests: workload.ResourcesOf(requests), NodeSelector: selector}
	}
	return wl
}

func (l launch) fleet(p *probe) *providers.Fleet {
	cluster := &providers.Fleet{}
	for _, written := range l.nodePools {
		cluster.NodePools = append(cluster.NodePools, fleet.NodePoolsOf([]fleet.NodePool{gatetest.Parse[fleet.NodePool](p, written)})...)
	}
	for _, group := range l.nodes {
		for range group.count {
			id, err := p.Launch(group.Instance)
			if err != nil {
				p.Fatal(err)
			}
			m := p.Machine(group.Machine)
			n := &providers.Node{
				Name: id, ProviderID: p.ProviderID(id), Created: time.Now().Add(-time.Hour), Usable: !group.notReady,
				Labels: p.NodeLabels(group.Instance), Taints: gatetest.Parse[[]corev1.Taint](p, "["+group.taints+"]"),
				Allocatable: providers.Resources{"cpu": float64(m.VCPUs) * 1000, "pods": 110000, "nvidia.com/gpu": float64(m.GPUs) * 1000},
			}
			maps.Copy(n.Labels, gatetest.Parse[map[string]string](p, "{"+l.flavor+"}"))
			maps.Copy(n.Labels, gatetest.Parse[map[string]string](p, "{"+group.labels+"}"))
			if group.busy {
				n.Requested = n.Allocatable
			}
			cluster.Nodes = append(cluster.Nodes, n)
		}
	}
	return cluster
}

func runLaunches(t *testing.T, vendor string, launches map[string]launch) {
	for name, l := range launches {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := vendors[vendor].open(t, func(s state) {
				maps.Copy(s.Limits, l.limits)
				s.Machines, s.Reservations = append(s.Machines, l.machines...), l.reservations
				if l.edit != nil {
					l.edit(s)
				}
			})
			gate, cluster, book := p.gate(l.gate), l.fleet(p), ledger.New()
			reading := gate.(providers.Surveyor).Survey(gatetest.Read(t, gate, time.Now(), nil), cluster)
			for _, claim := range gate.(providers.Claimer).Claims(reading, l.workload(t, "earlier", l.granted)) {
				book.Book(claim, time.Time{})
			}
			wl := l.workload(t, "train", cmp.Or(l.pods, 1))
			if have := words(gate.Judge(reading, wl, book.Against(time.Now()))); !matches(have, l.want) {
				t.Errorf("have %s\nwant %s", have, l.want)
			}
			why := gate.(providers.Coverer).Uncovered(reading, "h100", wl.PodSets[0].NodeLabels)
			if why != "" && !strings.HasPrefix(l.want, "Unknown") {
				t.Errorf("the status would say %q", why)
			}
		})
	}
}
