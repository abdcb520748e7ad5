package workload_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	schedulingv1 "k8s.io/api/scheduling/v1"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/workload"
)

// storedRecord is the annotation in format 1. Every later release must read it.
const storedRecord = `{"version":1,"heldSince":"2027-01-05T09:00:00Z","attempts":3,"reservedAt":"2027-01-05T09:10:00Z","requeueAt":"2027-01-05T09:14:00Z",` +
	`"checks":["training"],"admission":{"clusterQueue":"gpu","podSets":[{"name":"main","count":2,"flavors":{"cpu":"h100"},"usage":{"cpu":"1500m"}}]}}`

var cluster = workload.Cluster{Flavors: map[string]map[string]string{"h100": nil}}

func annotated(record string) *kueue.Workload {
	wl := &kueue.Workload{Spec: kueue.WorkloadSpec{PodSets: []kueue.PodSet{{Name: "main", Count: 2}}}}
	wl.Annotations = map[string]string{v1alpha1.BackoffAnnotation: record}
	wl.Status.AdmissionChecks = []kueue.AdmissionCheckState{{Name: "training", RetryCount: new(int32(3))}}
	return wl
}

func TestAStoredRecordOpensWhole(t *testing.T) {
	record := workload.FactsOf(annotated(storedRecord)).Decision
	if record == nil || record.Attempts != 3 || !record.RequeueAt.Equal(time.Date(2027, 1, 5, 9, 14, 0, 0, time.UTC)) {
		t.Fatalf("%+v", record)
	}
	// The Decision has every field of the annotation, under the same name.
	var stored, carried map[string]any
	if err := errors.Join(json.Unmarshal([]byte(storedRecord), &stored), json.Unmarshal([]byte(record.Condition().Message), &carried)); err != nil {
		t.Fatal(err)
	}
	stored["checks"] = []any{map[string]any{"name": "training", "policy": ""}}
	if diff := cmp.Diff(stored, carried); diff != "" {
		t.Error(diff)
	}
}

func FuzzAnEditedRecordGivesNoNegativeAmount(f *testing.F) {
	for _, seed := range []string{"", "null", storedRecord, strings.Replace(storedRecord, "1500m", "1e999999999", 1),
		strings.Replace(storedRecord, "1500m", "-1", 1), strings.Replace(storedRecord, `"count":2`, `"count":-2147483648`, 1)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, annotation string) {
		wl := annotated(annotation)
		record := workload.FactsOf(wl).Decision
		if record == nil {
			return
		}
		view, _ := cluster.View(workload.DigestOf(wl), record.Admission)
		for _, set := range view.PodSets {
			for _, amount := range set.Requests {
				if amount.AsFloat64Slow() < 0 {
					t.Errorf("%+v", set)
				}
			}
			if set.Count < 0 || set.Reclaimed < 0 || set.Reclaimed > set.Count {
				t.Errorf("%+v", set)
			}
		}
	})
}

func TestEachRuleOfAnAdmission(t *testing.T) {
	for assignment, fault := range map[string]string{
		`{clusterQueue: gpu, podSets: [{name: main, flavors: {cpu: h100}, usage: {cpu: "1"}}]}`: "<nil>",
		`null`: "status.admission is missing",
		`{clusterQueue: "A B", podSets: [{name: main}]}`:                    "not a valid ClusterQueue name",
		`{clusterQueue: gpu}`:                                               `"main" has 0 assignments`,
		`{clusterQueue: gpu, podSets: [{name: main}, {name: main}]}`:        `"main" has 2 assignments`,
		`{clusterQueue: gpu, podSets: [{name: main}, {name: other}]}`:       "a pod set that the Workload does not have",
		`{clusterQueue: gpu, podSets: [{name: main, flavors: {cpu: l4}}]}`:  `"l4", which does not exist`,
		`{clusterQueue: gpu, podSets: [{name: main, usage: {cpu: "-1m"}}]}`: "negative",
		`{clusterQueue: gpu, podSets: [{name: main, count: -1}]}`:           "negative count",
	} {
		if _, err := cluster.View(workload.DigestOf(annotated("")), gatetest.Parse[*workload.Assignment](t, assignment)); !strings.Contains(fmt.Sprint(err), fault) {
			t.Errorf("%s: want %q, have %v", assignment, fault, err)
		}
	}
}

func TestPriorityComesFromTheClassAndNeverFromTheNumber(t *testing.T) {
	classes := workload.NewCluster(nil, nil,
		gatetest.Parse[[]kueue.WorkloadPriorityClass](t, `[{metadata: {name: high}, value: 100}]`),
		gatetest.Parse[[]schedulingv1.PriorityClass](t, `[{metadata: {name: high}, value: 7, globalDefault: true}, {metadata: {name: usual}, value: 5, globalDefault: true}]`))
	for ref, want := range map[*kueue.PriorityClassRef]string{
		kueue.NewWorkloadPriorityClassRef("high"):  "100 high",
		kueue.NewPodPriorityClassRef("high"):       "7 high",
		kueue.NewWorkloadPriorityClassRef("usual"): "5 ",
		nil: "5 ",
	} {
		value, class := classes.Priority(workload.DigestOf(&kueue.Workload{Spec: kueue.WorkloadSpec{PriorityClassRef: ref, Priority: new(int32(9999))}}))
		if have := fmt.Sprintf("%d %s", value, class); have != want {
			t.Errorf("%v: want %q, have %q", ref, want, have)
		}
	}
}
