package trace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The columns that are not resources, in lower case.
const (
	submitted = "submitted"
	duration  = "duration"
	tenant    = "tenant"
	queue     = "queue"
	priority  = "priority"
	pods      = "pods"
	maxRun    = "maxrun"
	gpus      = "gpus"
)

// columns are the places of those in a header.
type columns struct {
	places    map[string]int
	resources []resourceColumn
	ignored   []string
}

type resourceColumn struct {
	name  corev1.ResourceName
	place int
}

func columnsOf(header []string, covered []string) (*columns, error) {
	if len(header) == 1 && strings.ContainsAny(header[0], ";\t") {
		return nil, errors.New("the columns are parted by semicolons or tabs; save it with commas")
	}
	c := &columns{places: map[string]int{}}
	for place, written := range header {
		name := strings.ToLower(strings.TrimSpace(written))
		resource, err := resourceOf(name, covered)
		if err != nil {
			return nil, err
		}
		known := slices.Contains([]string{submitted, duration, tenant, queue, priority, pods, maxRun}, name)
		if resource != "" {
			name, c.resources = resource, append(c.resources, resourceColumn{corev1.ResourceName(resource), place})
		} else if !known && name != "" {
			c.ignored = append(c.ignored, written)
		}
		_, twice := c.places[name]
		if twice && (known || resource != "") {
			return nil, fmt.Errorf("two columns give %s", name)
		}
		c.places[name] = place
	}
	for _, name := range []string{submitted, duration, tenant} {
		if _, has := c.places[name]; !has {
			return nil, fmt.Errorf("there is no column %s; the first line must name the columns", name)
		}
	}
	if len(c.resources) == 0 {
		return nil, fmt.Errorf("there is no column gpus, nor one of %s", strings.Join(covered, ", "))
	}
	return c, nil
}

// resourceOf is empty for a column that names none.
func resourceOf(column string, covered []string) (string, error) {
	means := func(name string) bool { return column != pods && strings.EqualFold(name, column) }
	if column == gpus {
		means = func(name string) bool { return strings.HasSuffix(name, "/gpu") }
	}
	names := slices.DeleteFunc(slices.Clone(covered), func(name string) bool { return !means(name) })
	isResource := column == gpus || column == "cpu" || column == "memory" || strings.Contains(column, "/")
	switch {
	case len(names) == 1:
		return names[0], nil
	case len(names) > 1:
		return "", fmt.Errorf("the column %s could be %s; name it after one", column, strings.Join(names, " or "))
	case isResource:
		return "", fmt.Errorf("no ClusterQueue covers the column %s; they cover %s", column, strings.Join(covered, ", "))
	default:
		return "", nil
	}
}

// A row is one line's cells.
type row struct {
	*columns
	cells []string
}

// get is empty for a column that the trace lacks.
func (r row) get(name string) string {
	place, has := r.places[name]
	if !has {
		return ""
	}
	return strings.TrimSpace(r.cells[place])
}
