// Package trace reads the jobs of a simulation, from CSV or from Workloads.
package trace

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

const (
	maxBytes = 32 << 20
	maxJobs  = 500_000
	// longest bounds a trace and each job in it, so that no sum of times overflows.
	longest = 10 * 366 * 24 * time.Hour
)

// A Trace has its jobs in the order of their submission.
type Trace struct {
	Jobs  []Job
	Notes []string
}

// A Job is one line of CSV, or one Workload.
type Job struct {
	// Name tells a person which it is.
	Name      string
	Submitted time.Time
	Duration  time.Duration
	Tenant    string
	// Queue is empty if the trace has none.
	Queue string
	// Spec has no queue name. Jobs share it, so it is never changed.
	Spec *Spec
}

// A Spec is what a job asks for.
type Spec struct {
	kueue.WorkloadSpec
	Labels, Annotations map[string]string
	// APIVersion and Kind are those of the job that owns the Workload, if any does.
	APIVersion, Kind string
}

// Options say how to read CSV.
type Options struct {
	// Unit is that of bare numbers. They are refused if it is 0.
	Unit time.Duration
	// Start is what a submission counts from, where it is not a time.
	Start time.Time
	// Resources are those that the queues cover.
	Resources []string
}

// manifestStart is how YAML or JSON begins, after any comments. No header of CSV does.
var manifestStart = regexp.MustCompile(`^(\s*#.*\n)*\s*(---|\{|[a-zA-Z]+:)`)

// Read names the file in its errors.
func Read(ctx context.Context, file string, source io.Reader, options Options) (*Trace, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(bufio.NewReader(source), unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var t *Trace
	switch {
	case len(content) > maxBytes:
		err = fmt.Errorf("is larger than %d MiB", maxBytes>>20)
	case manifestStart.Match(content):
		t, err = ofWorkloads(ctx, bytes.NewReader(content))
	default:
		t, err = ofCSV(bytes.NewReader(content), options)
	}
	if err == nil {
		err = t.sort()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return t, nil
}

func (t *Trace) sort() error {
	if len(t.Jobs) == 0 {
		return errors.New("has no job that ran to its end")
	}
	slices.SortStableFunc(t.Jobs, func(a, b Job) int { return a.Submitted.Compare(b.Submitted) })
	first, last := t.Jobs[0], t.Jobs[len(t.Jobs)-1]
	if last.Submitted.Sub(first.Submitted) > longest {
		return fmt.Errorf("%s is submitted more than ten years after %s", last.Name, first.Name)
	}
	return nil
}
