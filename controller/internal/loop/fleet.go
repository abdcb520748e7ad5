package loop

import (
	"context"
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
)

// surveyFleet fixes the Nodes and Pods of the next pass, and watches them only while a gate in use asks.
func (l *Loop) surveyFleet(ctx context.Context) {
	wanted := false
	for _, p := range l.config.checks {
		wanted = wanted || len(p.Faults) == 0 && slices.ContainsFunc(p.Gates, (*policy.Gate).Surveys)
	}
	switch {
	case wanted && l.fleetWatch == nil:
		l.fleetWatch = objects.WatchFleet(ctx, l.Core, l.inbox.alert)
	case !wanted && l.fleetWatch != nil:
		l.fleetWatch.Stop()
		l.fleetWatch, l.fleet = nil, nil
	}
	if wanted {
		l.fleet = l.fleetWatch.Fleet()
	}
}

func (l *Loop) snapshotOf(gate *policy.Gate) readings.Snapshot {
	return gate.Survey(l.config.snapshotOf(gate), l.fleet)
}

// uncovered is as of the last pass.
func (l *Loop) uncovered() map[string][]v1alpha1.UncoveredFlavor {
	byPolicy := map[string][]v1alpha1.UncoveredFlavor{}
	for _, p := range l.config.checks {
		flavors := l.queues.FlavorsUnder(func(check kueue.AdmissionCheckReference) bool { return l.config.checks[check] == p })
		byPolicy[p.Name] = l.engine.Round().Uncovered(p, flavors, l.cluster.Flavors)
	}
	return byPolicy
}
