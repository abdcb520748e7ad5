package fakecloud

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// The account, and the quotas of P instances.
const (
	Account   = "123456789012"
	OnDemandP = "L-417A185B"
	SpotP     = "L-7212CCBC"
)

// NewAWS serves EC2, Service Quotas and STS. It has p5.48xlarge and p4d.24xlarge, and no quota for them.
func NewAWS(region string) *Cloud {
	p := func(name, gpu string, vCPUs, gib int) Machine {
		return Machine{Name: name, VCPUs: vCPUs, GiB: gib, GPUs: 8, GPUType: gpu, OnDemand: map[string]int{OnDemandP: vCPUs}, Spot: map[string]int{SpotP: vCPUs}}
	}
	c := &Cloud{Vendor: "aws", Region: region, Zone: region + "a", OtherZone: region + "b"}
	return c.start([]Machine{p("p5.48xlarge", "H100", 192, 2048), p("p4d.24xlarge", "A100", 96, 1152)}, map[string]int{OnDemandP: 0, SpotP: 0}, (*httptest.Server).Start, c.serveAWS)
}

func (c *Cloud) serveAWS(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if _, operation, isJSON := strings.Cut(r.Header.Get("X-Amz-Target"), "."); isJSON {
		c.serve("servicequotas:"+operation, w, r, func() { c.serveQuota(w, operation, body) })
		return
	}
	form, _ := url.ParseQuery(string(body))
	switch action := form.Get("Action"); action {
	case "GetCallerIdentity":
		c.serve("sts:"+action, w, r, func() {
			_, _ = fmt.Fprintf(w, "<GetCallerIdentityResponse><GetCallerIdentityResult><Account>%s</Account></GetCallerIdentityResult></GetCallerIdentityResponse>", Account)
		})
	case "AssumeRole":
		c.serve("sts:"+action, w, r, func() { http.Error(w, "a test must supply this call", http.StatusBadRequest) })
	default:
		c.serve("ec2:"+action, w, r, func() {
			set, all := c.listEC2(action, form)
			most, _ := strconv.Atoi(form.Get("MaxResults"))
			items, next := page(all, cmp.Or(c.state.PageSize, pageSizeFor(len(all), most)), form.Get("NextToken"))
			if action == "DescribeAvailabilityZones" {
				items, next = all, ""
			}
			var reply strings.Builder
			for _, item := range items {
				reply.WriteString("<item>" + item + "</item>")
			}
			_, _ = fmt.Fprintf(w, "<%[1]sResponse><%[2]s>%[3]s</%[2]s><nextToken>%[4]s</nextToken></%[1]sResponse>", action, set, reply.String(), next)
		})
	}
}

// serveQuota gives a quota's default as the limit listed under default/CODE.
func (c *Cloud) serveQuota(w http.ResponseWriter, operation string, body []byte) {
	var request struct{ ServiceCode, QuotaCode string }
	_ = json.Unmarshal(body, &request)
	if operation == "GetAWSDefaultServiceQuota" {
		request.QuotaCode = "default/" + request.QuotaCode
	}
	if limit, exists := c.state.Limits[request.QuotaCode]; exists && request.ServiceCode == "ec2" {
		_, _ = fmt.Fprintf(w, `{"Quota": {"Value": %d}}`, limit)
		return
	}
	Reply(http.StatusBadRequest, `{"__type": "NoSuchResourceException"}`)(w, nil)
}

// EC2Error is a fault that gives an error code.
func EC2Error(status int, code string) http.HandlerFunc {
	return Reply(status, "<Response><Errors><Error><Code>"+code+"</Code><Message>from the stand-in</Message></Error></Errors></Response>")
}

func (c *Cloud) listEC2(action string, form url.Values) (set string, items []string) {
	s := &c.state
	add := func(format string, args ...any) { items = append(items, fmt.Sprintf(format, args...)) }
	switch action {
	case "DescribeAvailabilityZones":
		add("<zoneName>%s</zoneName><zoneId>zone-az1</zoneId>", c.Zone)
		add("<zoneName>%s</zoneName><zoneId>zone-az2</zoneId>", c.OtherZone)
		return "availabilityZoneInfo", items
	case "DescribeInstanceTypeOfferings":
		for _, m := range s.Machines {
			add("<instanceType>%s</instanceType><location>%s</location>", m.Name, c.Zone)
		}
		return "instanceTypeOfferingSet", items
	case "DescribeInstanceTypes":
		for _, m := range s.Machines {
			add("<instanceType>%s</instanceType><vCpuInfo><defaultVCpus>%d</defaultVCpus></vCpuInfo><memoryInfo><sizeInMiB>%d</sizeInMiB></memoryInfo>%s", m.Name, m.VCPUs, m.GiB<<10,
				cmp.Or(m.Devices, fmt.Sprintf("<gpuInfo><gpus><item><manufacturer>NVIDIA</manufacturer><name>%s</name><count>%d</count></item></gpus></gpuInfo>", m.GPUType, m.GPUs)))
		}
		return "instanceTypeSet", items
	case "DescribeInstances":
		for _, i := range s.Instances {
			// Every instance here is a managed one, as those of EKS Auto Mode are.
			if form.Get("IncludeManagedResources") == "true" {
				add("<instancesSet><item>%s</item></instancesSet>", s.instanceXML(i))
			}
		}
		return "reservationSet", items
	case "DescribeSpotInstanceRequests":
		for _, machine := range s.SpotRequests {
			add("<state>open</state><launchSpecification><instanceType>%s</instanceType></launchSpecification>", machine)
		}
		return "spotInstanceRequestSet", items
	case "DescribeCapacityReservations":
		for _, r := range s.Reservations {
			add("%s", c.reservationXML(r))
		}
		return "capacityReservationSet", items
	default:
		return "unknown", nil
	}
}

func element(name, value string, present bool) string {
	if !present {
		return ""
	}
	return "<" + name + ">" + value + "</" + name + ">"
}

func (s *State) instanceXML(i Instance) string {
	return element("instanceId", i.ID, true) + element("instanceType", i.Machine, true) +
		element("instanceState", element("name", cmp.Or(i.State, "running"), true), true) +
		element("instanceLifecycle", "spot", i.Spot) + element("instanceLifecycle", "capacity-block", s.reservation(i.Reservation).Block) +
		element("clientToken", strings.Repeat("x", s.Bulk), s.Bulk > 0) +
		element("capacityReservationId", i.Reservation, i.Reservation != "")
}

func (c *Cloud) reservationXML(r Reservation) string {
	state := cmp.Or(r.State, "active")
	if time.Now().Before(r.Start) {
		state = "scheduled"
	}
	total := r.Count
	if state == "scheduled" && !r.Block {
		total = 0
	}
	return element("commitmentInfo", element("committedInstanceCount", strconv.Itoa(r.Count), true), total == 0) + fmt.Sprintf("<capacityReservationId>%s</capacityReservationId><instanceType>%s</instanceType><state>%s</state>"+
		"<totalInstanceCount>%d</totalInstanceCount><availableInstanceCount>%d</availableInstanceCount>"+
		"<instancePlatform>Linux/UNIX</instancePlatform><tenancy>default</tenancy><availabilityZoneId>zone-az1</availabilityZoneId>",
		r.ID, r.Machine, state, total, total-c.state.inUse(r)) +
		element("ownerId", Account, !r.Shared) + element("availabilityZone", c.Zone, !r.Shared) +
		element("ownerId", "999999999999", r.Shared) + element("availabilityZone", c.OtherZone, r.Shared) +
		element("instanceMatchCriteria", "targeted", r.Targeted || r.Block) + element("instanceMatchCriteria", "open", !r.Targeted && !r.Block) +
		element("reservationType", "capacity-block", r.Block) +
		element("startDate", r.Start.UTC().Format(time.RFC3339), !r.Start.IsZero()) + element("endDate", r.End.UTC().Format(time.RFC3339), !r.End.IsZero())
}
