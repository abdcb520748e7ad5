package lenient

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/json"
)

// Serializer is for a REST client that lists and watches. It costs nothing while objects are well formed.
func Serializer(scheme *runtime.Scheme, report Report) runtime.NegotiatedSerializer {
	return negotiated{serializer.NewCodecFactory(scheme).WithoutConversion(), scheme, report}
}

type negotiated struct {
	runtime.NegotiatedSerializer
	scheme *runtime.Scheme
	report Report
}

func (n negotiated) DecoderToVersion(strict runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return decoder{n, n.NegotiatedSerializer.DecoderToVersion(strict, version)}
}

type decoder struct {
	negotiated
	strict runtime.Decoder
}

func (d decoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	object, kind, err := d.strict.Decode(data, defaults, into)
	if err == nil || kind == nil {
		return object, kind, err
	}
	var content map[string]any
	if err := json.Unmarshal(data, &content); err != nil {
		return nil, kind, err
	}
	if into == nil {
		if into, err = d.scheme.New(*kind); err != nil {
			return nil, kind, err
		}
	}
	return into, kind, decode(content, into, d.report)
}
