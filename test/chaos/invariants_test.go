package chaos

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/test/internal/testbed"
)

func allFinished(ctx context.Context) error {
	var jobs batchv1.JobList
	var workloads kueue.WorkloadList
	for _, list := range []client.ObjectList{&jobs, &workloads} {
		if err := bed.Client.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return err
		}
	}
	for i := range workloads.Items {
		if wl := &workloads.Items[i]; !testbed.Is(wl, kueue.WorkloadFinished) {
			return fmt.Errorf("%s has the checks %+v and the conditions %+v", wl.Name, wl.Status.AdmissionChecks, wl.Status.Conditions)
		}
	}
	return unless(len(workloads.Items) == len(jobs.Items), "%d Jobs have %d Workloads", len(jobs.Items), len(workloads.Items))
}

// checkPool counts a seat as taken from a Workload's admission to its Job's last write, which completed it.
// It goes by etcd's revisions, since a watch that was broken delivers what it missed in any order.
func checkPool(t *testing.T, history *testbed.History) {
	revision := func(object client.Object) int {
		number, err := strconv.Atoi(object.GetResourceVersion())
		must(t, err)
		return number
	}
	admittedAt := map[string]int{}
	for _, wl := range slices.Backward(history.In(namespace)) {
		if wl.Is(kueue.WorkloadAdmitted) {
			admittedAt[testbed.JobOf(wl.Workload)] = revision(wl.Workload)
		}
	}
	var jobs batchv1.JobList
	must(t, bed.Client.List(t.Context(), &jobs, client.InNamespace(namespace)))
	changes := map[int]int{}
	for _, job := range jobs.Items {
		if from, admitted := admittedAt[job.Name]; admitted {
			if changes[from]++; job.Status.CompletionTime != nil {
				changes[revision(&job)]--
			}
		}
	}
	taken, most := 0, 0
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		taken += changes[at]
		most = max(most, taken)
	}
	if most != seats {
		t.Errorf("at the most %d Jobs ran at once, on %d seats", most, seats)
	}
}

func checkRunningJobsWereLeftAlone(t *testing.T, history *testbed.History) {
	admittedAt := map[string]time.Time{}
	for _, wl := range history.In(namespace) {
		switch _, started := admittedAt[wl.Name]; {
		case !started && wl.Is(kueue.WorkloadAdmitted):
			admittedAt[wl.Name] = wl.At
		case started && (wl.Is(kueue.WorkloadEvicted) || !wl.Is(kueue.WorkloadAdmitted) && !wl.Is(kueue.WorkloadFinished)):
			t.Errorf("%s was stopped while it ran: %+v", wl.Name, wl.Status.Conditions)
		}
	}
	writes, err := bed.SluiceWrites()
	must(t, err)
	writes = slices.DeleteFunc(writes, func(w testbed.Write) bool { return w.Object.Namespace != namespace || w.Response.Code != http.StatusOK })
	if len(writes) == 0 {
		t.Error("the audit log shows no write by Sluice")
	}
	for _, write := range writes {
		if at, started := admittedAt[write.Object.Name]; started && write.At.After(at) {
			t.Errorf("Sluice wrote to %s %s after it started", write.Object.Name, write.At.Sub(at))
		}
	}
}
