package status

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/judge"
)

// mostDue is as many as the schema allows.
const mostDue = 50

// pauseStatus is nil for a gate with no pause.
func pauseStatus(report *judge.PauseReport) *v1alpha1.PauseStatus {
	if report == nil {
		return nil
	}
	return &v1alpha1.PauseStatus{
		Paused: int32(report.Paused), Due: int32(len(report.Due)), DueWorkloads: report.Due[:min(len(report.Due), mostDue)],
		Shortfall: report.Shortfall, Message: report.Message,
	}
}
