package sdk

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/ledger"
	"sluice.dev/sluice/test/internal/fakecloud"
)

const p5 = "instanceType: p5.48xlarge"

// quotaCodes is AWS's table, by the first pattern that matches.
var quotaCodes = [][3]string{
	{`^(mac|cc|cg|cr|hi|hs)[-\d]`, "", ""},
	{`^inf`, "L-1945791B", "L-B5D1601B"}, {`^trn`, "L-2C3B7624", "L-6B0D517C"}, {`^dl`, "L-6E869C2A", "L-85EED4F7"},
	{`^hpc`, "L-F7808C92", ""}, {`^u`, "L-43DA4232", ""}, {`^(g|vt)`, "L-DB2E81BA", "L-3819A6DF"}, {`^p`, "L-417A185B", "L-7212CCBC"},
	{`^f`, "L-74FC7D96", "L-88CF9481"}, {`^x`, "L-7295265B", "L-E3A00192"}, {`^[acdhimrtz]`, "L-1216C47A", "L-34B43A08"},
}

func allowAll(s *fakecloud.State, vCPUs int) {
	for _, row := range quotaCodes {
		s.Limits[row[1]], s.Limits[row[2]] = vCPUs, vCPUs
	}
}

func TestEveryInstanceTypeOfTheSDKHasItsQuota(t *testing.T) {
	t.Parallel()
	all := types.InstanceType("").Values()
	p := onAWS(t, func(s *fakecloud.State) {
		s.Machines, s.PageSize = nil, 100
		allowAll(s, 64)
		for _, name := range all {
			s.Machines = append(s.Machines, fakecloud.Machine{Name: string(name), VCPUs: 4, GiB: 16})
		}
	})
	gate := p.gate("")
	reading := gatetest.Read(t, gate, time.Now(), nil)
	for _, name := range all {
		row := 0
		for !regexp.MustCompile(quotaCodes[row][0]).MatchString(string(name)) {
			row++
		}
		for i, market := range []string{"on-demand", "spot"} {
			wl, want := workloadOf("train", 1, "pods", 1), "Unknown: no "+market+" vCPU quota is known"
			wl.PodSets[0].NodeLabels = map[string]string{corev1.LabelInstanceTypeStable: string(name), "karpenter.sh/capacity-type": market}
			if code := quotaCodes[row][1+i]; code != "" {
				want = "Open: ..." + code
			}
			if have := words(gate.Judge(reading, wl, ledger.New().Against(time.Now()))); !matches(have, want) {
				t.Errorf("%s: have %s, want %s", name, have, want)
			}
		}
	}
	t.Log(len(all), "instance types")
}

func TestAWSAccounting(t *testing.T) {
	instance := func(reservation string) []fakecloud.Instance {
		return []fakecloud.Instance{{ID: "i-1", Machine: "p5.48xlarge", Reservation: reservation}}
	}
	reserve := func(r fakecloud.Reservation) func(state) {
		r.ID, r.Machine, r.Count = "cr-1", "p5.48xlarge", 2
		return func(s state) { s.Reservations, s.Instances = []fakecloud.Reservation{r}, instance("cr-1") }
	}
	for _, test := range []struct {
		name, more, pool string
		edit             func(state)
		want             string
	}{
		{"the message", "", p5, func(s state) {
			s.Instances = append(instance(""), fakecloud.Instance{ID: "i-2", Machine: "p5.48xlarge", State: "pending"}, fakecloud.Instance{ID: "i-3", Machine: "p5.48xlarge", State: "shutting-down"})
		}, "Closed: needs 2 more p5.48xlarge (384 vCPUs); 192 of 768 are free in on-demand P, L-417A185B, us-east-1"},
		{"a reservation is charged whole, and once", "", p5, reserve(fakecloud.Reservation{}), "Open: ...384 of 768"},
		{"another account's is not charged", "", p5, reserve(fakecloud.Reservation{Shared: true}), "Open: ...768 of 768"},
		{"nor is a Block", "", p5, reserve(fakecloud.Reservation{Block: true}), "Open: ...768 of 768"},
		{"what outlives its reservation is charged", "", p5, reserve(fakecloud.Reservation{State: "cancelled"}), "Open: ...576 of 768"},
		{"a shared one is found by its zone's ID", "", p5 + ", zone: us-east-1a", reserve(fakecloud.Reservation{Shared: true}), "Open: needs 2 more p5.48xlarge (192 vCPUs)...1 of 2 are free in reservation cr-1"},
		{"a targeted one takes no plain launch", "", p5 + ", zone: zone-az1", reserve(fakecloud.Reservation{Targeted: true}), "Open: needs 2 more p5.48xlarge (384 vCPUs)"},
		{"a Block ends 30 minutes early", "", p5 + ", reservation: cr-1", reserve(fakecloud.Reservation{Block: true, End: time.Now().Add(35 * time.Minute)}), "Closed: ...Capacity Block cr-1 loses its machines"},
		{"an UltraServer's ends an hour early", "", "instanceType: trn2u.48xlarge, reservation: cr-1", func(s state) {
			s.Machines[0].Name = "trn2u.48xlarge"
			s.Reservations = []fakecloud.Reservation{{ID: "cr-1", Machine: "trn2u.48xlarge", Count: 2, Block: true, End: time.Now().Add(65 * time.Minute)}}
		}, "Closed: ...loses its machines"},
		{"one that is being assessed is charged", "", p5, reserve(fakecloud.Reservation{State: "assessing"}), "Open: ...384 of 768"},
		{"so is a pending one", "", p5, reserve(fakecloud.Reservation{State: "pending"}), "Open: ...384 of 768"},
		{"and a delayed one", "", p5, reserve(fakecloud.Reservation{State: "delayed"}), "Open: ...384 of 768"},
		{"and a scheduled one, at its size to come", "", p5, reserve(fakecloud.Reservation{Start: time.Now().Add(time.Hour)}), "Open: ...384 of 768"},
		{"an open Spot request is charged", "", p5 + ", capacityType: Spot", func(s state) { s.Limits[fakecloud.SpotP], s.SpotRequests = 384, []string{"p4d.24xlarge"} }, "Closed: ...288 of 384"},
		{"an older role cannot see those", "", p5 + ", capacityType: Spot", fault("ec2:DescribeSpotInstanceRequests", fakecloud.EC2Error(403, "UnauthorizedOperation")),
			"Closed: ...open Spot requests are not counted, as Sluice lacks ec2:DescribeSpotInstanceRequests"},
		{"a zone may lack the type", "", p5 + ", zone: us-east-1b", nil, "Closed: ...not offered in us-east-1b"},
		{"the default stands in for no applied value", "", p5, func(s state) { delete(s.Limits, fakecloud.OnDemandP); s.Limits["default/"+fakecloud.OnDemandP] = 500 }, "Open: ...500 of 500"},
		{"a quota that does not exist", "", p5, func(s state) { delete(s.Limits, fakecloud.OnDemandP) }, "Unknown: Service Quotas gives no value for on-demand P"},
		{"a reply without a value", "", p5, fault("servicequotas:GetServiceQuota", fakecloud.Reply(200, `{"Quota": {}}`)), "Unknown"},
		{"a value with an error", "", p5, fault("servicequotas:GetServiceQuota", fakecloud.Reply(200, `{"Quota": {"Value": 999, "ErrorReason": {"ErrorCode": "DEPENDENCY_THROTTLING_ERROR"}}}`)), "Unknown"},
		{"an instance of an unknown size", "", p5, func(s state) { s.Instances = []fakecloud.Instance{{ID: "i-1", Machine: "p9.huge"}} }, `Unknown: the account uses "p9.huge"`},
		{"P5 has its own Spot quota where that exists", "", p5 + ", capacityType: Spot", func(s state) {
			s.Limits["L-C4BD4855"], s.Instances = 384, []fakecloud.Instance{{ID: "i-1", Machine: "p4d.24xlarge", Spot: true}}
		}, "Open: ...384 of 384 are free in Spot P5, L-C4BD4855"},
		{"a code can be replaced", "quotaCodes: [{prefix: p, onDemand: L-00000000}, {prefix: p5, onDemand: L-11111111}]", p5, func(s state) { s.Limits["L-11111111"] = 400 }, "Open: ...400 of 400 are free in on-demand p5, L-11111111"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := onAWS(t, func(s state) { s.Limits[fakecloud.OnDemandP] = 768 })
			if p.more = test.more; test.edit != nil {
				p.Edit(test.edit)
			}
			p.says(test.pool, 2, test.want)
		})
	}
}

func TestAFractionOfAGPUIsOneForPods(t *testing.T) {
	p := onAWS(t, func(s *fakecloud.State) {
		s.Machines = []fakecloud.Machine{{Name: "g6f.large", VCPUs: 2, GiB: 8,
			Devices: "<gpuInfo><gpus><item><manufacturer>NVIDIA</manufacturer><count>0</count><logicalGpuCount>1</logicalGpuCount></item></gpus></gpuInfo>"}}
	})
	if have := p.verdictOn("instanceType: g6f.large", workloadOf("train", 1, "nvidia.com/gpu", 2)); !matches(have, "Closed: ...has 1 for pods") {
		t.Error(have)
	}
}

// Karpenter gives this type 173,400 Mi, of which 400 are left for DaemonSets.
func TestMemoryIsKeptForAsManyPodsAsHaveAddresses(t *testing.T) {
	p := onAWS(t, func(s *fakecloud.State) {
		s.Machines = []fakecloud.Machine{{Name: "g5.12xlarge", VCPUs: 48, GiB: 192, Devices: "<networkInfo><maximumNetworkInterfaces>30</maximumNetworkInterfaces>" +
			"<ipv4AddressesPerInterface>50</ipv4AddressesPerInterface><defaultNetworkCardIndex>0</defaultNetworkCardIndex><networkCards>" +
			"<item><networkCardIndex>0</networkCardIndex><maximumNetworkInterfaces>15</maximumNetworkInterfaces></item></networkCards></networkInfo>"}}
	})
	if have := p.verdictOn("instanceType: g5.12xlarge", workloadOf("train", 1, "memory", 175000<<20)); !matches(have, "Closed: ...has about 173000Mi for pods") {
		t.Error(have)
	}
}

func TestADeniedQuotaIsNotReadAsItsDefault(t *testing.T) {
	p := onAWS(t, fault("servicequotas:GetServiceQuota", fakecloud.Reply(400, `{"__type": "AccessDeniedException"}`)))
	if p.fails(time.Minute, "Sluice lacks the AWS permission servicequotas:GetServiceQuota"); p.Calls("servicequotas:GetAWSDefaultServiceQuota") > 0 {
		t.Error("it asked for the default")
	}
}

func TestKeysRotateAndAreNeverShown(t *testing.T) {
	p := onAWS(t, nil)
	p.says(p5, 1, "Closed")
	var signedWith atomic.Value
	p.Edit(fault("ec2:DescribeInstances", func(w http.ResponseWriter, r *http.Request) {
		signedWith.Store(r.Header.Get("Authorization"))
		fakecloud.Reply(401, "<Response><Errors><Error><Code>AuthFailure</Code><Message>AKIAROTATED is unknown</Message></Error></Errors></Response>")(w, r)
	}))
	p.secret["id"] = "AKIAROTATED\n"
	failure := p.fails(time.Minute, "AWS refused Sluice's credentials")
	if !strings.Contains(fmt.Sprint(signedWith.Load()), "AKIAROTATED/") || strings.Contains(failure.Error(), "AKIAROTATED") {
		t.Errorf("signed with %v; %v", signedWith.Load(), failure)
	}
}

func TestARoleIsAskedForWithItsExternalID(t *testing.T) {
	var form atomic.Value
	p := onAWS(t, fault("sts:AssumeRole", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		form.Store(string(body))
		fakecloud.Reply(403, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>")(w, r)
	}))
	p.more = `roleARN: "arn:aws:iam::123456789012:role/sluice", externalID: agreed`
	if p.fails(time.Minute, "Sluice lacks the AWS permission sts:AssumeRole"); !strings.Contains(fmt.Sprint(form.Load()), "ExternalId=agreed") {
		t.Error(form.Load())
	}
}
