package judge

import (
	"fmt"
	"sort"
	"time"

	"sluice.dev/sluice/internal/text"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/providers"
)

// Smaller words the largest sizes at which every gate would pass a held Workload now: fewer pods or else fewer devices,
// and a shorter run.
func (r *Round) Smaller(s Subject) (sizes []string) {
	if s.Fault != nil {
		return nil
	}
	view := s.View
	// most tries each size that it gives, so it is right even where a smaller job is not always an easier one.
	most := func(present int64, resized func(int64) *providers.Workload) int64 {
		holds := func(less int) bool {
			s.View = resized(int64(less) + 1)
			return r.Judge(s).Hold()
		}
		if present < 2 || holds(0) {
			return 0
		}
		return int64(sort.Search(int(present-1), holds))
	}
	set := workload.LargestPodSet(view)
	if set < 0 {
		return nil
	}
	device, each := workload.DeviceOf(&view.PodSets[set])
	pods := most(int64(view.PodSets[set].Count), func(count int64) *providers.Workload { return workload.WithPods(view, set, int32(count)) })
	if pods > 0 {
		sizes = append(sizes, podWords(view, set, pods))
	} else if devices := most(each, func(count int64) *providers.Workload { return workload.WithDevices(view, set, count) }); devices > 0 {
		sizes = append(sizes, fmt.Sprintf("%d %s for each pod", devices, device))
	}
	minutes := most(int64((view.MaxRun+time.Minute-1)/time.Minute), func(count int64) *providers.Workload {
		return workload.WithMaxRun(view, time.Duration(count)*time.Minute)
	})
	if minutes > 0 {
		sizes = append(sizes, "a run time of "+text.Duration(time.Duration(minutes)*time.Minute))
	}
	return sizes
}

func podWords(view *providers.Workload, set int, pods int64) string {
	words := fmt.Sprintf("%d pods", pods)
	if pods == 1 {
		words = "1 pod"
	}
	if len(view.PodSets) > 1 {
		words += " in " + view.PodSets[set].Name
	}
	return words
}
