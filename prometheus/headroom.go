package prometheus

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/alike"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/providers"
)

const (
	// maxDemand is where a float64 stops counting in ones.
	maxDemand = 1 << 53
	// roundingSlack lets three claims of 0.1 fit in 0.3.
	roundingSlack = 1e-13
)

// A headroom hands out what a series says is free, less what was granted and the series cannot show yet.
type headroom struct {
	question
	demand *expr.Program[float64]
	settle time.Duration
	pool   string
	named  bool
	needs  alike.Pool[*need]
}

func newHeadroom(q question, spec v1alpha1.Headroom, provider string) (providers.Gate, error) {
	demand, err := expr.Number(v1alpha1.Expression(spec.Demand.String()))
	if err != nil {
		return nil, fmt.Errorf("headroom.demand: %w", err)
	}
	settle, err := spec.Settle.Or(0)
	if err != nil {
		return nil, fmt.Errorf("headroom.settle: %w", err)
	}
	// Spacing must not split a pool. Joining two by mistake only holds more.
	pool := "query/" + provider + "/" + text.Fingerprint(strings.Join(strings.Fields(q.promQL), ""))
	h := &headroom{question: q, demand: demand, settle: settle, needs: alike.NewPool[*need](), pool: pool}
	if spec.Pool != "" {
		h.pool, h.named = "named/"+spec.Pool, true
	}
	return h, nil
}

func (h *headroom) NamedResources() map[string][]string {
	named := h.question.NamedResources()
	named["headroom.demand"] = h.demand.Resources()
	return named
}

// A need is what one Workload wants of which series. With no amount, the gate does not apply.
type need struct {
	key    key
	amount float64
	err    error
}

func (h *headroom) needOf(workload *providers.Workload) *need {
	return providers.Memo(workload, h, func() *need {
		n := h.evaluate(workload)
		if n.err != nil {
			return &n
		}
		return h.needs.Share(fmt.Sprintf("%v %s", n.amount, n.key), &n)
	})
}

func (h *headroom) evaluate(workload *providers.Workload) need {
	keys, matchErr := h.match.keysFor(workload)
	if matchErr == nil && len(keys) == 0 {
		return need{}
	}
	amount, err := h.amountFor(workload)
	switch {
	case err != nil || amount == 0:
		return need{err: err}
	case matchErr != nil:
		return need{amount: amount, err: matchErr}
	case len(keys) > 1:
		return need{amount: amount, err: fmt.Errorf("match lists %d series, and headroom needs exactly one", len(keys))}
	default:
		return need{key: keys[0], amount: amount}
	}
}

func (h *headroom) amountFor(workload *providers.Workload) (float64, error) {
	amount, err := h.demand.Eval(workload)
	switch {
	case err != nil:
		return 0, fmt.Errorf("demand failed: %w", err)
	case math.IsNaN(amount):
		return 0, errors.New("demand is not a number")
	case amount < 0:
		return 0, fmt.Errorf("demand is negative: %s", text.Number(amount))
	case amount > maxDemand:
		return 0, fmt.Errorf("demand is too large: %s", text.Number(amount))
	default:
		return amount, nil
	}
}

func (h *headroom) Screen(workload *providers.Workload) (bool, error) {
	n := h.needOf(workload)
	return n.amount > 0, n.err
}

func (h *headroom) Prepare(reading providers.Reading, readAt time.Time, previous providers.Reading) providers.Reading {
	v := h.newView(reading, readAt, previous, func(g, _ *group) {
		sample := &g.samples[0]
		switch {
		case len(g.samples) > 1:
			g.verdict = providers.Verdict{Reason: "SeveralSeries", Message: providers.Textf(
				"the query gives %d series%s, and headroom needs exactly one", len(g.samples), absent{h.match, h.match.keyOf(sample.Metric)})}
		case sample.flaw != nil:
			g.verdict = *sample.flaw
		default:
			g.worst, g.verdict, g.identity = sample, providers.Verdict{State: providers.Open}, text.Fingerprint(sample.Metric.String())
		}
	})
	v.openToSome = h.fallback != nil && *h.fallback > 0
	for _, g := range v.groups {
		v.openToSome = v.openToSome || g.worst != nil && g.worst.Value > 0
	}
	return v
}

// part names a series within the pool. Gates with one query know it by its labels, whatever each matches on.
// Gates that share only a name may have other labels, and know it by the matched values.
// Pools and parts are fingerprints, as they are recorded where a job's owner can read them.
func (h *headroom) part(v *view, k key) string {
	switch {
	case h.named:
		return text.Fingerprint(string(k))
	case v == nil:
		return ""
	case v.groups[k] != nil:
		return v.groups[k].identity
	case k == "":
		return ""
	default:
		return text.Fingerprint(h.match.labelsOf(k).String())
	}
}

func (h *headroom) Claims(reading providers.Reading, workload *providers.Workload) []providers.Claim {
	n := h.needOf(workload)
	claim := providers.Claim{Pool: h.pool, Amount: n.amount, Settles: true, Settle: h.settle}
	// A running Workload whose series cannot be told counts against them all.
	if n.err == nil {
		v, _ := reading.(*view)
		claim.Part = h.part(v, n.key)
	}
	return []providers.Claim{claim}
}

// room is the state of one series' pool.
type room struct {
	value, claimed float64
	series         model.Metric
	readAt         time.Time
}

func (h *headroom) roomFor(v *view, k key, claims providers.Ledger) room {
	r := room{readAt: v.readAt}
	if g := v.groups[k]; g != nil {
		r.value, r.readAt, r.series = float64(g.worst.Value), g.worst.readAt, g.worst.Metric
	} else {
		r.value, r.series = *h.fallback, h.match.labelsOf(k)
	}
	// A value that stands in for an implausible one cannot show what has started since.
	if timed, ok := claims.(providers.TimedLedger); ok && r.readAt.Before(v.readAt) {
		claims = timed.Against(r.readAt)
	}
	r.claimed = claims.Claimed(h.pool, h.part(v, k))
	return r
}

func (r room) free() float64 { return r.value - r.claimed }

func (r room) words(forSeries string) string {
	line := fmt.Sprintf("%s free%s at %s", text.Number(max(0, r.free())), forSeries, text.Clock(r.readAt))
	if r.claimed > 0 {
		line += fmt.Sprintf(" (%s measured, less %s just granted)", text.Number(r.value), text.Number(r.claimed))
	} else if r.value < 0 {
		line += fmt.Sprintf(" (%s measured)", text.Number(r.value))
	}
	return line
}

// A request is a verdict's message. It costs one allocation where Textf would cost four, for every waiting Workload.
type request struct {
	amount float64
	room   room
	match  *matcher
}

func (r *request) String() string {
	return fmt.Sprintf("needs %s, %s", text.Number(r.amount), r.room.words(r.match.forOwner(r.room.series)))
}

func (h *headroom) Judge(reading providers.Reading, workload *providers.Workload, ledger providers.Ledger) providers.Verdict {
	v, isView := reading.(*view)
	n := h.needOf(workload)
	if !isView || n.err != nil {
		return providers.Verdict{}
	}
	if !h.usable(v, n.key) {
		return h.unknown(v, n.key)
	}
	r := h.roomFor(v, n.key, ledger)
	verdict := providers.Verdict{State: providers.Open, Reason: "Fits", Message: &request{n.amount, r, h.match}}
	if n.amount > r.free()+min(math.Abs(r.value)*roundingSlack, 1e-3) {
		verdict.State, verdict.Reason, verdict.Own = providers.Closed, "NoRoom", r.free() > 0 || v.openToSome && len(h.match.labels) > 0
	}
	return verdict
}

func (h *headroom) Describe(reading providers.Reading, ledger providers.Ledger) providers.Description {
	v, ok := reading.(*view)
	if !ok {
		return providers.Description{}
	}
	if len(v.keys) == 0 && h.fallback == nil {
		return providers.Description{Message: "the query gives no data"}
	}
	if v.wrongLabel != nil {
		return providers.Description{Message: v.wrongLabel.Message.String()}
	}
	var tightest room
	for i, k := range h.keysOrBlank(v) {
		if !h.usable(v, k) {
			return providers.Description{Message: inStatus(h.unknown(v, k).Message)}
		}
		if r := h.roomFor(v, k, ledger); i == 0 || r.free() < tightest.free() {
			tightest = r
		}
	}
	description := providers.Description{State: providers.Open, Value: &tightest.value, Claimed: &tightest.claimed,
		Headroom: new(tightest.free()), Bound: "at least claims plus demand", Message: tightest.words(forOperator(tightest.series))}
	if tightest.free() <= 0 {
		description.State = providers.Closed
	}
	return description
}
