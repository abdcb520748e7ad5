package schedule

import "sluice.dev/sluice/providers"

var _ providers.Pauser = (*gate)(nil)

// Excesses goes by a job that takes no time, so that mustFinish stops none.
func (g *gate) Excesses(reading providers.Reading) []providers.Excess {
	m, ok := reading.(*moment)
	if !ok {
		return nil
	}
	verdict := momentOf(g.sure, m.now, false).verdict(0)
	if verdict.State != providers.Closed {
		return nil
	}
	return []providers.Excess{{Message: verdict.Message}}
}
