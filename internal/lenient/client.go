package lenient

import (
	"context"
	"errors"
	"net"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Client asks again, untyped, for what it could not decode. It makes one call of report at a time.
func Client(strict client.Client, report Report) client.Client {
	return &rereader{Client: strict, report: report}
}

type rereader struct {
	client.Client
	mu     sync.Mutex
	report Report
}

func (r *rereader) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	var untyped unstructured.Unstructured
	err := r.Client.Get(ctx, key, into, options...)
	return r.reread(err, into, &untyped, func() error { return r.Client.Get(ctx, key, &untyped, options...) })
}

func (r *rereader) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	var untyped unstructured.UnstructuredList
	err := r.Client.List(ctx, into, options...)
	return r.reread(err, into, &untyped, func() error { return r.Client.List(ctx, &untyped, options...) })
}

func (r *rereader) reread(failure error, into runtime.Object, untyped runtime.Unstructured, read func() error) error {
	if failure == nil || errors.As(failure, new(apierrors.APIStatus)) || errors.As(failure, new(net.Error)) {
		return failure
	}
	kind, err := r.GroupVersionKindFor(into)
	if err != nil {
		return failure
	}
	untyped.GetObjectKind().SetGroupVersionKind(kind)
	if read() != nil {
		return failure
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return decode(untyped.UnstructuredContent(), into, r.report)
}
