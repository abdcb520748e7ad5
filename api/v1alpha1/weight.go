package v1alpha1

// Weight counts a resource against a limit. Of those for one limit, the first that fits a resource and its flavor counts.
type Weight struct {
	// Limit is a name in limits or overrides.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Limit string `json:"limit"`
	// Resource is such as nvidia.com/gpu, or `pods`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	Resource string `json:"resource"`
	// Flavor is the ResourceFlavor that Kueue gives that resource. Default: any.
	// +kubebuilder:validation:MaxLength=253
	Flavor string `json:"flavor,omitempty"`
	// Weight is how much one of the resource counts, such as 3 or "0.142". Default 1.
	Weight *Limit `json:"weight,omitempty"`
}
