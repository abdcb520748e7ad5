package fakecloud

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The project, and some of its quotas.
const (
	Project   = "research"
	H100s     = "GPUS_PER_GPU_FAMILY/NVIDIA_H100"
	SpotH100s = "PREEMPTIBLE_NVIDIA_H100_GPUS"
	AllGPUs   = "GPUS_ALL_REGIONS"
	// Token is the one that the token endpoint gives, and the APIs want.
	Token = "stand-in-access-token"
)

type object = map[string]any

// NewGCP serves Compute Engine, Cloud Quotas and a token endpoint. It has a3-highgpu-8g, and no quota for it.
func NewGCP(region string) *Cloud {
	c := &Cloud{Vendor: "gcp", Region: region, Zone: region + "-a", OtherZone: region + "-b"}
	return c.start([]Machine{{
		Name: "a3-highgpu-8g", VCPUs: 208, GiB: 1872, GPUs: 8, GPUType: "nvidia-h100-80gb",
		OnDemand: map[string]int{H100s: 8, AllGPUs: 8}, Spot: map[string]int{SpotH100s: 8, AllGPUs: 8},
	}}, map[string]int{H100s: 0, SpotH100s: 0, "CPUS": 24, "PREEMPTIBLE_CPUS": 0}, (*httptest.Server).Start, c.serveGCP)
}

func (c *Cloud) serveGCP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/token" {
		c.serve("token", w, r, func() {
			_, _ = fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, Token)
		})
		return
	}
	call, answer := c.routeGCP(r)
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		GoogleError(http.StatusUnauthorized, "authError")(w, r)
	case answer == nil:
		GoogleError(http.StatusNotFound, "notFound")(w, r)
	default:
		c.serve(call, w, r, func() {
			reply, _ := json.Marshal(answer())
			if c.state.Inspect != nil {
				c.state.Inspect(call, reply)
			}
			_, _ = w.Write(reply)
		})
	}
}

// GoogleError is a fault that gives an error with a reason.
func GoogleError(status int, reason string) http.HandlerFunc {
	return Reply(status, fmt.Sprintf(`{"error": {"code": %d, "message": "from the stand-in", "errors": [{"reason": %q}]}}`, status, reason))
}

func (c *Cloud) routeGCP(r *http.Request) (string, func() object) {
	const project = "/compute/v1/projects/" + Project
	dir, last := path.Split(r.URL.Path)
	switch {
	case r.URL.Path == project:
		return "compute.projects.get", func() object {
			return object{"name": Project, "quotas": append(c.metrics(true), object{"metric": "NETWORKS", "limit": 5, "usage": 1})}
		}
	case r.URL.Path == project+"/regions/"+c.Region:
		return "compute.regions.get", func() object {
			return object{"name": c.Region, "zones": []string{project + "/zones/" + c.Zone, project + "/zones/" + c.OtherZone}, "quotas": c.metrics(false)}
		}
	case strings.HasPrefix(dir, project+"/zones/") || last == "reservations":
		return "compute." + last + ".list", func() object {
			if path.Base(dir) != c.Zone {
				return object{}
			}
			items, next := page(c.listGCE(last, strings.Split(dir, "/")[4]), c.state.PageSize, r.URL.Query().Get("pageToken"))
			mask := r.Header.Get("X-Goog-FieldMask")
			for _, item := range items {
				maps.DeleteFunc(item, func(field string, _ any) bool { return mask != "" && !strings.Contains(mask, "items."+field) })
			}
			if mask != "" && !strings.Contains(mask, "nextPageToken") {
				next = ""
			}
			return object{"items": items, "nextPageToken": next}
		}
	case dir == "/v1/projects/"+Project+"/locations/global/services/compute.googleapis.com/quotaInfos/":
		return "cloudquotas.quotas.get", func() object { return c.quotaInfo(last) }
	default:
		return "", nil
	}
}

// metrics leaves out the quotas with a slash in their name, which are those of Cloud Quotas.
func (c *Cloud) metrics(global bool) (quotas []object) {
	for _, id := range slices.Sorted(maps.Keys(c.state.Limits)) {
		if !strings.Contains(id, "/") && strings.HasSuffix(id, "_ALL_REGIONS") == global {
			quotas = append(quotas, object{"metric": id, "limit": c.state.Limits[id], "usage": c.used(id)})
		}
	}
	return quotas
}

func (c *Cloud) quotaInfo(quotaID string) object {
	metric := strings.ReplaceAll(strings.TrimSuffix(quotaID, "-per-project-region"), "-", "_")
	var entries []object
	for id, limit := range c.state.Limits {
		family, found := strings.CutPrefix(id, metric+"/")
		if !found {
			continue
		}
		for region, value := range map[string]int{c.Region: limit, "elsewhere1": 9999} {
			dimensions := object{"region": region}
			if family != "" {
				dimensions[map[bool]string{true: "gpu_family", false: "vm_family"}[strings.HasPrefix(metric, "GPUS")]] = family
			}
			entries = append(entries, object{"dimensions": dimensions, "details": object{"value": strconv.Itoa(value)}, "applicableLocations": []string{region}})
		}
	}
	return object{"quotaId": quotaID, "dimensionsInfos": entries}
}

func (c *Cloud) listGCE(kind, project string) (items []object) {
	s := &c.state
	switch kind {
	case "machineTypes":
		for _, m := range s.Machines {
			item := object{"name": m.Name, "guestCpus": m.VCPUs, "memoryMb": m.GiB << 10}
			if m.GPUs > 0 {
				item["accelerators"] = []object{{"guestAcceleratorType": m.GPUType, "guestAcceleratorCount": m.GPUs}}
			}
			items = append(items, item)
		}
	case "instances":
		for _, i := range s.Instances {
			if i.Unlisted {
				continue
			}
			item := object{"name": i.ID, "status": cmp.Or(i.State, "RUNNING"), "machineType": "zones/" + c.Zone + "/machineTypes/" + i.Machine}
			item["metadata"] = object{"items": []object{{"key": "kube-env", "value": strings.Repeat("x", s.Bulk)}}}
			if i.Spot {
				item["scheduling"] = object{"provisioningModel": "SPOT"}
			}
			if i.DeletedAfter > 0 {
				m, run := s.machine(i.Machine), object{"seconds": fmt.Sprint(int(i.DeletedAfter.Seconds()))}
				item["scheduling"] = object{"instanceTerminationAction": "DELETE", "maxRunDuration": run}
				item["guestAccelerators"] = []object{{"acceleratorType": m.GPUType, "acceleratorCount": m.GPUs}}
			}
			if i.Reservation != "" {
				item["resourceStatus"] = object{"reservationConsumptionInfo": object{"consumedReservation": "projects/" + Project + "/reservations/" + i.Reservation}}
			}
			items = append(items, item)
		}
	case "reservations":
		for _, r := range s.Reservations {
			if cmp.Or(r.Project, Project) == project {
				items = append(items, s.reservationJSON(r))
			}
		}
	}
	return items
}

func (s *State) reservationJSON(r Reservation) object {
	m, properties := s.machine(r.Machine), object{"machineType": r.Machine}
	if m.GPUs > 0 {
		properties["guestAccelerators"] = []object{{"acceleratorType": m.GPUType, "acceleratorCount": m.GPUs}}
	}
	item := object{
		"name": r.ID, "status": cmp.Or(r.State, "READY"), "specificReservationRequired": r.Targeted,
		"specificReservation": object{"count": strconv.Itoa(r.Count), "inUseCount": strconv.Itoa(s.inUse(r)), "instanceProperties": properties},
	}
	if time.Now().Before(r.Start) {
		item["status"] = "CREATING"
	}
	if r.Shared {
		item["shareSettings"] = object{"shareType": "SPECIFIC_PROJECTS"}
	}
	if !r.End.IsZero() {
		item["deleteAtTime"] = r.End.Format(time.RFC3339)
	}
	return item
}
