package v1alpha1

// ScheduleGate is Open at certain wall-clock times.
//
// +kubebuilder:validation:XValidation:rule=`has(self.open) || has(self.closed)`,message="needs open or closed"
// +kubebuilder:validation:XValidation:rule=`!has(self.mustFinish) || has(self.closed) || has(self.mustFinish.withinOpen) && self.mustFinish.withinOpen`,message="mustFinish goes by closed, and needs it or withinOpen"
// +kubebuilder:validation:XValidation:rule=`!has(self.mustFinish) || !has(self.mustFinish.withinOpen) || has(self.open)`,message="mustFinish.withinOpen goes by open, and needs it"
type ScheduleGate struct {
	// TimeZone is that of all its times. Default UTC.
	TimeZone TimeZone `json:"timeZone,omitempty"`
	// Open lists the windows in which jobs start. Default: always.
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
//
// +kubebuilder:validation:XValidation:rule=`!has(self.days) || !has(self.dates)`,message="takes days or dates; for both, list two windows"
type WeeklyWindow struct {
	// Days are written as Mon or Monday, in any case. Default: every day.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:items:MaxLength=16
	// +kubebuilder:validation:items:XValidation:rule=`self.matches('^(?i)(mon|tue|wed|thu|fri|sat|sun|(mon|tues|wednes|thurs|fri|satur|sun)day)$')`,message="must be a day such as Mon or Monday"
	// +listType=atomic
	Days []string `json:"days,omitempty"`
	// Dates are single days, such as "2027-01-01", in place of days.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MaxLength=40
	// +listType=atomic
	Dates []string `json:"dates,omitempty"`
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

// Closure is one stretch of time or, with days, one that recurs.
//
// +kubebuilder:validation:XValidation:rule=`has(self.days) || has(self.from) && has(self.to)`,message="needs from and to, or days"
// +kubebuilder:validation:XValidation:rule=`!has(self.week) || has(self.days)`,message="week needs days"
type Closure struct {
	// From is when it begins, such as "2027-01-09T08:00" or "2027-01-09". For one that recurs it is a time of day, by default 00:00.
	// +kubebuilder:validation:MaxLength=40
	From string `json:"from,omitempty"`
	// To is when it ends. A date alone is the start of that day. For one that recurs it is a time of day, by default 24:00.
	// +kubebuilder:validation:MaxLength=40
	To string `json:"to,omitempty"`
	// Days are those on which it recurs, written as Mon or Monday.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:items:MaxLength=16
	// +listType=atomic
	Days []string `json:"days,omitempty"`
	// Week picks one of those days in each month: 1 to 5 for the first to the fifth, or -1 for the last. Default: all.
	// +kubebuilder:validation:Enum=-1;1;2;3;4;5
	Week int32 `json:"week,omitempty"`
	// Reason is shown to the owners of jobs, such as maintenance.
	// +kubebuilder:validation:MaxLength=128
	Reason string `json:"reason,omitempty"`
}

// MustFinish says how long jobs run.
type MustFinish struct {
	// Assume is the run time of a job that sets none. Nothing stops such a job if it runs longer. Default: it is held.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	Assume Duration `json:"assume,omitempty"`
	// WithinOpen also has a job end before its window does. Windows that touch count as one.
	WithinOpen bool `json:"withinOpen,omitempty"`
}
