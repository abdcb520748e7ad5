// Package cloud is the cloud gate: it turns pods into nodes and nodes into quota, the same way for every vendor.
//
// Adding a Workload's demand to the cloud's usage would both admit too much, since launches show late, and deadlock,
// since idle Nodes use quota. So the gate packs every granted pod that is not on a Node yet into the room that Nodes
// have, and charges only the Nodes that must be added, and those that the cloud's last answer missed.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/providers"
)

const (
	// limitTTLs is for how many TTLs a quota's limit is kept.
	limitTTLs = 5
	// defaultEndMargin is when Karpenter begins to drain the nodes of a Capacity Block.
	defaultEndMargin = 10 * time.Minute
)

// Type builds cloud gates.
func Type() providers.Type {
	return providers.Type{Name: "cloud", Backends: []string{"aws", "gcp"}, New: newGate, DefaultTTL: time.Minute, CheckFlavors: checkFlavors}
}

// checkFlavors finds a misspelt flavor, which would let the real one pass unchecked.
func checkFlavors(spec v1alpha1.Gate, exists func(string) bool) error {
	for i, pool := range spec.Cloud.Pools {
		if !exists(pool.Flavor) {
			return fmt.Errorf("pools[%d].flavor: ResourceFlavor %q does not exist, so this pool holds nothing", i, pool.Flavor)
		}
	}
	return nil
}

type gate struct {
	source account.Source
	// scope is the ledger's pool for every gate on this vendor's region, whatever its policy or provider.
	scope     string
	ttl       time.Duration
	endMargin time.Duration
	pools     map[string]v1alpha1.CloudPool
	ignored   []string
	shapes    alike.Pool[*shape]
	// last is reused while neither the reading nor the fleet changes.
	last atomic.Pointer[survey]
}

func newGate(config providers.Config) (providers.Gate, error) {
	source, ok := config.Connection.(account.Source)
	if !ok {
		return nil, errors.New("provider: is not a cloud")
	}
	spec := config.Spec.Cloud
	g := &gate{source: source, scope: "cloud/" + source.Scope(), ttl: config.TTL, ignored: spec.IgnoreQuotas, shapes: alike.NewPool[*shape](), pools: map[string]v1alpha1.CloudPool{}}
	var err error
	if g.endMargin, err = spec.EndMargin.Or(defaultEndMargin); err != nil {
		return nil, fmt.Errorf("endMargin: %w", err)
	}
	for i, p := range spec.Pools {
		for _, name := range slices.Sorted(maps.Keys(p.Allocatable)) {
			if amount := p.Allocatable[name]; amount.Sign() < 0 {
				return nil, fmt.Errorf("pools[%d].allocatable.%s: must not be negative", i, name)
			}
		}
		g.pools[p.Flavor] = p
	}
	return g, nil
}

// Key is the same for all gates, as a reading covers the whole region.
func (*gate) Key() string { return "account" }

func (g *gate) Read(ctx context.Context) (providers.Reading, error) {
	return g.source.Read(ctx, limitTTLs*g.ttl)
}

// Prepare gives a survey of no Nodes, which stands where there is no cluster.
func (g *gate) Prepare(shared providers.Reading, readAt time.Time, previous providers.Reading) providers.Reading {
	snapshot, _ := shared.(*account.Snapshot)
	r := &reading{Snapshot: snapshot, at: readAt, unknownSince: map[string]time.Time{}}
	for id, quota := range snapshot.Quotas {
		if quota.Unknown == "" {
			continue
		}
		r.unknownSince[id] = readAt
		if before, ok := previous.(*survey); ok && !before.unknownSince[id].IsZero() {
			r.unknownSince[id] = before.unknownSince[id]
		}
	}
	return newSurvey(g, r, &providers.Fleet{})
}

func (g *gate) Survey(prepared providers.Reading, fleet *providers.Fleet) providers.Reading {
	r := surveyOf(prepared).reading
	s := g.last.Load()
	if s == nil || s.reading != r || s.fleet != fleet {
		s = newSurvey(g, r, fleet)
		g.last.Store(s)
	}
	return s
}

// surveyOf is nil if there is no reading.
func surveyOf(r providers.Reading) *survey {
	s, _ := r.(*survey)
	return s
}

func (g *gate) Screen(workload *providers.Workload) (bool, error) {
	o := g.orderOf(workload)
	return len(o.demands) > 0, o.err
}

// Claims gives one claim that carries the order, and one on each pool's own quota, by which StrictFIFO keeps places.
func (g *gate) Claims(r providers.Reading, workload *providers.Workload) []providers.Claim {
	o := g.orderOf(workload)
	if len(o.demands) == 0 {
		return nil
	}
	claims := append(make([]providers.Claim, 0, 1+len(o.demands)), providers.Claim{Pool: g.scope, Part: o.name, Amount: float64(o.pods), Detail: claim{order: o}, Note: o.note})
	if s := surveyOf(r); s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		claims[0].Detail = claim{o, s.ID}
		for _, d := range o.demands {
			claims = append(claims, providers.Claim{Pool: s.offerOf(d.shape.pool).line, Amount: float64(d.pods)})
		}
	}
	return claims
}

// A claim's account is empty while its gate has no reading. It then counts against every account.
type claim struct {
	*order
	account string
}

var unlisted = providers.Verdict{Reason: "NoAnswerYet", Unanswered: true, Message: providers.Textf("the cluster's Nodes and Pods have not been listed yet")}

func (g *gate) Judge(r providers.Reading, workload *providers.Workload, ledger providers.Ledger) providers.Verdict {
	s, o := surveyOf(r), g.orderOf(workload)
	switch {
	case s == nil || o.err != nil:
		return providers.Verdict{}
	case s.fleet == nil:
		return unlisted
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t, tried := s.tallyOf(ledger)
	return t.judge(o, tried)
}

func (g *gate) Describe(r providers.Reading, ledger providers.Ledger) providers.Description {
	s := surveyOf(r)
	if s == nil || s.fleet == nil {
		return providers.Description{Message: unlisted.Message.String()}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t, _ := s.tallyOf(ledger)
	return t.describe()
}
