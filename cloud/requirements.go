package cloud

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/cloud/internal/account"
)

// requirements are on the labels of a Node that may not exist yet, which the scheduler's own matching cannot judge.
type requirements []corev1.NodeSelectorRequirement

func labelIs(key, value string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
}

// alternativesOf gives one for each term of the affinity. A Node must meet any one of them.
func alternativesOf(selector map[string]string, affinity *corev1.NodeSelector) (alternatives []requirements) {
	var common requirements
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		common = append(common, labelIs(key, selector[key]))
	}
	if affinity == nil {
		return []requirements{common}
	}
	for _, term := range affinity.NodeSelectorTerms {
		alternatives = append(alternatives, slices.Concat(common, term.MatchExpressions))
	}
	return alternatives
}

// allows takes an empty value for a label that is absent.
func allows(r corev1.NodeSelectorRequirement, value string) bool {
	switch r.Operator {
	case corev1.NodeSelectorOpIn:
		return slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpNotIn:
		return !slices.Contains(r.Values, value)
	case corev1.NodeSelectorOpExists:
		return value != ""
	case corev1.NodeSelectorOpDoesNotExist:
		return value == ""
	default:
		have, err := strconv.Atoi(value)
		if err != nil || len(r.Values) != 1 {
			return false
		}
		bound, _ := strconv.Atoi(r.Values[0])
		// Gte and Lte are Karpenter's.
		return r.Operator == "Gt" && have > bound || r.Operator == "Gte" && have >= bound || r.Operator == "Lt" && have < bound || r.Operator == "Lte" && have <= bound
	}
}

// canBeMet reports whether a Node with the known labels can meet them all. Any other label is absent, unless it is free
// to take any value.
func (rs requirements) canBeMet(known map[string]string, free func(label string) bool) bool {
	for _, r := range rs {
		suitsAll := func(value string) bool {
			return !slices.ContainsFunc(rs, func(other corev1.NodeSelectorRequirement) bool { return other.Key == r.Key && !allows(other, value) })
		}
		if value, isKnown := known[r.Key]; isKnown || !free(r.Key) {
			if !allows(r, value) {
				return false
			}
		} else if r.Operator == corev1.NodeSelectorOpIn && !slices.ContainsFunc(r.Values, suitsAll) {
			return false
		}
	}
	return true
}

func (rs requirements) mention(label string) bool {
	return slices.ContainsFunc(rs, func(r corev1.NodeSelectorRequirement) bool { return r.Key == label })
}

// capacitiesOf gives the capacity types that an affinity asks for, if any.
func capacitiesOf(affinity *corev1.NodeSelector, labels account.Labels) (capacities []v1alpha1.CapacityType) {
	for _, term := range alternativesOf(nil, affinity) {
		before := len(capacities)
		for _, r := range term {
			values := r.Values
			if r.Operator == corev1.NodeSelectorOpExists {
				values = []string{"true"}
			}
			for _, value := range values {
				switch named := labels.PoolOf(map[string]string{r.Key: value}).Capacity; {
				case named == "":
				case r.Operator != corev1.NodeSelectorOpNotIn:
					capacities = append(capacities, named)
				case named == v1alpha1.CapacityOnDemand:
					capacities = append(capacities, v1alpha1.CapacitySpot)
				}
			}
		}
		if len(capacities) == before {
			// This term takes any.
			return nil
		}
	}
	slices.Sort(capacities)
	return slices.Compact(capacities)
}
