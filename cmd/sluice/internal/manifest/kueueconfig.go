package manifest

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const kueueConfigKey = "controller_manager_config.yaml"

// A KueueConfig is the part of Kueue's Configuration that changes what a job requests.
type KueueConfig struct {
	Resources struct {
		ExcludeResourcePrefixes []string `json:"excludeResourcePrefixes"`
		Transformations         []struct {
			Input      corev1.ResourceName `json:"input"`
			Strategy   string              `json:"strategy"`
			MultiplyBy corev1.ResourceName `json:"multiplyBy"`
			Outputs    corev1.ResourceList `json:"outputs"`
		} `json:"transformations"`
	} `json:"resources"`
}

// addConfigMap finds Kueue's Configuration where a cluster keeps it.
func (b *Bundle) addConfigMap(d Document) error {
	data, _ := d.Object["data"].(map[string]any)
	content, _ := data[kueueConfigKey].(string)
	documents, problems := Read([]string{"-"}, strings.NewReader(content))
	for _, problem := range problems {
		problem.File = d.File + ", " + kueueConfigKey
		b.Problems = append(b.Problems, problem)
	}
	if len(documents) == 0 || documents[0].GroupVersionKind().Group != "config.kueue.x-k8s.io" {
		return nil
	}
	return appendPart(&b.KueueConfigs, documents[0])
}
