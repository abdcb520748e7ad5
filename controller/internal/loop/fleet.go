package loop

import (
	"context"

	"sluice.dev/sluice/controller/internal/objects"
	"sluice.dev/sluice/internal/policy"
	"sluice.dev/sluice/internal/readings"
)

// surveyFleet fixes the Nodes and Pods of the next pass, and watches them only while a gate in use asks.
func (l *Loop) surveyFleet(ctx context.Context) {
	wanted := false
	for gate := range l.config.subscriptions {
		wanted = wanted || gate.Surveys()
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
