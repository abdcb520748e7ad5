package trace

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
)

type csvReader struct {
	Options
	trace *Trace
	specs map[string]*Spec
	// hasTimes and hasOffsets are the ways in which submissions were given so far.
	hasTimes, hasOffsets bool
}

func ofCSV(source io.Reader, options Options) (*Trace, error) {
	lines := csv.NewReader(source)
	lines.FieldsPerRecord, lines.Comment, lines.TrimLeadingSpace, lines.ReuseRecord = -1, '#', true, true
	r := &csvReader{Options: options, trace: &Trace{}, specs: map[string]*Spec{}}
	var header *columns
	for width := 0; ; {
		cells, err := lines.Read()
		if errors.Is(err, io.EOF) {
			return r.trace, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := lines.FieldPos(0)
		switch {
		case strings.TrimSpace(strings.Join(cells, "")) == "":
		case header == nil:
			header, err = r.header(cells)
			width = len(cells)
		case len(cells) != width:
			err = fmt.Errorf("has %d cells, and the first line has %d", len(cells), width)
		case len(r.trace.Jobs) == maxJobs:
			err = fmt.Errorf("is past the limit of %d jobs", maxJobs)
		default:
			err = r.add(row{header, cells}, line)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

func (r *csvReader) header(cells []string) (*columns, error) {
	header, err := columnsOf(cells, r.Resources)
	if err == nil && len(header.ignored) > 0 {
		r.trace.Notes = append(r.trace.Notes, "These columns of the trace are not read: "+strings.Join(header.ignored, ", ")+".")
	}
	return header, err
}

func (r *csvReader) add(cells row, line int) (err error) {
	job := Job{Name: "line " + strconv.Itoa(line), Tenant: cells.get(tenant), Queue: cells.get(queue)}
	if len(validation.IsDNS1123Label(job.Tenant)) > 0 {
		return fmt.Errorf("tenant: %q is not the name of a namespace, which has lower-case letters, digits and dashes", job.Tenant)
	}
	job.Submitted, err = r.submission(cells.get(submitted))
	if err != nil {
		return fmt.Errorf("submitted: %w", err)
	}
	job.Duration, err = r.length(cells.get(duration))
	if err != nil {
		return fmt.Errorf("duration: %w", err)
	}
	job.Spec, err = r.specOf(cells)
	r.trace.Jobs = append(r.trace.Jobs, job)
	return err
}

func (r *csvReader) submission(cell string) (time.Time, error) {
	at, isTime, err := timeIn(cell)
	if !isTime {
		var offset time.Duration
		offset, err = r.length(cell)
		at = r.Start.Add(offset)
	}
	r.hasTimes, r.hasOffsets = r.hasTimes || isTime, r.hasOffsets || !isTime
	if err == nil && r.hasTimes && r.hasOffsets {
		err = errors.New("some lines have a time, and others a duration")
	}
	return at.UTC(), err
}

// timeIn reports whether the cell is meant as a time, even if it is not a good one.
func timeIn(cell string) (at time.Time, isTime bool, err error) {
	if !strings.ContainsAny(cell, ":/") && strings.Count(cell, "-") < 2 {
		return at, false, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		at, err = time.Parse(layout, strings.Replace(cell, " ", "T", 1))
		if err == nil && at.Unix() >= 0 {
			return at, true, nil
		}
	}
	return at, true, fmt.Errorf("%q is not a time with its zone, such as 2027-01-05T09:00:00Z", cell)
}

func (r *csvReader) length(cell string) (time.Duration, error) {
	number, err := strconv.ParseFloat(cell, 64)
	if err == nil && r.Unit == 0 && number != 0 {
		return 0, fmt.Errorf("%q has no unit; write it as %ss or %[2]sm, or give --unit", cell, cell)
	}
	length := number * float64(cmp.Or(r.Unit, time.Second))
	if err != nil {
		var written time.Duration
		written, err = v1alpha1.Duration(cell).Or(0)
		length = float64(written)
	}
	if err != nil || cell == "" || math.IsNaN(length) || length < 0 || length > float64(longest) {
		return 0, fmt.Errorf("%q is not a duration such as 90s, 1h30m or 2d, of at most ten years", cell)
	}
	return time.Duration(math.Round(length)), nil
}
