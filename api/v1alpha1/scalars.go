package v1alpha1

import (
	"fmt"
	"time"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Duration is written as in Go or Prometheus: 90s, 1h30m, 1d.
//
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$') && size(self) > 0`,message="must be a duration such as 90s, 1h30m or 1d"
type Duration string

// Or returns the duration, or fallback if it is not set.
func (d Duration) Or(fallback time.Duration) (time.Duration, error) {
	if d == "" {
		return fallback, nil
	}
	if parsed, err := time.ParseDuration(string(d)); err == nil && parsed >= 0 {
		return parsed, nil
	}
	parsed, err := model.ParseDuration(string(d))
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration such as 90s, 1h30m or 1d, of at most 290 years", string(d))
	}
	return time.Duration(parsed), nil
}

// Hold is a Duration, or Forever.
//
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:XValidation:rule=`self.matches('^(Forever|0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$') && size(self) > 0`,message="must be Forever or a duration such as 90s, 1h30m or 1d"
type Hold string

// HoldForever keeps a held Workload on its quota for as long as it waits.
const HoldForever Hold = "Forever"

// Expression is CEL over `workload`.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=16384
type Expression string

// Limit is an amount of a resource: 16, "0.5", 500m, 64Gi.
//
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Pattern=`^[0-9]{1,18}([.][0-9]{1,9})?([KMGTPE]i|[mkMGTPE])?$`
type Limit struct {
	// Quantity's own pattern lets through strings that it cannot parse, such as 1e1.5.
	resource.Quantity `json:"-"`
}

// URL is an http or https address with no credentials, query or fragment in it.
//
// +kubebuilder:validation:MaxLength=2048
// +kubebuilder:validation:XValidation:rule=`self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname()) > 0`,message="must be a URL that starts with http:// or https://"
// +kubebuilder:validation:XValidation:rule=`!self.matches('^[a-z]+://[^/]*@')`,message="must not hold credentials; use auth"
// +kubebuilder:validation:XValidation:rule=`!self.matches('[?#]')`,message="must not hold a query or fragment; use queryParams"
type URL string

// SecretKeyRef names one key of a Secret in Sluice's own namespace.
type SecretKeyRef struct {
	// Name of the Secret.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
	// Key within the Secret. White space around its value is ignored.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}
