package readings

import (
	"time"

	"sluice.dev/sluice/providers"
)

// A Snapshot is what one gate knows at one moment.
type Snapshot struct {
	// Since is when this process began asking for the gate.
	Since time.Time
	// Reading is the last good one, begun at ReadAt. It stands until Expires, unless a read fails first.
	Reading providers.Reading
	ReadAt  time.Time
	Expires time.Time
	// Err is why the last read failed. Failures reads in a row have, the first begun at FailingSince.
	Err          *providers.ReadError
	Failures     int
	FailingSince time.Time
}

// Usable reports whether Reading can be judged.
func (s Snapshot) Usable(now time.Time) bool { return now.Before(s.Expires) }

// Unanswered reports whether the first read is still under way.
func (s Snapshot) Unanswered() bool { return s.ReadAt.IsZero() && s.Err == nil }

// UnknownSince is when reads began to fail. It is zero after only one failure, which must never release a backlog.
func (s Snapshot) UnknownSince() time.Time {
	if s.Failures < 2 {
		return time.Time{}
	}
	return s.FailingSince
}

// An outcome is the end of one read.
type outcome struct {
	began   time.Time
	reading providers.Reading
	err     *providers.ReadError
}

func (s Snapshot) after(read outcome, previous providers.Reading, request Request) Snapshot {
	if read.err == nil {
		read.reading, read.err = request.Prepare(read.reading, read.began, previous)
	}
	if read.err == nil {
		// The next read is due after the TTL, and is given its time to answer.
		expires := read.began.Add(request.TTL).Add(max(request.MaxStale, request.Timeout))
		return Snapshot{Since: s.Since, Reading: read.reading, ReadAt: read.began, Expires: expires}
	}
	s.Err = read.err
	s.Failures++
	if s.Failures == 1 {
		s.FailingSince = read.began
		if s.FailingSince.Before(s.Since) {
			s.FailingSince = s.Since
		}
		if standsUntil := read.began.Add(request.MaxStale); standsUntil.Before(s.Expires) {
			s.Expires = standsUntil
		}
	}
	return s
}
