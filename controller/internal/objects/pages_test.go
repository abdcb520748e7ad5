package objects

import (
	"context"
	"fmt"
	"strconv"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"sluice.dev/sluice/internal/workload"
)

// listOf lists as an informer would. As in the API server, a list at a given version ignores the limit.
func listOf(t *testing.T, count, expiresAt int) (runtime.Object, error) {
	source := &toolscache.ListWatch{ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
		if options.ResourceVersion != "" || options.Limit == 0 {
			t.Errorf("the whole list was asked for: %+v", options)
		}
		from, _ := strconv.Atoi(options.Continue)
		if from >= expiresAt {
			return nil, apierrors.NewResourceExpired("too old")
		}
		page := &kueue.WorkloadList{ListMeta: metav1.ListMeta{ResourceVersion: "7"}}
		for i := from; i < min(count, from+int(options.Limit)); i++ {
			page.Items = append(page.Items, kueue.Workload{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i)}})
		}
		if next := from + len(page.Items); next < count {
			page.Continue = strconv.Itoa(next)
		}
		return page, nil
	}}
	return toolscache.ToListerWithContext(inPages(source, Strip)).ListWithContext(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
}

func TestAListInPagesIsWholeAndCutDown(t *testing.T) {
	for _, count := range []int{0, pageSize, 2*pageSize + 1} {
		list, err := listOf(t, count, count+1)
		if err != nil {
			t.Fatal(err)
		}
		items, _ := meta.ExtractList(list)
		if header := list.(metav1.ListInterface); len(items) != count || header.GetResourceVersion() != "7" || header.GetContinue() != "" {
			t.Fatalf("%d of %d, at version %q", len(items), count, header.GetResourceVersion())
		}
		for i, item := range items {
			if digest, ok := item.(*workload.Digest); !ok || digest.Name != fmt.Sprint(i) {
				t.Fatalf("item %d is %+v", i, item)
			}
		}
	}
}

func TestAListThatExpiresHalfwayFails(t *testing.T) {
	if _, err := listOf(t, 2*pageSize, pageSize); !apierrors.IsResourceExpired(err) {
		t.Errorf("have %v", err)
	}
}
