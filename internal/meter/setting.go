package meter

import (
	"cmp"
	"maps"
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/queues"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// A Setting is what a rate depends on, apart from the Workload.
type Setting struct {
	Checks  policy.Checks
	Cluster workload.Cluster
	Queues  queues.Set
}

func (s Setting) budgets() []*providers.Budget {
	return s.budgetsOf(slices.Sorted(maps.Keys(s.Checks)))
}

// askedBudgets are those of the checks that some ClusterQueue lists.
func (s Setting) askedBudgets() []*providers.Budget {
	unlisted := func(check kueue.AdmissionCheckReference) bool {
		return len(s.budgetGates([]kueue.AdmissionCheckReference{check})) == 0 || !s.Queues.Lists(check)
	}
	return s.budgetsOf(slices.DeleteFunc(slices.Sorted(maps.Keys(s.Checks)), unlisted))
}

func (s Setting) budgetsOf(checks []kueue.AdmissionCheckReference) (budgets []*providers.Budget) {
	for _, gate := range s.budgetGates(checks) {
		budgets = append(budgets, gate.Budget())
	}
	return budgets
}

func (s Setting) budgetGates(checks []kueue.AdmissionCheckReference) (gates []*policy.Gate) {
	for _, name := range checks {
		if s.Checks[name] == nil {
			continue
		}
		for _, gate := range s.Checks[name].Gates {
			if gate.Budget() != nil && !slices.Contains(gates, gate) {
				gates = append(gates, gate)
			}
		}
	}
	return gates
}

// checksOn names a Workload's own checks and its queue's, with those that a bypass has taken out.
func (s Setting) checksOn(wl *workload.Digest) (names []kueue.AdmissionCheckReference) {
	for _, entry := range wl.Checks {
		names = append(names, entry.Name)
	}
	given := assignmentOf(wl)
	waitsIn, _ := s.Queues.Of(wl)
	if queue := cmp.Or(s.Queues.ByName[given.ClusterQueue], waitsIn); queue != nil {
		names = append(names, queue.ChecksFor(given)...)
		names = append(names, queue.BypassedFor(given)...)
	}
	return names
}

// assignmentOf is what a Workload runs on, or ran on as far as an eviction has left that known.
func assignmentOf(wl *workload.Digest) *workload.Assignment {
	if given := wl.JudgedOn(); given != nil {
		return given
	}
	if wl.Decision != nil && wl.Decision.Admission != nil {
		return wl.Decision.Admission
	}
	return &workload.Assignment{}
}

// A quote is a rate, and what it was worked out from.
type quote struct {
	wl              *workload.Digest
	gates           []*policy.Gate
	namespaceLabels map[string]string
	rate            []ledger.Claim
}

func (q *quote) rateOf(wl *workload.Digest, s Setting, book *Book) []ledger.Claim {
	gates, labels := s.budgetGates(s.checksOn(wl)), s.Cluster.Namespaces[wl.Namespace]
	if q.wl != wl || !slices.Equal(q.gates, gates) || !maps.Equal(q.namespaceLabels, labels) {
		*q = quote{wl, gates, labels, book.rateUnder(gates, s.viewOf(wl), grantOf(wl), q.rate)}
	}
	return q.rate
}

func (s Setting) rateOfAllPods(wl *workload.Digest, book *Book) []ledger.Claim {
	return book.rateUnder(s.budgetGates(s.checksOn(wl)), workload.WithAllPods(s.viewOf(wl)), grantOf(wl), nil)
}

// viewOf ignores faults, since what runs is charged whatever is wrong with it.
func (s Setting) viewOf(wl *workload.Digest) *providers.Workload {
	view, _ := s.Cluster.View(wl, assignmentOf(wl))
	return view
}
