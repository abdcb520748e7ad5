package engine

import (
	"time"

	"sluice.dev/sluice/internal/judge"
	"sluice.dev/sluice/internal/pause"
	"sluice.dev/sluice/providers"
)

// An excess has lasted for its gate's `after`.
type excess struct {
	providers.Excess
	pauser  judge.Pauser
	reading pause.Reading
	since   time.Time
	need    pause.Need
}

func (x *excess) room() pause.Room { return pause.Room{Pool: x.Pool, Part: x.Part} }

// shownUntil is the time up to which the reading surely shows what has stopped.
func (x *excess) shownUntil() time.Time { return x.reading.At.Add(-x.Settle) }

// lastingExcesses takes each gate's reading. It leaves out the excesses that the runs which are ending will cover.
func (p *pass) lastingExcesses() (enforced, reported []excess) {
	var all []excess
	for gate := range p.engine.pausing.gates {
		all = append(all, p.lastingOf(gate)...)
	}
	ending := p.stopsFor(all)
	for _, x := range all {
		x.pauser.Report.Over = append(x.pauser.Report.Over, x.Message)
		x.need.Amount = max(0, x.need.Amount-ending.unseen(&x))
		switch {
		case !x.need.Every && x.need.Amount == 0:
		case x.pauser.Policy.OnlyReports():
			reported = append(reported, x)
		default:
			enforced = append(enforced, x)
		}
	}
	return enforced, reported
}

func (p *pass) stopsFor(excesses []excess) stops {
	var earliest time.Time
	for _, x := range excesses {
		if !x.need.Every && (earliest.IsZero() || x.shownUntil().Before(earliest)) {
			earliest = x.shownUntil()
		}
	}
	if earliest.IsZero() {
		return nil
	}
	return p.stopsAfter(earliest)
}

// lastingOf is for the gate with that index.
func (p *pass) lastingOf(gate int) (lasting []excess) {
	g, pauser := &p.engine.pausing.gates[gate], p.pauses.pausers[gate]
	reading, all := pauser.Read()
	g.spells = g.spells.With(reading, g.gate.Pause.After)
	if g.queues == 0 || pauser.IsOpenedToAll() {
		return nil
	}
	for _, one := range all {
		x := excess{Excess: one, pauser: pauser, reading: reading}
		since, amount, lasted := g.spells.Lasted(x.room(), g.gate.Pause.After)
		if !lasted {
			pauser.Report.Coming = one.Message
		} else {
			x.since, x.need = since, pause.Need{Every: one.Amount == 0, Amount: amount, Gate: gate}
			lasting = append(lasting, x)
		}
	}
	return lasting
}
