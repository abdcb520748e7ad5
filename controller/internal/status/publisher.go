// Package status keeps the status of AdmissionChecks and of Sluice's own kinds up to date.
package status

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
)

const (
	// writeInterval is the least time between two writes to one object, unless it was edited.
	writeInterval = 3 * time.Second
	writeTimeout  = 5 * time.Second
)

// Generations holds the generation of each object that a Snapshot was made from.
type Generations map[types.UID]int64

// A Snapshot is what the decision loop knows. It never changes.
type Snapshot struct {
	Checks      policy.Checks
	Set         policy.Set
	Generations Generations
	Cluster     workload.Cluster
	Queues      queues.Set
	Reports     map[string]judge.PolicyReport
	// Budgets are the records that need a write.
	Budgets []v1alpha1.GateBudget
	// Ended are the periods that have ended lately. One that is the same pointer as before has not changed.
	Ended []*v1alpha1.GateUsage
	// Uncovered is by policy.
	Uncovered map[string][]v1alpha1.UncoveredFlavor
}

// A Publisher writes, apart from the decision loop, whatever status differs from the latest Snapshot.
type Publisher struct {
	client       client.Client
	store        *objects.Store
	events       events.EventRecorder
	latest       chan Snapshot
	lastWrite    map[types.UID]write
	namespace    string
	lastBeat     time.Time
	lastBudget   map[string]time.Time
	lastPrune    time.Time
	writtenUsage map[*v1alpha1.GateUsage]bool
	// down says of each GateProvider whether the last news of it was an outage.
	down map[types.UID]bool
	// records are the statuses of GateOverrides.
	records map[types.UID]*v1alpha1.GateOverrideStatus

	mu sync.Mutex
	// passed is what is not in records yet, by the override's name.
	passed map[string][]v1alpha1.PassedWorkload
}

type write struct {
	at         time.Time
	generation int64
}

// NewPublisher returns a Publisher that writes once it is Run.
func NewPublisher(writer client.Client, store *objects.Store, recorder events.EventRecorder, namespace string) *Publisher {
	return &Publisher{
		client: writer, store: store, events: recorder, namespace: namespace, latest: make(chan Snapshot, 1), lastWrite: map[types.UID]write{},
		lastBudget: map[string]time.Time{},
		records:    map[types.UID]*v1alpha1.GateOverrideStatus{}, passed: map[string][]v1alpha1.PassedWorkload{},
	}
}

// Publish replaces any Snapshot that is still waiting. It is for one goroutine, and never blocks.
func (p *Publisher) Publish(snapshot Snapshot) {
	select {
	case <-p.latest:
	default:
	}
	p.latest <- snapshot
}

// Run returns when ctx ends. A write that fails is made again with a later Snapshot.
func (p *Publisher) Run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case snapshot := <-p.latest:
			err := errors.Join(p.beat(ctx), p.budgets(ctx, snapshot), p.outages(ctx, snapshot),
				p.checks(ctx, snapshot), p.policies(ctx, snapshot), p.providers(ctx, snapshot), p.overrides(ctx, snapshot), p.pruneUsage(ctx))
			if err != nil && ctx.Err() == nil {
				log.FromContext(ctx).Error(err, "Could not write a status; trying again")
			}
			for uid := range p.lastWrite {
				if _, exists := snapshot.Generations[uid]; !exists {
					delete(p.lastWrite, uid)
				}
			}
		}
	}
}

func (s Snapshot) describes(object metav1.Object) bool {
	return s.Generations[object.GetUID()] == object.GetGeneration()
}

func (p *Publisher) checks(ctx context.Context, s Snapshot) error {
	checks, err := p.store.Checks(ctx)
	for i := range checks {
		if check := &checks[i]; s.describes(check) {
			wanted := check.Status.DeepCopy()
			if meta.SetStatusCondition(&wanted.Conditions, activeCondition(s.Checks[kueue.AdmissionCheckReference(check.Name)], check.Generation)) {
				err = errors.Join(err, p.write(ctx, check, &kueue.AdmissionCheck{}, wanted))
			}
		}
	}
	return err
}

func (p *Publisher) policies(ctx context.Context, s Snapshot) error {
	policies, err := p.store.Policies(ctx)
	for i := range policies {
		if object := &policies[i]; s.describes(object) && p.due(object) {
			wanted := policyStatus(object, s)
			if wanted.ControllerNamespace = p.namespace; !equality.Semantic.DeepEqual(wanted, object.Status) {
				err = errors.Join(err, p.write(ctx, object, objects.Untyped(objects.PolicyKind), wanted))
			}
		}
	}
	return err
}

func (p *Publisher) providers(ctx context.Context, s Snapshot) error {
	gateProviders, err := p.store.Providers(ctx)
	for i := range gateProviders {
		if object := &gateProviders[i]; s.describes(object) && p.due(object) {
			if wanted := providerStatus(ctx, object, s); !equality.Semantic.DeepEqual(wanted, object.Status) {
				err = errors.Join(err, p.write(ctx, object, objects.Untyped(objects.ProviderKind), wanted))
			}
		}
	}
	return err
}

func (p *Publisher) due(object metav1.Object) bool {
	last := p.lastWrite[object.GetUID()]
	return last.generation != object.GetGeneration() || time.Since(last.at) >= writeInterval
}

// write replaces the whole status. It names no version, as Kueue's finalizer would collide with a check's first one.
func (p *Publisher) write(ctx context.Context, object metav1.Object, blank client.Object, status any) error {
	body, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/uid", "value": object.GetUID()},
		{"op": "add", "path": "/status", "value": status},
	})
	if err != nil {
		return err
	}
	p.lastWrite[object.GetUID()] = write{time.Now(), object.GetGeneration()}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	blank.SetName(object.GetName())
	if err := p.client.Status().Patch(ctx, blank, client.RawPatch(types.JSONPatchType, body), client.FieldOwner("sluice")); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}
