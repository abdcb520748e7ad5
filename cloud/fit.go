package cloud

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// A site is the Nodes that accept some pods, whatever their size.
type site struct {
	offer *offer
	// fresh is the room on a new Node. It is measured if there is a Node to go by.
	fresh    providers.Resources
	measured bool
	nodes    []node
	// daemons is the most that any Node loses. One that has just joined will soon lose as much.
	daemons providers.Resources
	// free has, for each resource asked about, the room on each of nodes.
	free map[corev1.ResourceName][]float64
}

// A fit is how pods of one shape pack.
type fit struct {
	*shape
	site *site
	// room is what a new Node has of each resource that the pods ask for. It holds perNode of them.
	room    providers.Resources
	perNode int
	// slots is how many more the existing Nodes hold.
	slots int
}

// leaving is checked apart from other taints, since pods that tolerate everything must not count on such a Node.
func leaving(n *providers.Node) bool {
	return slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool {
		return t.Key == "ToBeDeletedByClusterAutoscaler" || t.Key == "karpenter.sh/disrupted"
	})
}

func (s *survey) siteOf(sh *shape) *site {
	if known := s.sites[sh.where]; known != nil {
		return known
	}
	st := &site{offer: s.offerOf(sh.pool), fresh: providers.Resources{}, daemons: providers.Resources{}, free: map[corev1.ResourceName][]float64{}}
	s.sites[sh.where] = st
	affinity := nodeaffinity.NewRequiredNodeAffinity(sh.NodeSelector, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: sh.NodeAffinity}})
	probe := &corev1.Node{}
	for _, n := range s.nodes[sh.pool.machine] {
		probe.ObjectMeta = metav1.ObjectMeta{Name: n.Name, Labels: n.Labels}
		if matches, _ := affinity.Match(probe); !matches || !st.offer.holds(n, s.Zones) || repels(n.Taints, sh.Tolerations) {
			continue
		}
		st.nodes, st.measured = append(st.nodes, n), true
		// A device that a Node does not list may only be waiting for its plugin.
		for name, amount := range n.Allocatable {
			if least, seen := st.fresh[name]; !seen || amount < least {
				st.fresh[name] = amount
			}
		}
		for name, amount := range n.Daemons {
			st.daemons[name] = max(st.daemons[name], amount)
		}
	}
	for name := range st.fresh {
		st.fresh[name] -= st.daemons[name]
	}
	for name, amount := range estimate(st.offer.machine) {
		if _, seen := st.fresh[name]; !seen {
			st.fresh[name] = amount
		}
	}
	return st
}

func repels(taints []corev1.Taint, tolerations []corev1.Toleration) bool {
	return slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !scheduling.TolerationsTolerateTaint(logr.Discard(), tolerations, &taint, false)
	})
}

// estimate takes from a machine what EKS and GKE keep for the system, and a little for the DaemonSets of any cluster.
func estimate(machine account.Machine) providers.Resources {
	const (
		systemCPU, systemShareOfCPU         = 70, 0.0025
		daemonCPU, daemonMemory, daemonPods = 300, 400 * account.MiB, 5 * account.Milli
	)
	room := providers.Resources{account.NvidiaGPU: 0, account.AMDGPU: 0, account.Neuron: 0, account.NeuronCore: 0}
	maps.Copy(room, machine.Size)
	room[corev1.ResourceCPU] = math.Floor(room[corev1.ResourceCPU]*(1-systemShareOfCPU)) - systemCPU - daemonCPU
	room[corev1.ResourceMemory] = math.Floor((room[corev1.ResourceMemory]-machine.SystemMemory-daemonMemory)/account.MiB) * account.MiB
	room[corev1.ResourcePods] = max(account.Milli, room[corev1.ResourcePods]-daemonPods)
	return room
}

func (st *site) freeOf(name corev1.ResourceName) []float64 {
	free, known := st.free[name]
	if !known {
		free = make([]float64, len(st.nodes))
		for i, n := range st.nodes {
			free[i] = n.Allocatable[name] - n.Requested[name] - (st.daemons[name] - n.Daemons[name])
		}
		st.free[name] = free
	}
	return free
}

func (s *survey) fitOf(sh *shape) *fit {
	if known := s.fits[sh.key]; known != nil {
		return known
	}
	f := &fit{shape: sh, site: s.siteOf(sh), room: providers.Resources{}}
	for name, request := range sh.Requests {
		stated, isStated := sh.allocatable[name]
		found, isFound := f.site.fresh[name]
		switch {
		case isStated:
			f.room[name] = stated
		case isFound:
			f.room[name] = max(0, found)
		case strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
			// No catalog tells of it, so only one pod is sure to fit.
			f.room[name] = request
		default:
			f.room[name] = math.Inf(1)
		}
	}
	f.perNode = f.perNodeBeside(nil)
	f.slots = f.slotsBeside(nil)
	s.fits[sh.key] = f
	return f
}

// perNodeBeside is how many pods a new Node holds that has lost some of its room.
func (f *fit) perNodeBeside(lost providers.Resources) int {
	most := f.mostPerNode()
	for name, request := range f.Requests {
		most = min(most, (f.room[name]-lost[name])/request)
	}
	return int(max(0, most))
}

// slotsBeside is how many pods the existing Nodes hold, if each has lost some of its room.
func (f *fit) slotsBeside(lost providers.Resources) int {
	type column struct {
		free          []float64
		lost, request float64
	}
	columns := make([]column, 0, len(f.Requests))
	for name, request := range f.Requests {
		columns = append(columns, column{f.site.freeOf(name), lost[name], request})
	}
	slots := 0
	for i := range f.site.nodes {
		most := f.mostPerNode()
		for _, c := range columns {
			if fits := (c.free[i] - c.lost) / c.request; fits < most {
				most = fits
			}
		}
		if most >= 1 && (!f.Solitary || len(f.site.nodes[i].Members) == 0) {
			slots += int(most)
		}
	}
	return slots
}

func (f *fit) mostPerNode() float64 {
	if f.Solitary {
		return 1
	}
	return math.MaxInt32
}
