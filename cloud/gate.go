package cloud

import (
	"cmp"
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
	return providers.Type{Name: "cloud", Backends: v1alpha1.CloudBackends(), New: newGate, DefaultTTL: time.Minute, CheckFlavors: checkFlavors}
}

// checkFlavors finds a misspelt flavor, which leaves the real one without its pool.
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
	// projects are the others whose reservations the pools name.
	ignored, projects []string
	holdUncovered     bool
	shapes            alike.Pool[*shape]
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
	g.holdUncovered = spec.Uncovered != v1alpha1.UncoveredPass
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
		if p.Project, err = source.OtherProject(p.Project); err != nil {
			return nil, fmt.Errorf("pools[%d].project: %w", i, err)
		}
		if g.pools[p.Flavor] = p; p.Project != "" && !slices.Contains(g.projects, p.Project) {
			g.projects = append(g.projects, p.Project)
		}
	}
	return g, nil
}

// Key is the same for most gates, as a reading covers the whole region.
func (g *gate) Key() string { return fmt.Sprint("account", g.projects) }

func (g *gate) Read(ctx context.Context) (providers.Reading, error) {
	return g.source.Read(ctx, account.Request{LimitsFor: limitTTLs * g.ttl, Projects: g.projects})
}

// Prepare gives a survey of no Nodes, which stands where there is no cluster.
func (g *gate) Prepare(shared providers.Reading, readAt time.Time, previous providers.Reading) providers.Reading {
	snapshot, _ := shared.(*account.Snapshot)
	r := &reading{Snapshot: snapshot, at: readAt, unknownSince: map[string]time.Time{}, types: map[v1alpha1.Accelerator]map[string]map[string]string{}}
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
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.grants)
	return s
}

// surveyOf is nil if there is no reading.
func surveyOf(r providers.Reading) *survey {
	s, _ := r.(*survey)
	return s
}

// Screen goes by the last survey, so that `uncovered: Pass` holds good while reads fail, too.
func (g *gate) Screen(workload *providers.Workload) (bool, error) {
	j, s := g.jobOf(workload), g.last.Load()
	if j.err != nil || s == nil || s.fleet == nil {
		return len(j.sets) > 0, j.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(j.sets, func(set podSet) bool { return !s.ignores(set.shape) }), nil
}

// Claims gives one claim that carries the job, and one on each pod set's likeliest quota, by which StrictFIFO keeps places.
func (g *gate) Claims(r providers.Reading, workload *providers.Workload) []providers.Claim {
	j := g.jobOf(workload)
	if len(j.sets) == 0 {
		return nil
	}
	claims, accountID := make([]providers.Claim, 1, 1+len(j.sets)), ""
	if s := surveyOf(r); s != nil && s.fleet != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		accountID = s.ID
		// A granted job whose pods are so late that they outlast their only Block still takes its machines.
		lasting := s.forRunTime(j, workload.MaxRun)
		if lasting != j && !slices.ContainsFunc(lasting.sets, s.hasNoMachines) {
			j = lasting
		}
		for _, set := range j.sets {
			if ranked := s.rank(set.shape, set.pods); len(ranked) > 0 {
				claims = append(claims, providers.Claim{Pool: ranked[0].pool.line, Amount: float64(set.pods)})
			}
		}
	}
	claims[0] = providers.Claim{Pool: g.scope, Part: j.name, Amount: float64(j.pods), Detail: claim{j, accountID}, Note: j.note}
	return claims
}

// A claim's account is empty while its gate has no reading. It then counts against every account.
type claim struct {
	*job
	account string
}

var unlisted = providers.Verdict{Reason: "NoAnswerYet", Unanswered: true, Message: providers.Textf("the cluster's Nodes and Pods have not been listed yet")}

func (g *gate) Judge(r providers.Reading, workload *providers.Workload, ledger providers.Ledger) providers.Verdict {
	s, j := surveyOf(r), g.jobOf(workload)
	switch {
	case s == nil || j.err != nil || len(j.sets) == 0:
		return providers.Verdict{}
	case s.fleet == nil:
		return unlisted
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	granted, tried := s.grantsIn(ledger)
	return granted.judge(s.forRunTime(j, workload.MaxRun), tried)
}

func (g *gate) Describe(r providers.Reading, ledger providers.Ledger) providers.Description {
	s := surveyOf(r)
	if s == nil || s.fleet == nil {
		return providers.Description{Message: unlisted.Message.String()}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	granted, _ := s.grantsIn(ledger)
	return granted.plan.describe()
}

func (g *gate) Uncovered(r providers.Reading, flavor string, nodeLabels map[string]string) string {
	s := surveyOf(r)
	if s == nil || s.fleet == nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.uncovered(flavor, nodeLabels), s.misnamed(flavor, nodeLabels))
}
