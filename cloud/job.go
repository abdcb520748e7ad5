package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unique"

	"sluice.dev/sluice/providers"
)

// A job is the pods of one Workload. It depends on no reading.
type job struct {
	name   string
	groups []string
	sets   []podSet
	pods   int
	// key is equal for jobs of like pods in like numbers, which get like verdicts.
	key unique.Handle[string]
	// note is what the gate's pools say of the Workload's flavors. The job can be made again from that.
	note string
	err  error
}

type podSet struct {
	member providers.Member
	shape  *shape
	pods   int
}

// outlasting gives a copy, one of whose pod sets uses no Block that ends by then.
func (j *job) outlasting(set int, end int64) *job {
	copied, sh := *j, *j.sets[set].shape
	sh.stated.Outlasts = end
	sh.key, sh.where = unique.Make(fmt.Sprintln(sh.key.Value(), end)), unique.Make(fmt.Sprintln(sh.where.Value(), end))
	copied.key, copied.sets = unique.Make(fmt.Sprintln(j.key.Value(), set, end)), slices.Clone(j.sets)
	copied.sets[set].shape = &sh
	return &copied
}

func (g *gate) jobOf(workload *providers.Workload) *job {
	return providers.Memo(workload, g, func() *job {
		j := &job{groups: workload.Groups}
		if len(j.groups) == 0 {
			j.groups = []string{workload.Name}
		}
		j.name = workload.Namespace + "/" + j.groups[0]
		var key strings.Builder
		for i := range workload.PodSets {
			set := &workload.PodSets[i]
			pods := int(set.Count - set.Reclaimed)
			if pods <= 0 {
				continue
			}
			sh, err := g.shapeOf(set)
			if err != nil {
				j.err = cmp.Or(j.err, fmt.Errorf("pod set %q %w", set.Name, err))
				continue
			}
			j.sets = append(j.sets, podSet{providers.Member{Namespace: workload.Namespace, Group: j.groups[0], PodSet: set.Name}, sh, pods})
			j.pods += pods
			fmt.Fprintln(&key, pods, sh.key.Value())
		}
		j.key, j.note = unique.Make(key.String()), g.noteOn(workload)
		return j
	})
}
