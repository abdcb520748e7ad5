package expr

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"

	"sluice.dev/sluice/providers"
)

var (
	stringList = cel.ListType(cel.StringType)
	stringMap  = cel.MapType(cel.StringType, cel.StringType)
	// Amounts are dyn, not double, so that `requests['cpu'] == 0` passes the type checker.
	amountMap = cel.MapType(cel.StringType, cel.DynType)
)

type (
	workload = *providers.Workload
	podSet   = *providers.PodSet
)

var podSetType = &objectType[podSet]{cel.ObjectType("sluice.PodSet"), map[string]field[podSet]{
	"name":        {cel.StringType, func(p podSet) any { return p.Name }},
	"count":       {cel.IntType, func(p podSet) any { return p.Count }},
	"flavors":     {stringList, func(p podSet) any { return flavors(*p) }},
	"requests":    {amountMap, func(p podSet) any { return requests(*p) }},
	"nodeLabels":  {stringMap, func(p podSet) any { return p.NodeLabels }},
	"labels":      {stringMap, func(p podSet) any { return p.Labels }},
	"annotations": {stringMap, func(p podSet) any { return p.Annotations }},
}}

var workloadType = &objectType[workload]{cel.ObjectType("sluice.Workload"), map[string]field[workload]{
	"name":              {cel.StringType, func(w workload) any { return w.Name }},
	"namespace":         {cel.StringType, func(w workload) any { return w.Namespace }},
	"namespaceLabels":   {stringMap, func(w workload) any { return w.NamespaceLabels }},
	"labels":            {stringMap, func(w workload) any { return w.Labels }},
	"annotations":       {stringMap, func(w workload) any { return w.Annotations }},
	"localQueue":        {cel.StringType, func(w workload) any { return w.LocalQueue }},
	"clusterQueue":      {cel.StringType, func(w workload) any { return w.ClusterQueue }},
	"priority":          {cel.IntType, func(w workload) any { return w.Priority }},
	"priorityClass":     {cel.StringType, func(w workload) any { return w.PriorityClass }},
	"flavors":           {stringList, func(w workload) any { return flavors(w.PodSets...) }},
	"maxRunSeconds":     {cel.IntType, func(w workload) any { return int64(w.MaxRun.Seconds()) }},
	"flavorsByResource": {cel.MapType(cel.StringType, stringList), flavorsByResource},
	"pods":              {cel.IntType, pods},
	"requests":          {amountMap, func(w workload) any { return requests(w.PodSets...) }},
	"podSets":           {cel.ListType(podSetType.celType), podSets},
}}

func declareWorkload(env *cel.Env) (*cel.Env, error) {
	return cel.CustomTypeProvider(workloadType.declareIn(podSetType.declareIn(env.CELTypeProvider())))(env)
}

func pods(w workload) any {
	var total int64
	for _, set := range w.PodSets {
		total += int64(set.Count)
	}
	return total
}

func podSets(w workload) any {
	sets := make([]ref.Val, len(w.PodSets))
	for i := range w.PodSets {
		sets[i] = podSetType.of(&w.PodSets[i])
	}
	return sets
}

func flavors(sets ...providers.PodSet) []string {
	var names []string
	for _, set := range sets {
		for _, flavor := range set.Flavors {
			names = withName(names, flavor)
		}
	}
	return names
}

func flavorsByResource(w workload) any {
	byResource := map[string][]string{}
	for _, set := range w.PodSets {
		for resource, flavor := range set.Flavors {
			// Kueue also assigns a flavor to a request of zero, which is how a Job says that it wants no GPU.
			if amount, listed := set.Requests[resource]; !listed || !amount.IsZero() {
				byResource[string(resource)] = withName(byResource[string(resource)], flavor)
			}
		}
	}
	return withDefault(byResource, []string{})
}

func requests(sets ...providers.PodSet) ref.Val {
	totals := map[string]float64{}
	for _, set := range sets {
		for resource, amount := range set.Requests {
			totals[string(resource)] += amount.AsFloat64Slow()
		}
	}
	return withDefault(totals, 0.0)
}

func withName(sorted []string, name string) []string {
	if at, found := slices.BinarySearch(sorted, name); !found {
		return slices.Insert(sorted, at, name)
	}
	return sorted
}
