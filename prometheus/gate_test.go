package prometheus_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/prometheus"
	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/contract"
)

// A fixture is a gate on a server that gives written replies, and the readings that it has taken, ten seconds apart.
type fixture struct {
	*testing.T
	handler    http.HandlerFunc
	connection providers.Connection
	gate       providers.Gate
	reading    providers.Reading
	now        time.Time
	ledger     *ledger.Ledger
}

func newFixture(t *testing.T, promQL string) *fixture {
	f := &fixture{T: t, now: time.Date(2027, 1, 5, 10, 2, 1, 0, time.UTC), ledger: ledger.New()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.handler(w, r) }))
	t.Cleanup(server.Close)
	var err error
	if f.connection, err = prometheus.Backend().Connect(v1alpha1.GateProviderSpec{Prometheus: &v1alpha1.Endpoint{URL: v1alpha1.URL(server.URL + "/select/0/prometheus/")}}, nil); err != nil {
		t.Fatal(err)
	}
	f.gate = f.build(promQL)
	return f
}

func (f *fixture) build(promQL string) providers.Gate {
	return gatetest.Build(f, prometheus.Type(), f.connection, `{provider: p, promql: {query: "a + b%\n", `+promQL+`}}`)
}

func (f *fixture) answer(status int, body string) {
	f.handler = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status); _, _ = fmt.Fprint(w, body) }
}

func success(resultType, result string) string {
	return `{"status": "success", "data": {"resultType": "` + resultType + `", "result": ` + result + `}}`
}

// vector takes series written as `label=value,label=value 91`, or as a bare number.
func vector(series ...string) string {
	var samples []string
	for _, s := range series {
		labels, value, labelled := strings.Cut(s, " ")
		metric := `"` + strings.NewReplacer("=", `":"`, ",", `","`).Replace(labels) + `"`
		if !labelled {
			metric, value = "", s
		}
		samples = append(samples, `{"metric": {`+metric+`}, "value": [1, "`+value+`"]}`)
	}
	return success("vector", "["+strings.Join(samples, ",")+"]")
}

func (f *fixture) read(body string) {
	f.Helper()
	f.answer(http.StatusOK, body)
	f.now = f.now.Add(10 * time.Second)
	f.reading = gatetest.Read(f, f.gate, f.now, f.reading)
}

func (f *fixture) judge(workload *providers.Workload) providers.Verdict {
	return f.gate.Judge(f.reading, workload, f.ledger.Against(f.now))
}

func (f *fixture) want(workload *providers.Workload, state providers.State, words string) {
	f.Helper()
	if verdict := f.judge(workload); verdict.State != state || !strings.Contains(verdict.Message.String(), words) {
		f.Errorf("want %s with %q, have %s with %q", state, words, verdict.State, verdict.Message)
	}
}

func TestContract(t *testing.T) {
	for _, promQL := range []string{"threshold: {above: 5}", "headroom: {demand: workload.pods, settle: 1m}"} {
		f := newFixture(t, promQL)
		f.answer(http.StatusOK, vector("namespace=a 10", "namespace=b 0"))
		contract.Test(t, contract.Subject{
			New:    func() providers.Gate { return f.build("match: {namespace: workload.namespace}, " + promQL) },
			Passes: func() *providers.Workload { return gatetest.Workload("a", 1) },
			Held:   func() *providers.Workload { return gatetest.Workload("b", 1) },
		})
	}
}

func TestThresholdVerdicts(t *testing.T) {
	const open, closed, unknown = providers.Open, providers.Closed, providers.Unknown
	const byFlavor = `match: {flavor: "['h100', 'l4']"}, threshold: {below: 85}`
	for name, c := range map[string]struct {
		spec, reply string
		state       providers.State
		words       string
	}{
		"below excludes its bound":       {"threshold: {below: 85}", vector("85"), closed, "85 at 10:02:11Z, needs below 85"},
		"atMost includes it":             {"threshold: {atMost: 85}", vector("85"), open, "at most 85"},
		"above excludes its bound":       {"threshold: {above: 0.8}", vector("0.8"), closed, "needs above 0.8"},
		"atLeast includes it":            {"threshold: {atLeast: 1e9}", vector("1e9"), open, "at least 1000000000"},
		"a range names its worst":        {"threshold: {above: 10, below: 20}", vector("n=a 21", "n=b 2"), closed, "2 at"},
		"a scalar is one series":         {"threshold: {below: 85}", success("scalar", `[1, "60"]`), open, "60 at"},
		"an old server's null is empty":  {"default: 0, threshold: {below: 85}", success("vector", "null"), open, "default"},
		"empty is not zero":              {"threshold: {below: 85}", vector(), unknown, "no data"},
		"NaN":                            {"threshold: {below: 85}", vector("NaN"), unknown, "NaN"},
		"+Inf":                           {"threshold: {above: 85}", vector("+Inf"), unknown, "+Inf"},
		"-Inf":                           {"threshold: {below: 85}", vector("-Inf"), unknown, "-Inf"},
		"a native histogram":             {"threshold: {below: 85}", success("vector", `[{"metric": {}, "histogram": [1, {"count": "1", "sum": "1"}]}]`), unknown, "native histogram"},
		"a default does not cover NaN":   {"default: 0, threshold: {below: 85}", vector("NaN"), unknown, "NaN"},
		"a default stands for no series": {"default: 90, threshold: {below: 85}", vector(), closed, "the default 90"},
		"every listed value needs one":   {byFlavor, vector("flavor=h100 60"), unknown, `no data for {flavor="l4"}`},
		"every matched series must pass": {byFlavor, vector("flavor=h100 86", "flavor=l4 60", "flavor=l4,gpu=1 90", "flavor=t4 99"), closed, `90 for {flavor="l4"} at`},
		"closed outranks unknown":        {byFlavor, vector("flavor=h100 NaN", "flavor=h100 90"), closed, "90"},
		"another's NaN does not matter":  {byFlavor, vector("flavor=h100 1", "flavor=l4 1", "flavor=t4 NaN"), open, ""},
		"an info is no warning":          {"threshold: {below: 85}", `{"warnings": ["PromQL info: not a counter"], "infos": ["x"], ` + vector("1")[1:], open, ""},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.spec)
			f.read(c.reply)
			f.want(gatetest.Workload("a", 1), c.state, c.words)
		})
	}
}

func TestHysteresisIsKeptForEachMatch(t *testing.T) {
	f := newFixture(t, "match: {namespace: workload.namespace}, threshold: {below: 85, hysteresis: 7}")
	for _, step := range []struct {
		value string
		state providers.State
	}{{"80", providers.Closed}, {"77", providers.Open}, {"84", providers.Open}, {"85", providers.Closed}, {"78", providers.Closed},
		{"70", providers.Open}, {"NaN", providers.Unknown}, {"80", providers.Closed}} {
		f.read(vector("namespace=a "+step.value, "namespace=b 0"))
		f.want(gatetest.Workload("a", 1), step.state, step.value)
		f.want(gatetest.Workload("b", 1), providers.Open, "")
	}
}

func TestAnEmptyMatchOrNoDemandMeansThatTheGateDoesNotApply(t *testing.T) {
	for _, spec := range []string{
		`match: {flavor: "workload.flavorsByResource['amd.com/gpu']"}, threshold: {below: 1}`,
		`match: {flavor: "workload.flavorsByResource['amd.com/gpu']"}, headroom: {demand: 1, settle: 1m}`,
		`headroom: {demand: "workload.requests['amd.com/gpu']", settle: 1m}`,
	} {
		if applies, err := newFixture(t, spec).gate.(providers.Screener).Screen(gatetest.Workload("a", 1)); applies || err != nil {
			t.Errorf("%s: %t, %v", spec, applies, err)
		}
	}
}

func TestUnknownCountsFromTheFirstOfAtLeastTwoBadReadings(t *testing.T) {
	f := newFixture(t, "threshold: {below: 85}")
	f.read(vector("90"))
	f.read(vector())
	lost := f.now
	if since := f.judge(gatetest.Workload("a", 1)).UnknownSince; !since.IsZero() {
		t.Errorf("after one bad reading: %s", since)
	}
	f.read(vector("NaN"))
	if since := f.judge(gatetest.Workload("a", 1)).UnknownSince; !since.Equal(lost) {
		t.Errorf("after two: %s, want %s", since, lost)
	}
}

func TestHeadroomPools(t *testing.T) {
	const demand = "headroom: {demand: workload.pods, settle: 1m"
	const byNamespace = "match: {namespace: workload.namespace}, "
	for name, c := range map[string]struct {
		holder, judge, reply, namespace, words string
	}{
		"one series is one pool":             {byNamespace + demand + "}", byNamespace + demand + "}", vector("namespace=a 5", "namespace=b 5"), "a", "1 free"},
		"another series is another":          {byNamespace + demand + "}", byNamespace + demand + "}", vector("namespace=a 5", "namespace=b 5"), "b", "5 free"},
		"however it is matched":              {byNamespace + demand + "}", demand + "}", vector("namespace=a 5"), "a", "1 free"},
		"a default is a pool too":            {byNamespace + "default: 5, " + demand + "}", byNamespace + "default: 5, " + demand + "}", vector(), "a", "1 free"},
		"a name joins gates that match not":  {demand + ", pool: x}", byNamespace + demand + ", pool: x}", vector("namespace=b 5"), "b", "1 free"},
		"a name parts a pool from its query": {demand + ", pool: x}", demand + "}", vector("5"), "a", "5 free"},
		"several series are no pool":         {demand + "}", demand + "}", vector("n=1 5", "n=2 5"), "a", "gives 2 series"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.holder)
			f.read(c.reply)
			for _, claim := range f.gate.(providers.Claimer).Claims(f.reading, gatetest.Workload("a", 4)) {
				f.ledger.Book(claim, time.Time{})
			}
			f.gate, f.reading = f.build(c.judge), nil
			f.read(c.reply)
			if verdict := f.judge(gatetest.Workload(c.namespace, 2)); !strings.Contains(verdict.Message.String(), c.words) || (verdict.State == providers.Open) != (c.words == "5 free") {
				t.Errorf("%s: %s", verdict.State, verdict.Message)
			}
		})
	}
}

func TestHeadroomShowsAValueBelowZero(t *testing.T) {
	f := newFixture(t, "headroom: {demand: '1', settle: 1m}")
	f.read(vector("-1"))
	f.want(gatetest.Workload("a", 1), providers.Closed, "(-1 measured)")
}

func TestAnErrorPageIsNotRepeated(t *testing.T) {
	f := newFixture(t, "threshold: {below: 1}")
	f.answer(500, "\n<!DOCTYPE html><html><body>Oops</body></html>")
	if _, err := f.gate.Read(t.Context()); err == nil || err.Error() != "the backend answered 500 Internal Server Error" {
		t.Errorf("have %v", err)
	}
}

func TestAQueryIsSentAgainIfItsIdleConnectionWasClosed(t *testing.T) {
	f := newFixture(t, "threshold: {below: 1}")
	var requests atomic.Int32
	f.handler = func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
		_, _ = fmt.Fprint(w, vector("0"))
	}
	gatetest.Read(t, f.gate, f.now, nil)
	gatetest.Read(t, f.gate, f.now, nil)
}

func TestFractionsThatAddUpFit(t *testing.T) {
	f := newFixture(t, "headroom: {demand: '0.1', settle: 1m}")
	f.read(vector("0.3"))
	for _, state := range []providers.State{providers.Open, providers.Open, providers.Open, providers.Closed} {
		f.want(gatetest.Workload("a", 1), state, "needs 0.1")
		f.ledger.Book(f.gate.(providers.Claimer).Claims(f.reading, gatetest.Workload("a", 1))[0], time.Time{})
	}
}

func TestEachUnusableReplyHasItsOwnExplanation(t *testing.T) {
	failure := func(words string) string { return `{"status": "error", "errorType": "x", "error": "` + words + `"}` }
	for _, c := range []struct {
		status                int
		body, summary, detail string
	}{
		{200, success("matrix", "[]"), "a matrix", "max_over_time"},
		{200, success("string", `[1, "x"]`), "a string", ""},
		{200, `{"warnings": ["store 10.1.1.1 is down"], ` + vector("1")[1:], "may be partial", "store 10.1.1.1"},
		{200, `{"isPartial": true, ` + vector("1")[1:], "is partial", ""},
		{200, success("vector", `[{"metric": {}}]`), "no value", ""},
		{200, success("vector", `[{"metric": {}, "value": [1, null]}]`), "no value", ""},
		{200, success("scalar", `null`), "no value", ""},
		{200, success("vector", `[{"metric": {}, "value": [1, "many"]}]`), "not a Prometheus query result", ""},
		{200, "<html>Sign in</html>", "not a Prometheus query result", "Sign in"},
		{200, vector("1")[:40], "not a Prometheus query result", ""},
		{200, vector(strings.Fields(strings.Repeat("1 ", 50_001))...), "more than 50,000 series", ""},
		{200, strings.Repeat(" ", 16<<20) + vector("1"), "larger than 16 MiB", ""},
		{400, failure("1:7: parse error: unclosed left parenthesis"), "refused: 1:7: parse error: unclosed left parenthesis", ""},
		{422, failure("duplicate series {namespace=rival}"), "could not be evaluated", "rival"},
		{503, failure("query timed out"), "503 Service Unavailable", "query timed out"},
		{403, `{"message": "signature expired"}`, "credentials with 403", "signature expired"},
		{404, "404 page not found", "path", ""},
	} {
		f := newFixture(t, "threshold: {below: 1}")
		f.answer(c.status, c.body)
		_, err := f.gate.Read(t.Context())
		if failure, _ := errors.AsType[*providers.ReadError](err); failure == nil || !strings.Contains(failure.Summary, c.summary) ||
			!strings.Contains(failure.Detail, c.detail) || c.detail != "" && strings.Contains(failure.Summary, c.detail) {
			t.Errorf("want %q with the detail %q, have %.300v", c.summary, c.detail, err)
		}
	}
}

func TestEachBackendIsAskedAsItNeeds(t *testing.T) {
	for name, refuses := range map[string]func(*http.Request) (int, string){
		"Thanos must not be partial": func(r *http.Request) (int, string) {
			return refuseIf(r.FormValue("partial_response") != "false", 500, "")
		},
		"VictoriaMetrics must not be partial": func(r *http.Request) (int, string) {
			return refuseIf(r.FormValue("deny_partial_response") != "1", 500, "")
		},
		"a proxy may allow only GET": func(r *http.Request) (int, string) { return refuseIf(r.Method != http.MethodGet, 405, "") },
		"Google refuses what it does not know": func(r *http.Request) (int, string) {
			return refuseIf(r.FormValue("partial_response")+r.FormValue("deny_partial_response") != "", 400,
				`{"error": {"code": 400, "message": "Unknown name \"partial_response\": Cannot bind query parameter."}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "threshold: {below: 1}")
			f.handler = func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/select/0/prometheus/api/v1/query" || r.FormValue("query") != "a + b%\n" || r.Form.Has("time") {
					t.Errorf("asked %s with %v", r.URL.Path, r.Form)
				}
				status, body := refuses(r)
				w.WriteHeader(status)
				_, _ = fmt.Fprint(w, body)
			}
			gatetest.Read(t, f.gate, f.now, nil)
		})
	}
}

func refuseIf(refuse bool, status int, body string) (int, string) {
	if refuse {
		return status, body
	}
	return http.StatusOK, vector("0")
}

func FuzzAReplyOpensTheGateOnlyIfItHoldsAValue(f *testing.F) {
	for _, seed := range []string{vector("n=a 0"), vector(), success("scalar", `[1, "0"]`), success("scalar", `[1]`), success("vector", `[null]`),
		success("vector", `[{"value": [1, "0"], "histogram": null}]`), success("vector", `[{"histogram": null}]`), `{"status": "success"}`, "null"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		fix := newFixture(t, "threshold: {below: 1}")
		fix.answer(http.StatusOK, reply)
		reading, err := fix.gate.Read(t.Context())
		if err != nil {
			return
		}
		fix.reading = fix.gate.(providers.Preparer).Prepare(reading, fix.now, nil)
		if fix.judge(gatetest.Workload("a", 1)).State == providers.Open && !strings.ContainsAny(reply, `0-\`) {
			t.Errorf("open on %q", reply)
		}
	})
}

func TestSpacingDoesNotSplitAPool(t *testing.T) {
	f := newFixture(t, "headroom: {demand: 1, settle: 1m}")
	tight := gatetest.Build(t, prometheus.Type(), f.connection, `{provider: p, promql: {query: "a+b%", headroom: {demand: 1, settle: 1m}}}`)
	pool := func(gate providers.Gate) string {
		return gate.(providers.Claimer).Claims(nil, gatetest.Workload("a", 1))[0].Pool
	}
	if pool(f.gate) != pool(tight) {
		t.Errorf("%q and %q", pool(f.gate), pool(tight))
	}
}

// Pools and parts are stored in Workloads, so a later release must name them the same.
func TestPoolsAndPartsKeepTheirNames(t *testing.T) {
	for more, want := range map[string]string{"": "query/p/144b6bb9819a3930 c3324e214cd30be1", ", pool: seats": "named/seats 8dd06b5ab6b59425"} {
		f := newFixture(t, "match: {namespace: workload.namespace}, headroom: {demand: 1, settle: 1m"+more+"}")
		f.answer(http.StatusOK, vector("namespace=a 5"))
		claim := f.gate.(providers.Claimer).Claims(gatetest.Read(t, f.gate, f.now, nil), gatetest.Workload("a", 1))[0]
		if have := claim.Pool + " " + claim.Part; have != want {
			t.Errorf("have %q, want %q", have, want)
		}
	}
}
