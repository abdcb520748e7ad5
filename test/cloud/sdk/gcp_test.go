package sdk

import (
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/cloudquotas/apiv1/cloudquotaspb"
	"cloud.google.com/go/compute/apiv1/computepb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"sluice.dev/sluice/test/internal/fakecloud"
)

const (
	a3       = "instanceType: a3-highgpu-8g"
	disabled = `{"error": {"code": 403, "details": [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "SERVICE_DISABLED"}]}}`
)

var h200 = fakecloud.Machine{Name: "a3-ultragpu-8g", VCPUs: 224, GiB: 2952, GPUs: 8, GPUType: "nvidia-h200-141gb"}

// onGCP decodes each of the stand-in's replies strictly, since the SDK would drop a misspelt field without a word.
func onGCP(t *testing.T, edit func(*fakecloud.State)) *probe {
	p := newProbe(t, fakecloud.NewGCP("us-central1"), edit)
	p.Edit(func(s *fakecloud.State) {
		s.Inspect = func(call string, reply []byte) {
			message := map[string]proto.Message{
				"compute.regions.get": &computepb.Region{}, "compute.projects.get": &computepb.Project{}, "compute.instances.list": &computepb.InstanceList{},
				"compute.machineTypes.list": &computepb.MachineTypeList{}, "compute.reservations.list": &computepb.ReservationList{}, "cloudquotas.quotas.get": &cloudquotaspb.QuotaInfo{},
			}[call]
			if err := protojson.Unmarshal(reply, message); err != nil {
				t.Errorf("%s: %v", call, err)
			}
			if holder, has := message.(interface{ GetQuotas() []*computepb.Quota }); has {
				for _, quota := range holder.GetQuotas() {
					if _, exists := computepb.Quota_Metric_value[quota.GetMetric()]; !exists {
						t.Errorf("Compute Engine has no metric %s", quota.GetMetric())
					}
				}
			}
		}
	})
	return p
}

func TestGCPAccounting(t *testing.T) {
	limit := func(id string, value int) func(state) { return func(s state) { s.Limits[id] = value } }
	run := func(instance fakecloud.Instance) func(state) {
		instance.ID = "vm"
		return func(s state) { s.Instances = append(s.Instances, instance) }
	}
	reserve := func(r fakecloud.Reservation) func(state) {
		r.ID, r.Count = "held", 2
		return func(s state) {
			s.Reservations = []fakecloud.Reservation{r}
			run(fakecloud.Instance{Machine: r.Machine, Reservation: r.ID})(s)
		}
	}
	const spot, t4 = ", capacityType: Spot", "instanceType: n1-standard-4, accelerator: {type: nvidia-tesla-t4, count: 2}"
	for _, test := range []struct {
		name, more, pool string
		edit             func(state)
		want             string
	}{
		{"H100 usage is counted from instances", "", a3, run(fakecloud.Instance{Machine: "a3-highgpu-8g", State: "STAGING"}),
			"Open: needs 1 more a3-highgpu-8g (8 GPUs); 24 of 32 are free in GPUS_PER_GPU_FAMILY/NVIDIA_H100, us-central1"},
		{"Spot uses standard quota until it has its own", "", a3 + spot, run(fakecloud.Instance{Machine: "a3-highgpu-8g", Spot: true}), "Open: ...24 of 32 are free in GPUS_PER_GPU_FAMILY"},
		{"and then only its own", "", a3 + spot, limit(fakecloud.SpotH100s, 4), "Closed: ...4 of 4 are free in PREEMPTIBLE_NVIDIA_H100_GPUS"},
		{"unless the provider says that it has its own", "spotQuota: Preemptible", a3 + spot, nil, "Closed: ...0 of 0 are free in PREEMPTIBLE_NVIDIA_H100_GPUS"},
		{"Spot CPUs are one pool", "", "instanceType: n2-standard-4" + spot, limit("PREEMPTIBLE_CPUS", 6), "Open: ...6 of 6 are free in PREEMPTIBLE_CPUS"},
		{"the project-wide CPU cap", "", a3, limit("CPUS_ALL_REGIONS", 32), "Closed: needs 1 more a3-highgpu-8g (208 vCPUs); 32 of 32 are free in CPUS_ALL_REGIONS, project-wide"},
		{"no limit", "", a3, limit(fakecloud.H100s, -1), "Open: ...there is no limit"},
		{"a family that Cloud Quotas leaves out", "", a3, func(s state) { delete(s.Limits, fakecloud.H100s) }, "Unknown: Cloud Quotas gives no value"},
		{"Cloud Quotas is off", "", a3, fault("cloudquotas.quotas.get", fakecloud.Reply(403, disabled)), "Unknown: ...the cloudquotas API is not enabled"},
		{"Cloud Quotas is denied", "", a3, fault("cloudquotas.quotas.get", fakecloud.GoogleError(403, "forbidden")), "Unknown: ...permission cloudquotas.quotas.get"},
		{"older machines do without it", "", t4, fault("cloudquotas.quotas.get", fakecloud.Reply(403, disabled)), "Open: needs 1 more n1-standard-4 (2 GPUs); 2 of 2 are free in NVIDIA_T4_GPUS"},
		{"attached GPUs need CPU quota too", "", t4, limit("CPUS", 3), "Closed: ...3 of 3 are free in CPUS"},
		{"L4 has two quotas", "", "instanceType: g2-standard-4", limit("GPUS_PER_GPU_FAMILY/NVIDIA_L4", 0), "Closed: ...GPUS_PER_GPU_FAMILY/NVIDIA_L4"},
		{"one of which is enough", "", "instanceType: g2-standard-4", nil, "Open: ...NVIDIA_L4_GPUS"},
		{"a missing metric", "", "instanceType: n2-standard-4", func(s state) { delete(s.Limits, "N2_CPUS") }, "Unknown: the cloud does not report quota N2_CPUS"},
		{"a custom type", "", "instanceType: n2-custom-10-20480", run(fakecloud.Instance{Machine: "n2-standard-4"}), "Closed: needs 1 more n2-custom-10-20480 (10 vCPUs); 8 of 12 are free in N2_CPUS"},
		{"a newer CPU family", "", "instanceType: c4-standard-4", run(fakecloud.Instance{Machine: "c4-standard-4"}), "Open: ...4 of 8 are free in CPUS_PER_VM_FAMILY/C4"},
		{"a VM of an unknown size", "", "instanceType: c4-standard-4", run(fakecloud.Instance{Machine: "c4-new-9"}), `Unknown: the project uses "c4-new-9"`},
		{"an unknown family", "", "instanceType: q9-standard-4", nil, "Unknown: no CPU quota is known"},
		{"B200 has no standard quota", "", "instanceType: a4-highgpu-8g", nil, "Closed: ...runs only as Spot or in a reservation"},
		{"but runs as Spot", "", "instanceType: a4-highgpu-8g" + spot, limit("PREEMPTIBLE_NVIDIA_B200_GPUS/", 8), "Open: ...8 of 8 are free in PREEMPTIBLE_NVIDIA_B200_GPUS"},
		{"and in a reservation", "", "instanceType: a4-highgpu-8g, reservation: held", reserve(fakecloud.Reservation{Machine: "a4-highgpu-8g", Targeted: true}), "Open: ...1 of 2 are free in reservation held"},
		{"a reservation is charged whole, and once", "", a3, reserve(fakecloud.Reservation{Machine: "a3-highgpu-8g"}), "Open: ...16 of 32"},
		{"a VM in a shared one is charged again", "", a3 + ", reservation: held", reserve(fakecloud.Reservation{Machine: "a3-highgpu-8g", Shared: true}), "Open: ...(8 GPUs); 8 of 32"},
		{"another project's", "", "instanceType: a4-highgpu-8g, reservation: held, project: owner", reserve(fakecloud.Reservation{Machine: "a4-highgpu-8g", Shared: true, Project: "owner"}), "Open: ...1 of 2 are free in reservation held"},
		{"is charged only for this one's VMs", "", a3 + ", reservation: held, project: owner", reserve(fakecloud.Reservation{Machine: "a3-highgpu-8g", Shared: true, Project: "owner"}), "Open: ...(8 GPUs); 24 of 32"},
		{"and must be shared", "", a3 + ", reservation: held, project: owner", reserve(fakecloud.Reservation{Machine: "a3-highgpu-8g", Project: "owner"}), "Closed: ...is not shared by project owner"},
		{"the provider's own project may be named", "", a3 + ", reservation: held, project: research", reserve(fakecloud.Reservation{Machine: "a3-highgpu-8g"}), "Open: ...1 of 2 are free in reservation held"},
		{"a reservation's end", "", a3 + ", reservation: held", reserve(fakecloud.Reservation{Machine: "a3-highgpu-8g", End: time.Now().Add(time.Minute)}), "Closed: ...loses its machines"},
		{"a zone may lack the type", "", a3 + ", zone: us-central1-b", nil, "Closed: ...not offered in us-central1-b"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			p := onGCP(t, func(s state) {
				s.Limits[fakecloud.H100s], s.Limits["NVIDIA_T4_GPUS"], s.Limits["NVIDIA_L4_GPUS"], s.Limits["N2_CPUS"], s.Limits["CPUS_PER_VM_FAMILY/C4"] = 32, 2, 1, 12, 8
				for _, family := range []string{"n1", "n2", "c4", "q9"} {
					s.Machines = append(s.Machines, fakecloud.Machine{Name: family + "-standard-4", VCPUs: 4, GiB: 16, OnDemand: map[string]int{strings.ToUpper(family) + "_CPUS": 4}})
				}
				s.Machines = append(s.Machines,
					fakecloud.Machine{Name: "g2-standard-4", VCPUs: 4, GiB: 16, GPUs: 1, GPUType: "nvidia-l4"},
					fakecloud.Machine{Name: "a4-highgpu-8g", VCPUs: 224, GiB: 3968, GPUs: 8, GPUType: "nvidia-b200"})
			})
			if p.more = test.more; test.edit != nil {
				p.Edit(test.edit)
			}
			p.says(test.pool, 1, test.want)
		})
	}
}

func TestPartialGCPAnswersFail(t *testing.T) {
	onGCP(t, fault("compute.regions.get", fakecloud.Reply(200, `{"zones": ["a"], "quotas": [{"metric": "CPUS"}], "quotaStatusWarning": {"code": "QUOTA_INFO_UNAVAILABLE"}}`))).
		fails(time.Minute, "compute.regions.get answered without")
	onGCP(t, fault("compute.projects.get", fakecloud.Reply(200, `{"name": "research"}`))).fails(time.Minute, "compute.projects.get answered without")
	onGCP(t, fault("cloudquotas.quotas.get", fakecloud.GoogleError(429, ""))).fails(time.Minute, "Google Cloud is throttling cloudquotas.quotas.get")
	onGCP(t, fault("token", fakecloud.Reply(400, `{"error": "invalid_grant"}`))).fails(time.Minute, "Sluice could not sign in")
}

func TestOnlyAServiceAccountsKeyIsTaken(t *testing.T) {
	for _, kind := range []string{"external_account", "impersonated_service_account", "authorized_user", "gdch_service_account"} {
		p := onGCP(t, nil)
		p.secret["key.json"] = strings.Replace(p.secret["key.json"], "service_account", kind, 1)
		if p.fails(time.Minute, "the provider's credentials are unusable"); p.connection.Check(t.Context()) == nil || p.Calls("token") > 0 {
			t.Errorf("%s was used", kind)
		}
	}
}
