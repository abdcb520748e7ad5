package query

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/replay"
	"sluice.dev/sluice/internal/webclient"
)

func TestHistoryIsReadWithinMimirsLimitAndDespiteAWarningAboutSort(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, _ := strconv.Atoi(r.FormValue("start"))
		if end, _ := strconv.Atoi(r.FormValue("end")); end-start > 30 {
			w.WriteHeader(http.StatusUnprocessableEntity)
			_, _ = fmt.Fprint(w, `{"status": "error", "error": "the query exceeded the maximum number of chunks (limit: 2000000 chunks)"}`)
			return
		}
		_, _ = fmt.Fprint(w, `{"status": "success", "data": {"resultType": "matrix", "result": []},
			"warnings": ["PromQL warning: sort is ineffective for range queries since results are always ordered by labels (1:1)"]}`)
	}))
	defer server.Close()
	web, err := webclient.New(v1alpha1.Endpoint{URL: v1alpha1.URL(server.URL)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	visited, span := 0, replay.Span{Start: time.Unix(1000, 0), Step: time.Second, Steps: 200}
	err = (&Client{Web: web}).Range(t.Context(), "sort(up)", span, time.Minute, func(int, model.Vector) { visited++ })
	if err != nil || visited != span.Steps {
		t.Errorf("visited %d steps, with %v", visited, err)
	}
}

func TestAzureMonitorIsNeverAskedForTwoDays(t *testing.T) {
	var longest time.Duration
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, _ := strconv.Atoi(r.FormValue("start"))
		end, _ := strconv.Atoi(r.FormValue("end"))
		longest = max(longest, time.Duration(end-start)*time.Second)
		_, _ = fmt.Fprint(w, `{"status": "success", "data": {"resultType": "matrix", "result": []}}`)
	}))
	defer server.Close()
	web, err := webclient.New(v1alpha1.Endpoint{URL: v1alpha1.URL(server.URL)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	visited, span := 0, replay.Span{Start: time.Unix(1000, 0), Step: time.Hour, Steps: 90 * 24}
	err = (&Client{Web: web, AzureMonitor: true}).Range(t.Context(), "up", span, time.Minute, func(int, model.Vector) { visited++ })
	if err != nil || visited != span.Steps || longest >= 48*time.Hour {
		t.Errorf("visited %d steps, at most %s at a time, with %v", visited, longest, err)
	}
}
