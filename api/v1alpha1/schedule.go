package v1alpha1

// ScheduleGate is Open at certain wall-clock times.
//
// +kubebuilder:validation:XValidation:rule=`has(self.open) || has(self.closed)`,message="needs open or closed"
// +kubebuilder:validation:XValidation:rule=`!has(self.mustFinish) || has(self.closed)`,message="mustFinish goes by closed, and needs it"
type ScheduleGate struct {
	// TimeZone is that of all its times. Default UTC.
	TimeZone TimeZone `json:"timeZone,omitempty"`
	// Open lists the weekly windows in which jobs start. Default: always.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	Open []WeeklyWindow `json:"open,omitempty"`
	// Closed lists the times at which no job starts, whatever open says.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	Closed []Closure `json:"closed,omitempty"`
	// MustFinish lets a job start only if it ends before the next entry of closed begins.
	MustFinish *MustFinish `json:"mustFinish,omitempty"`
}

// TimeZone is a name from the IANA database, such as Europe/Berlin.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=64
type TimeZone string

// WeeklyWindow is a time of day on some days. One that passes midnight belongs to the day on which it begins.
type WeeklyWindow struct {
	// Days are written as Mon or Monday, in any case. Default: every day.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:items:MaxLength=16
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^(?i)(mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day)$')`,message="must be a day such as Mon or Monday"
	// +listType=atomic
	Days []string `json:"days,omitempty"`
	// From is when it opens. Default 00:00.
	From TimeOfDay `json:"from,omitempty"`
	// To is when it closes, on the next day if that is before from. Default 24:00.
	To TimeOfDay `json:"to,omitempty"`
}

// TimeOfDay is written as 06:00 or 22:30.
//
// +kubebuilder:validation:MaxLength=16
// +kubebuilder:validation:XValidation:rule=`self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')`,message="must be a time of day such as 06:00 or 22:30"
type TimeOfDay string

// Closure is one stretch of time.
type Closure struct {
	// From is when it begins, such as 2027-01-09T08:00 or 2027-01-09.
	// +kubebuilder:validation:MaxLength=40
	From string `json:"from"`
	// To is when it ends. A date alone is the start of that day.
	// +kubebuilder:validation:MaxLength=40
	To string `json:"to"`
	// Reason is shown to the owners of jobs, such as maintenance.
	// +kubebuilder:validation:MaxLength=128
	Reason string `json:"reason,omitempty"`
}

// MustFinish says how long jobs run.
type MustFinish struct {
	// Assume is the run time of a job that sets none. Nothing stops such a job if it runs longer. Default: it is held.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	Assume Duration `json:"assume,omitempty"`
}
