package policy

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/providers"
)

const whenField = "when"

// CoveredResources lists, in order, the resources that any of the queues covers. No job is admitted with another.
func CoveredResources(queues []kueue.ClusterQueue) (covered []string) {
	for i := range queues {
		for _, group := range queues[i].Spec.ResourceGroups {
			for _, name := range group.CoveredResources {
				covered = append(covered, string(name))
			}
		}
	}
	slices.Sort(covered)
	return slices.Compact(covered)
}

// NamesResources reports whether the gate's spec names any.
func (g *Gate) NamesResources() bool {
	for _, names := range g.resources {
		if len(names) > 0 {
			return true
		}
	}
	return false
}

// A Misspelling is a resource that a gate names and no ClusterQueue covers.
type Misspelling struct {
	Gate *Gate
	// Blinds is set if its field names no resource that is covered. The field is then the same for every job.
	Blinds bool

	index                int
	field, name, nearest string
}

// Words leave out which gate it is.
func (m *Misspelling) Words() string {
	return fmt.Sprintf("%s: no ClusterQueue covers %q; the nearest that one does is %q", m.field, m.name, m.nearest)
}

func (m *Misspelling) Error() string { return fmt.Sprintf("spec.gates[%d].%s", m.index, m.Words()) }

// Concerns reports whether a Workload may be one that the gate was meant for.
func (m *Misspelling) Concerns(workload *providers.Workload) bool {
	return m.field == whenField || m.Gate.evaluateWhen(workload).Applies
}

// Blinding returns the misspelling that keeps a gate from judging, or nil.
func (p *Policy) Blinding(gate *Gate) (found *Misspelling) {
	for _, m := range p.Misspellings {
		if m.Gate == gate && m.Blinds && (found == nil || m.field == whenField) {
			found = m
		}
	}
	return found
}

// misspellings finds none before there is any ClusterQueue, as a policy is applied first.
func misspellings(gates []*Gate, covered []string) (found []*Misspelling) {
	if len(covered) == 0 {
		return nil
	}
	isKnown := func(name string) bool { return name == string(corev1.ResourcePods) || slices.Contains(covered, name) }
	for i, gate := range gates {
		reported := map[string]bool{}
		for _, field := range slices.Sorted(maps.Keys(gate.resources)) {
			names := gate.resources[field]
			blinds := !slices.ContainsFunc(names, isKnown)
			for _, name := range slices.DeleteFunc(slices.Clone(names), isKnown) {
				if blinds || !reported[name] {
					found = append(found, &Misspelling{gate, blinds, i, field, name, nearest(name, covered)})
				}
				reported[name] = true
			}
		}
	}
	return found
}

// nearest also tries each name without its domain, or gpu would be nearest to cpu.
func nearest(name string, covered []string) string {
	name = strings.ToLower(name)
	distance := func(other string) int {
		return min(levenshtein.ComputeDistance(name, other), levenshtein.ComputeDistance(name, path.Base(other)))
	}
	return slices.MinFunc(covered, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}
