package cloud

import (
	"math"
	"slices"
	"strings"
	"unique"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/providers"
)

// A fit is how pods of one shape pack into one pool.
type fit struct {
	*shape
	pool  *pool
	nodes *nodeSet
	// room is what a new Node has of each resource that the pods ask for. It holds perNode of them.
	room    providers.Resources
	perNode int
	// slots is how many more the existing Nodes hold.
	slots int
	// unfit is set if no new Node could be had for them, and wastesDevices if that would have GPUs which they do not use.
	unfit, wastesDevices bool
}

// A nodeSet is those of a pool's Nodes that accept some pods, whatever their size.
type nodeSet struct {
	list []node
	// fresh is the room on a new Node. It is measured if there is a Node to go by.
	fresh providers.Resources
	// daemons is the most that any Node loses. One that has just joined will soon lose as much.
	daemons providers.Resources
	// free has, for each resource asked about, the room on each Node.
	free map[corev1.ResourceName][]float64
}

type inPool struct {
	pods unique.Handle[string]
	pool *pool
}

func (s *survey) nodeSetOf(sh *shape, p *pool) *nodeSet {
	if known := s.nodeSets[inPool{sh.where, p}]; known != nil {
		return known
	}
	set := &nodeSet{fresh: providers.Resources{}, daemons: providers.Resources{}, free: map[corev1.ResourceName][]float64{}}
	s.nodeSets[inPool{sh.where, p}] = set
	affinity := nodeaffinity.NewRequiredNodeAffinity(sh.NodeSelector, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: sh.NodeAffinity}})
	probe := &corev1.Node{}
	for _, n := range s.nodesOfType(p) {
		probe.ObjectMeta = metav1.ObjectMeta{Name: n.Name, Labels: n.Labels}
		if matches, _ := affinity.Match(probe); !matches || !p.holds(n, s.Zones) || repels(n.Taints, sh.Tolerations) {
			continue
		}
		set.list = append(set.list, n)
		// A device that a Node does not list may only be waiting for its plugin.
		for name, amount := range n.Allocatable {
			if least, seen := set.fresh[name]; !seen || amount < least {
				set.fresh[name] = amount
			}
		}
		for name, amount := range n.Daemons {
			set.daemons[name] = max(set.daemons[name], amount)
		}
	}
	for name := range set.fresh {
		set.fresh[name] -= set.daemons[name]
	}
	for name, amount := range p.machine.Room() {
		if _, seen := set.fresh[name]; !seen {
			set.fresh[name] = amount
		}
	}
	return set
}

func repels(taints []corev1.Taint, tolerations []corev1.Toleration) bool {
	return slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !scheduling.TolerationsTolerateTaint(logr.Discard(), tolerations, &taint, false)
	})
}

func (set *nodeSet) freeOf(name corev1.ResourceName) []float64 {
	free, known := set.free[name]
	if !known {
		free = make([]float64, len(set.list))
		for i, n := range set.list {
			free[i] = n.Allocatable[name] - n.Requested[name] - (set.daemons[name] - n.Daemons[name])
		}
		set.free[name] = free
	}
	return free
}

func (s *survey) fitOf(sh *shape, p *pool) *fit {
	if known := s.fits[inPool{sh.key, p}]; known != nil {
		return known
	}
	f := &fit{shape: sh, pool: p, nodes: s.nodeSetOf(sh, p)}
	f.room = sh.roomOn(p.machine, f.nodes.fresh)
	f.perNode, f.slots = sh.perNodeOf(f.room, nil), f.slotsBeside(nil)
	f.unfit = f.perNode == 0 || p.whyUncountable() != "" || p.lacksReservation()
	f.wastesDevices = hasDevices(p.machine.Size) && !hasDevices(sh.Requests)
	s.fits[inPool{sh.key, p}] = f
	return f
}

func hasDevices(of providers.Resources) bool {
	return slices.ContainsFunc(account.Devices, func(name account.Device) bool { return of[name] > 0 })
}

// roomOn is what a new Node has of each resource that the pods ask for.
func (sh *shape) roomOn(machine account.Machine, fresh providers.Resources) providers.Resources {
	room := providers.Resources{}
	for name, request := range sh.Requests {
		stated, isStated := sh.allocatable[name]
		found, isFound := fresh[name]
		switch {
		case isStated:
			room[name] = stated
		case isFound:
			room[name] = max(0, found)
		case machine.Lacks(name):
			room[name] = 0
		case strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
			// No catalog tells of it, so only one pod is sure to fit.
			room[name] = request
		default:
			room[name] = math.Inf(1)
		}
	}
	return room
}

// perNodeOf is how many pods a new Node holds that has lost some of its room.
func (sh *shape) perNodeOf(room, lost providers.Resources) int {
	most := sh.mostPerNode()
	for name, request := range sh.Requests {
		most = min(most, (room[name]-lost[name])/request)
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
		columns = append(columns, column{f.nodes.freeOf(name), lost[name], request})
	}
	slots := 0
	for i := range f.nodes.list {
		most := f.mostPerNode()
		for _, c := range columns {
			if fits := (c.free[i] - c.lost) / c.request; fits < most {
				most = fits
			}
		}
		if most >= 1 && (!f.Solitary || len(f.nodes.list[i].Members) == 0) {
			slots += int(most)
		}
	}
	return slots
}

func (sh *shape) mostPerNode() float64 {
	if sh.Solitary {
		return 1
	}
	return math.MaxInt32
}
