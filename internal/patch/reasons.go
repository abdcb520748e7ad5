package patch

import (
	"slices"

	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/judge"
)

const (
	reasonOpen            = "Open"
	reasonWoken           = "Woken"
	reasonReservationLost = "ReservationLost"
)

// Reasons lists those that an Answer can have, by its state.
func Reasons() map[kueue.CheckState][]string {
	holding := []string{
		"GateClosed", "GateUnknown", string(judge.ExpressionFailed), string(judge.RampUp), string(judge.InLine), string(judge.Over),
		string(judge.OverrideClosed), string(judge.InvalidPolicy), string(judge.InvalidAdmission), string(judge.Crashed),
	}
	return map[kueue.CheckState][]string{
		kueue.CheckStateReady:    {reasonOpen, ReasonShadowHold, string(judge.ByOnUnknown), string(judge.ByDeadline), string(judge.ByOverride)},
		kueue.CheckStateRejected: {string(judge.ByDeadline)},
		kueue.CheckStatePending:  slices.Concat(holding, []string{reasonWoken, ReasonSteered, reasonReservationLost}),
		kueue.CheckStateRetry:    holding,
		StateQueued:              holding,
		StateParked:              holding,
		StatePaused:              {string(judge.Over)},
	}
}
