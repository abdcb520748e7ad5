package lenient_test

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/lenient"
)

func TestOnlyTheMalformedFieldIsLeftOut(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := kueue.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	read := func(fields string) (object runtime.Object, reports []string) {
		serializer := lenient.Serializer(scheme, func(words string) { reports = append(reports, words) })
		info, _ := runtime.SerializerInfoForMediaType(serializer.SupportedMediaTypes(), runtime.ContentTypeJSON)
		encoded, err := yaml.YAMLToJSON([]byte("{apiVersion: kueue.x-k8s.io/v1beta2, " + fields + "}"))
		if err != nil {
			t.Fatal(err)
		}
		object, err = runtime.Decode(serializer.DecoderToVersion(info.Serializer, kueue.GroupVersion), encoded)
		if err != nil {
			t.Fatal(err)
		}
		object.GetObjectKind().SetGroupVersionKind(kueue.GroupVersion.WithKind(""))
		return object, reports
	}
	for _, c := range []struct{ before, malformed, after, says string }{
		{
			`kind: LocalQueueList, metadata: {resourceVersion: "7"}, items: [{metadata: {name: good}, spec: {fairSharing: {weight: 2}}},
			{metadata: {name: bad, namespace: a}, spec: {clusterQueue: gpu, fairSharing: {`, `weight: "1e1.5"`, `}}}]`,
			"LocalQueue a/bad is read without spec.fairSharing.weight, which is malformed.",
		},
		{
			`kind: Workload, metadata: {name: w}, spec: {priority: 2000000001}, status: {conditions: [{type: A}, {type: B, `,
			`lastTransitionTime: "2027-01-05t09:00:00z"`, `}]}`,
			"Workload w is read without status.conditions[1].lastTransitionTime, which is malformed.",
		},
	} {
		want, _ := read(c.before + c.after)
		have, reports := read(c.before + c.malformed + c.after)
		if !equality.Semantic.DeepEqual(have, want) || !slices.Equal(reports, []string{c.says}) {
			t.Errorf("want %+v\nhave %+v\nwith %q", want, have, reports)
		}
	}
}
