package v1alpha1

// Pause lets a gate stop running jobs while it is over. They start again once it would allow them.
type Pause struct {
	// Jobs gives true for the running Workloads that may be paused.
	Jobs Expression `json:"jobs"`
	// After is how long the gate must have been over. Default 30s.
	After Duration `json:"after,omitempty"`
	// Rate limits how fast the gate pauses. Default: no limit, and for a threshold one a minute.
	Rate *PauseRate `json:"rate,omitempty"`
}

// PauseRate allows at most so many pauses in any window of a given length.
type PauseRate struct {
	// Workloads is the most that are paused in one window.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	Workloads int32 `json:"workloads"`
	// Per is the window's length.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	Per Duration `json:"per"`
}

// PauseStatus is what a gate's pause has done, and is about to do.
type PauseStatus struct {
	// Paused counts the Workloads that this gate has paused, and that have not been let through again.
	// +optional
	Paused int32 `json:"paused"`
	// Due counts the running Workloads that it is about to pause or, in Shadow mode, would pause now.
	// +optional
	Due int32 `json:"due"`
	// DueWorkloads are the first of those, as namespace/name, in the order in which they go.
	// +kubebuilder:validation:MaxItems=50
	// +listType=atomic
	DueWorkloads []string `json:"dueWorkloads,omitempty"`
	// Shortfall is how far a headroom stays below 0 once all that may be paused has been.
	Shortfall float64 `json:"shortfall,omitempty"`
	// Message says how the gate is over, and until when it cools down. Otherwise it is left out.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`
}
