package sdk

import (
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

// moto has AWS's real catalog, instances and STS. It has neither EC2's quotas nor reservations, so the stand-in keeps those.
func TestAgainstMoto(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	bed, address := &testbed.Bed{Root: root, Dir: t.TempDir()}, &url.URL{Scheme: "http", Host: testbed.FreeAddress()}
	t.Cleanup(func() { bed.Stop(true) })
	if _, err := bed.Run(t.Context(), "moto_server", testbed.Answers(address.String()+"/moto-api/", ""), "-H", address.Hostname(), "-p", address.Port()); err != nil {
		t.Fatal(err)
	}
	client := ec2.New(ec2.Options{Region: "us-east-1", BaseEndpoint: new(address.String()), Credentials: credentials.NewStaticCredentialsProvider("id", "secret", "")})
	launch := func(instanceType types.InstanceType, market *types.InstanceMarketOptionsRequest) string {
		launched, err := client.RunInstances(t.Context(), &ec2.RunInstancesInput{
			ImageId: new("ami-12c6146b"), InstanceType: instanceType, MinCount: new(int32(1)), MaxCount: new(int32(1)), InstanceMarketOptions: market,
		})
		if err != nil {
			t.Fatal(err)
		}
		return sdk.ToString(launched.Instances[0].InstanceId)
	}
	launch("p5.48xlarge", nil)
	launch("p4d.24xlarge", nil)
	launch("g5.12xlarge", nil)
	launch("p4d.24xlarge", &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot})
	if _, err := client.StopInstances(t.Context(), &ec2.StopInstancesInput{InstanceIds: []string{launch("p5.48xlarge", nil)}}); err != nil {
		t.Fatal(err)
	}

	p := onAWS(t, func(s *fakecloud.State) {
		allowAll(s, 768)
		for _, call := range []string{"sts:AssumeRole", "sts:GetCallerIdentity", "ec2:DescribeInstances", "ec2:DescribeInstanceTypes", "ec2:DescribeInstanceTypeOfferings", "ec2:DescribeAvailabilityZones"} {
			s.Faults[call] = httputil.NewSingleHostReverseProxy(address).ServeHTTP
		}
	})
	p.more = `roleARN: "arn:aws:iam::123456789012:role/sluice", externalID: agreed`
	p.says(p5, 3, "Closed: needs 3 more p5.48xlarge (576 vCPUs); 480 of 768 are free in on-demand P, L-417A185B, us-east-1")
	p.says("instanceType: p4d.24xlarge, capacityType: Spot", 1, "Open: ...672 of 768 are free in Spot P")
	p.says("instanceType: g5.xlarge, zone: us-east-1a", 1, "Open: needs 1 more g5.xlarge (4 vCPUs); 720 of 768 are free in on-demand G and VT")
	p.says("instanceType: g5.xlarge, zone: us-east-1e", 1, "Closed: ...not offered in us-east-1e")
	p.says("instanceType: p5.49xlarge", 1, `Unknown: EC2 has no instance type "p5.49xlarge" in us-east-1`)
	for _, shape := range []struct {
		instanceType string
		resource     corev1.ResourceName
		want         string
	}{
		{"g5.12xlarge", "nvidia.com/gpu", "4"}, {"g4ad.xlarge", "nvidia.com/gpu", "0"}, {"g4ad.xlarge", "amd.com/gpu", "1"},
		{"trn1.32xlarge", "aws.amazon.com/neuron", "16"}, {"trn1.32xlarge", "aws.amazon.com/neuroncore", "32"}, {"inf2.xlarge", "aws.amazon.com/neuron", "1"},
	} {
		if have := p.verdictOn("instanceType: "+shape.instanceType, workloadOf("train", 1, shape.resource, 99)); !matches(have, "Closed: ...has "+shape.want+" for pods") {
			t.Errorf("%+v: %s", shape, have)
		}
	}
	if calls := p.Calls("sts:AssumeRole"); calls != 1 {
		t.Errorf("the role was assumed %d times", calls)
	}
}
