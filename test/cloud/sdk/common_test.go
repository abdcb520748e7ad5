package sdk

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/providers"
	"sluice.dev/sluice/providers/contract"
	"sluice.dev/sluice/test/internal/fakecloud"
)

var vendors = map[string]struct {
	open                 func(*testing.T, func(*fakecloud.State)) *probe
	machine, quota       string
	perMachine           int
	listing, endless     string
	slowCalls, everyRead []string
	denial, throttle     http.HandlerFunc
	stopped              string
}{
	"aws": {
		onAWS, "p5.48xlarge", fakecloud.OnDemandP, 192, "ec2:DescribeInstances", "<DescribeInstancesResponse><nextToken>more</nextToken></DescribeInstancesResponse>",
		[]string{"sts:GetCallerIdentity", "ec2:DescribeAvailabilityZones", "ec2:DescribeInstanceTypes", "ec2:DescribeInstanceTypeOfferings"},
		[]string{"ec2:DescribeInstances", "ec2:DescribeCapacityReservations"},
		fakecloud.EC2Error(403, "UnauthorizedOperation"), fakecloud.EC2Error(503, "RequestLimitExceeded"), "stopped",
	},
	"gcp": {
		onGCP, "a3-highgpu-8g", fakecloud.H100s, 8, "compute.instances.list", `{"nextPageToken": "more"}`,
		[]string{"compute.machineTypes.list"},
		[]string{"compute.instances.list", "compute.reservations.list", "compute.projects.get", "compute.regions.get"},
		fakecloud.GoogleError(403, "forbidden"), fakecloud.GoogleError(403, "rateLimitExceeded"), "TERMINATED",
	},
	"azure": {
		onAzure, fakecloud.ND96, fakecloud.H100Family, 96, fakecloud.ReadUsages, `{"value": [], "nextLink": "URL/subscriptions/` + fakecloud.Subscription + `/providers/Microsoft.Compute/locations/eastus2/usages"}`,
		[]string{fakecloud.ReadSizes},
		[]string{fakecloud.ReadUsages, fakecloud.ReadGroups},
		fakecloud.AzureError(403, "AuthorizationFailed"), fakecloud.AzureError(429, "TooManyRequests"), "gone",
	},
}

func TestEveryVendor(t *testing.T) {
	for name, v := range vendors {
		run := func(title string, test func(t *testing.T)) {
			t.Run(name+"/"+title, func(t *testing.T) { t.Parallel(); test(t) })
		}
		pool := "instanceType: " + v.machine
		run("the contract", func(t *testing.T) {
			p, made := v.open(t, func(s *fakecloud.State) { s.Limits[v.quota] = 3 * v.perMachine }), 0
			contract.Test(t, contract.Subject{
				New:    func() providers.Gate { return p.gate("pools: [{flavor: h100, " + pool + "}]") },
				Passes: func() *providers.Workload { made++; return workloadOf(fmt.Sprint(made), 1, "nvidia.com/gpu", 8) },
				Held:   func() *providers.Workload { return workloadOf("large", 4, "nvidia.com/gpu", 8) },
			})
		})
		run("every listing is read to its end, past empty pages", func(t *testing.T) {
			v.open(t, func(s *fakecloud.State) {
				s.PageSize, s.Limits[v.quota] = 1, 10*v.perMachine
				s.Instances = []fakecloud.Instance{{ID: "i-1", Machine: v.machine}, {ID: "i-2", Machine: v.machine, State: v.stopped}, {ID: "i-3", Machine: v.machine, Reservation: "b"}, {ID: "i-4", Machine: v.machine}}
				s.Reservations = []fakecloud.Reservation{{ID: "a", Machine: v.machine, Count: 1}, {ID: "b", Machine: v.machine, Count: 2}}
			}).says(pool, 6, fmt.Sprintf("Closed: needs 6 more...; %d of %d are free", 5*v.perMachine, 10*v.perMachine))
		})
		run("many large instances are within the limit on a reply", func(t *testing.T) {
			v.open(t, func(s *fakecloud.State) {
				s.Bulk, s.Limits[v.quota] = 80<<10, 250*v.perMachine
				for i := range 250 {
					s.Instances = append(s.Instances, fakecloud.Instance{ID: fmt.Sprint("i-", i), Machine: v.machine})
				}
			}).says(pool, 1, "Closed: ...; 0 of")
		})
		run("a listing without end fails", func(t *testing.T) {
			p := v.open(t, nil)
			p.Edit(fault(v.listing, fakecloud.Reply(200, strings.Replace(v.endless, "URL", p.URL, 1))))
			p.fails(time.Minute, v.listing+" did not end within 1000 pages")
		})
		run("slow facts are kept", func(t *testing.T) {
			p := v.open(t, nil)
			p.says(pool, 1, "Closed")
			slow := append([]string{"servicequotas:GetServiceQuota", "cloudquotas.quotas.get", "token"}, v.slowCalls...)
			count := func(calls []string) (total int) {
				for _, call := range calls {
					total += p.Calls(call)
				}
				return total
			}
			slowBefore, listingsBefore := count(slow), p.Calls(v.listing)
			if p.says(pool, 1, "Closed"); count(slow) != slowBefore || p.Calls(v.listing) != 2*listingsBefore {
				t.Errorf("slow calls went from %d to %d, and listings from %d to %d", slowBefore, count(slow), listingsBefore, p.Calls(v.listing))
			}
		})
		for _, call := range append(v.slowCalls[len(v.slowCalls)/4:], v.everyRead...) {
			run("a denial names "+call, func(t *testing.T) {
				p, words := v.open(t, fault(call, v.denial)), "Sluice lacks the...permission "+call
				if call == fakecloud.ReadGroups {
					p.says(pool+", reservation: held", 1, "Unknown: ..."+words)
					return
				}
				p.fails(time.Minute, words)
			})
			run("a read ends though there is no answer to "+call, func(t *testing.T) {
				v.open(t, fault(call, fakecloud.Hang)).fails(2*time.Second, "... was not answered in time")
			})
		}
		run("a throttle delays the next read", func(t *testing.T) {
			if failure := v.open(t, fault(v.listing, v.throttle)).fails(time.Minute, "... is throttling "+v.listing); failure.RetryAfter < 5*time.Second {
				t.Error(failure.RetryAfter)
			}
		})
		for title, body := range map[string]string{"a proxy's page": "<html><p>Sign in</html>", "a reply cut short": v.endless[:len(v.endless)-9], "an empty reply": "", "another service's reply": "<html></html>"} {
			run(title+" is no empty listing", func(t *testing.T) {
				v.open(t, fault(v.listing, fakecloud.Reply(200, body))).fails(time.Minute, "..."+v.listing)
			})
		}
		run("a closed provider leaves no connection, even of a read that comes late", func(t *testing.T) {
			p := v.open(t, nil)
			p.says(pool, 1, "Closed")
			p.connection.Close()
			p.Connections.AwaitOpen(t, 0)
			p.says(pool, 1, "Closed")
			p.Connections.AwaitOpen(t, 0)
		})
		run("a Secret that rotates leaves no connection behind", func(t *testing.T) {
			p := v.open(t, nil)
			p.says(pool, 1, "Closed")
			switch name {
			case "aws":
				p.secret["secret"] += "-rotated"
			case "azure":
				p.secret["ca"] += p.secret["ca"]
			case "gcp":
				p.secret["key.json"] = strings.Replace(p.secret["key.json"], "{", `{"private_key_id": "rotated",`, 1)
			}
			p.says(pool, 1, "Closed")
			p.connection.Close()
			p.Connections.AwaitOpen(t, 0)
		})
		run("a missing Secret key is named", func(t *testing.T) {
			p := v.open(t, nil)
			clear(p.secret)
			if p.fails(time.Minute, "the provider's credentials are missing"); p.connection.Check(t.Context()) == nil {
				t.Error("Check found nothing wrong")
			}
		})
	}
}
