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
	"strings"
	"time"
)

// The subscription and its application, and some of its quotas.
const (
	Subscription = "00000000-0000-0000-0000-00000000000a"
	ClientID     = "00000000-0000-0000-0000-00000000000b"
	H100Family   = "standardNDSH100v5Family"
	SpotCores    = "lowPriorityCores"
	AllCores     = "cores"
	ND96         = "Standard_ND96isr_H100_v5"
)

// The actions of a role, by which calls are counted.
const (
	ReadUsages       = "Microsoft.Compute/locations/usages/read"
	ReadSizes        = "Microsoft.Compute/skus/read"
	ReadGroups       = "Microsoft.Compute/capacityReservationGroups/read"
	ReadReservations = "Microsoft.Compute/capacityReservationGroups/capacityReservations/read"
)

const (
	clientSecret = "stand-in-client-secret"
	groupsPath   = "/subscriptions/" + Subscription + "/resourceGroups/reserved/providers/Microsoft.Compute/capacityReservationGroups/"
)

// NewAzure serves Resource Manager and Entra ID, over TLS. It has ND96, and no quota for its family.
func NewAzure(region string) *Cloud {
	c := &Cloud{Vendor: "azure", Region: region, Zone: region + "-1", OtherZone: region + "-2"}
	return c.start([]Machine{{
		Name: ND96, VCPUs: 96, GiB: 1900, GPUs: 8, Family: strings.ToUpper(H100Family[:1]) + H100Family[1:],
		OnDemand: map[string]int{H100Family: 96, AllCores: 96}, Spot: map[string]int{SpotCores: 96},
	}}, map[string]int{H100Family: 0, SpotCores: 0, AllCores: 10000}, (*httptest.Server).StartTLS, c.serveAzure)
}

// AzureError is a fault that gives an error code.
func AzureError(status int, code string) http.HandlerFunc {
	return Reply(status, fmt.Sprintf(`{"error": {"code": %q, "message": "from the stand-in"}}`, code))
}

func (c *Cloud) serveAzure(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	call, answer := c.routeAzure(r)
	switch tenant := c.URL + "/tenant"; {
	case strings.HasSuffix(r.URL.Path, "/openid-configuration"):
		_ = json.NewEncoder(w).Encode(object{"token_endpoint": tenant + "/oauth2/v2.0/token", "authorization_endpoint": tenant + "/oauth2/v2.0/authorize", "issuer": tenant + "/v2.0"})
	case strings.HasSuffix(r.URL.Path, "/token") && cmp.Or(r.FormValue("client_secret"), r.FormValue("client_assertion")) != clientSecret:
		Reply(http.StatusUnauthorized, `{"error": "invalid_client", "error_description": "`+r.FormValue("client_secret")+` is wrong"}`)(w, r)
	case strings.HasSuffix(r.URL.Path, "/token"):
		// The token is the scope that it is for.
		scope, _, _ := strings.Cut(r.FormValue("scope"), " ")
		c.serve("token", w, r, func() {
			_ = json.NewEncoder(w).Encode(object{"access_token": scope, "token_type": "Bearer", "expires_in": 3600})
		})
	case r.Header.Get("Authorization") != "Bearer https://management.azure.com/.default":
		AzureError(http.StatusUnauthorized, "InvalidAuthenticationTokenAudience")(w, r)
	case answer == nil:
		AzureError(http.StatusNotFound, "NotFound")(w, r)
	default:
		c.serve(call, w, r, func() { _ = json.NewEncoder(w).Encode(answer()) })
	}
}

func (c *Cloud) routeAzure(r *http.Request) (string, func() object) {
	const compute = "/subscriptions/" + Subscription + "/providers/Microsoft.Compute/"
	paged := func(list func() []object) func() object {
		return func() object {
			query := r.URL.Query()
			items, next := page(list(), c.state.PageSize, query.Get("skip"))
			if query.Set("skip", next); next == "" {
				return object{"value": items}
			}
			return object{"value": items, "nextLink": c.URL + r.URL.Path + "?" + query.Encode()}
		}
	}
	group, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, groupsPath), "/")
	switch {
	case r.URL.Path == compute+"locations/"+c.Region+"/usages":
		return ReadUsages, paged(c.usages)
	case r.URL.Path == compute+"skus" && r.FormValue("$filter") == "location eq '"+c.Region+"'":
		return ReadSizes, paged(c.skus)
	case r.URL.Path == compute+"capacityReservationGroups":
		return ReadGroups, paged(c.groups)
	case rest == "capacityReservations":
		return ReadReservations, paged(func() []object { return []object{{"name": "only"}} })
	case path.Dir(rest) == "capacityReservations" && r.FormValue("$expand") == "instanceView":
		return ReadReservations, func() object { return c.state.azureReservation(c.state.reservation(group)) }
	default:
		return "", nil
	}
}

func (c *Cloud) usages() (rows []object) {
	for _, id := range slices.Sorted(maps.Keys(c.state.Limits)) {
		rows = append(rows, object{"name": object{"value": id}, "unit": "Count", "limit": c.state.Limits[id], "currentValue": c.used(id)})
	}
	return rows
}

func (c *Cloud) skus() []object {
	all := []object{{"resourceType": "disks", "name": "Premium_LRS"}}
	for _, m := range c.state.Machines {
		capabilities := []object{}
		given := map[string]string{"vCPUs": fmt.Sprint(m.VCPUs), "MemoryGB": fmt.Sprint(m.GiB), "GPUs": fmt.Sprint(m.GPUs), "LowPriorityCapable": "True"}
		maps.Copy(given, m.Capabilities)
		for name, value := range given {
			capabilities = append(capabilities, object{"name": name, "value": value})
		}
		restriction := object{"type": "Zone", "reasonCode": "NotAvailableForSubscription", "restrictionInfo": object{"zones": []string{"2"}}}
		if m.Restricted {
			restriction = object{"type": "Location", "reasonCode": "NotAvailableForSubscription"}
		}
		all = append(all, object{
			"resourceType": "virtualMachines", "name": m.Name, "family": m.Family, "capabilities": capabilities,
			"locationInfo": []object{{"location": c.Region, "zones": []string{"1", "2"}}}, "restrictions": []object{restriction},
		})
	}
	return all
}

func (c *Cloud) groups() []object {
	all := []object{{"id": groupsPath + "abroad", "name": "abroad", "location": "elsewhere"}}
	for _, r := range c.state.Reservations {
		kind := "Open"
		if r.Block {
			kind = "Block"
		} else if r.Targeted {
			kind = "Targeted"
		}
		all = append(all, object{"id": groupsPath + r.ID, "name": r.ID, "location": c.Region, "properties": object{"reservationType": kind}})
	}
	return all
}

func (s *State) azureReservation(r Reservation) object {
	use := object{"currentCapacity": r.Count, "usedReservedCountBySubscription": object{Subscription: s.inUse(r)}}
	if r.Targeted || r.Block {
		use = object{"currentCapacity": r.Count, "virtualMachinesAllocated": slices.Repeat([]object{{"id": "vm"}}, s.inUse(r))}
	}
	properties := object{"provisioningState": cmp.Or(r.State, "Succeeded"), "instanceView": object{"utilizationInfo": use}}
	if r.Block {
		properties["scheduleProfile"] = object{"start": r.Start.UTC().Format(time.DateOnly), "end": r.End.UTC().Format(time.DateOnly)}
	}
	return object{"name": "only", "sku": object{"name": r.Machine, "capacity": r.Count}, "zones": []string{"1"}, "properties": properties}
}
