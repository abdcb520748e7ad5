package objects

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"

	"sluice.dev/sluice/internal/fleet"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// +kubebuilder:rbac:groups="",resources=nodes;pods,verbs=list;watch

// takingRoom leaves it to the API server to drop the Pods that take no room on a Node.
var takingRoom = fields.ParseSelectorOrDie("spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed")

// A FleetWatch follows Nodes, Pods and NodePools until it is stopped.
type FleetWatch struct {
	Stop            context.CancelFunc
	synced          []toolscache.InformerSynced
	changed         func()
	nodePoolsListed atomic.Bool

	mu    sync.Mutex
	nodes map[string]*leanNode
	pods  map[string]map[toolscache.ObjectName]*leanPod
	// summed holds each Node with its Pods, unless either has changed since.
	summed    map[string]*providers.Node
	nodePools []*providers.NodePool
	fleet     *providers.Fleet
}

// WatchFleet does not wait. It calls changed, which must not block, when Fleet has something new to give.
func WatchFleet(ctx context.Context, core toolscache.Getter, changed func()) *FleetWatch {
	w := newFleetWatch(changed)
	ctx, w.Stop = context.WithCancel(ctx)
	watch := func(resource string, kind runtime.Object, selector fields.Selector) {
		_, informer := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
			ListerWatcher: inPages(toolscache.NewListWatchFromClient(core, resource, metav1.NamespaceAll, selector), lean),
			ObjectType:    kind, Transform: lean,
			Handler: toolscache.ResourceEventHandlerFuncs{
				AddFunc: func(object any) { w.replace(nil, object) }, UpdateFunc: w.replace, DeleteFunc: func(object any) { w.replace(object, nil) },
			},
		})
		w.synced = append(w.synced, informer.HasSynced)
		go informer.RunWithContext(ctx)
	}
	watch("nodes", &corev1.Node{}, fields.Everything())
	watch("pods", &corev1.Pod{}, takingRoom)
	w.synced = append(w.synced, w.nodePoolsListed.Load)
	go wait.UntilWithContext(ctx, func(ctx context.Context) { w.listNodePools(ctx, core) }, nodePoolInterval)
	go func() {
		if toolscache.WaitForCacheSync(ctx.Done(), w.synced...) {
			changed()
		}
	}()
	return w
}

func newFleetWatch(changed func()) *FleetWatch {
	return &FleetWatch{
		changed: changed, nodes: map[string]*leanNode{}, summed: map[string]*providers.Node{},
		pods: map[string]map[toolscache.ObjectName]*leanPod{},
	}
}

type leanNode struct {
	metav1.ObjectMeta
	node providers.Node
}

type leanPod struct {
	metav1.ObjectMeta
	podFacts
}

// These make both items of a list. They never change, and so need no copy.
func (*leanNode) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (*leanPod) GetObjectKind() schema.ObjectKind  { return schema.EmptyObjectKind }
func (n *leanNode) DeepCopyObject() runtime.Object { return n }
func (p *leanPod) DeepCopyObject() runtime.Object  { return p }

type podFacts struct {
	node     string
	requests providers.Resources
	daemon   bool
	// member is zero for a Pod of no Workload, and for one that is being deleted and so may be made again.
	member providers.Member
}

func lean(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.Node:
		return &leanNode{metav1.ObjectMeta{Name: o.Name, ResourceVersion: o.ResourceVersion}, fleet.NodeOf(o)}, nil
	case *corev1.Pod:
		facts := podFacts{node: o.Spec.NodeName, requests: workload.ResourcesOf(workload.PodRequests(&o.Spec))}
		facts.requests[corev1.ResourcePods] = 1000
		if owner := metav1.GetControllerOfNoCopy(o); owner != nil {
			facts.daemon = owner.Kind == "DaemonSet" || owner.Kind == "Node"
		}
		if member, ok := workload.MemberOf(o); ok && o.DeletionTimestamp == nil {
			facts.member = member
		}
		return &leanPod{metav1.ObjectMeta{Namespace: o.Namespace, Name: o.Name, ResourceVersion: o.ResourceVersion}, facts}, nil
	default:
		return object, nil
	}
}

// replace wakes nobody for the many updates, such as heartbeats, that change nothing kept here.
func (w *FleetWatch) replace(before, after any) {
	if tombstone, ok := before.(toolscache.DeletedFinalStateUnknown); ok {
		before = tombstone.Obj
	}
	if reflect.DeepEqual(factsOf(before), factsOf(after)) {
		return
	}
	defer w.changed()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fleet = nil
	switch o := before.(type) {
	case *leanNode:
		delete(w.nodes, o.Name)
		delete(w.summed, o.Name)
	case *leanPod:
		if delete(w.pods[o.node], toolscache.MetaObjectToName(o)); len(w.pods[o.node]) == 0 {
			delete(w.pods, o.node)
		}
		delete(w.summed, o.node)
	}
	switch o := after.(type) {
	case *leanNode:
		w.nodes[o.Name] = o
	case *leanPod:
		if w.pods[o.node] == nil {
			w.pods[o.node] = map[toolscache.ObjectName]*leanPod{}
		}
		w.pods[o.node][toolscache.MetaObjectToName(o)] = o
		delete(w.summed, o.node)
	}
}

func factsOf(object any) any {
	switch o := object.(type) {
	case *leanNode:
		return &o.node
	case *leanPod:
		return &o.podFacts
	default:
		return nil
	}
}

// Fleet is nil until all kinds have been listed. A Pod is in it only together with its Node, so that it never stops
// counting as unplaced before the Node is counted.
func (w *FleetWatch) Fleet() *providers.Fleet {
	if slices.ContainsFunc(w.synced, func(synced toolscache.InformerSynced) bool { return !synced() }) {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fleet == nil {
		for name, o := range w.nodes {
			if w.summed[name] == nil {
				w.summed[name] = withPods(o.node, w.pods[name])
			}
		}
		w.fleet = &providers.Fleet{Nodes: slices.Collect(maps.Values(w.summed)), NodePools: w.nodePools}
	}
	return w.fleet
}

func withPods(node providers.Node, pods map[toolscache.ObjectName]*leanPod) *providers.Node {
	node.Requested, node.Daemons = providers.Resources{}, providers.Resources{}
	for _, pod := range pods {
		for name, amount := range pod.requests {
			if node.Requested[name] += amount; pod.daemon {
				node.Daemons[name] += amount
			}
		}
		if pod.member.Group != "" {
			node.Members = append(node.Members, pod.member)
		}
	}
	return &node
}
