package stack_test

import (
	"net/netip"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/constructs"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

// defaultRoute says where a subnet's traffic to the internet goes.
func (tpl *template) defaultRoute(t *testing.T, subnet string) string {
	t.Helper()
	table := tpl.get(t, subnet+"Routes").property("RouteTableId")
	for _, id := range tpl.ofType("AWS::EC2::Route") {
		if route := tpl.get(t, id); route.property("RouteTableId") == table {
			return route.property("NatGatewayId") + route.property("GatewayId")
		}
	}
	return "nowhere"
}

func TestNodesArePrivateAndTheDatabaseIsIsolated(t *testing.T) {
	tpl := synthesize(t, settings.Default())
	expect.Equal(t, "head node subnet", tpl.output(outputs.HeadNodeSubnetID), "<NetworkHeadNodeSubnet1>")
	expect.Equal(t, "compute subnets", tpl.output(outputs.ComputeSubnetIDs), "<NetworkComputeSubnet1>")
	expect.Equal(t, "database subnets",
		tpl.get(t, "DatabaseSubnets").property("SubnetIds"), "[<NetworkDatabaseSubnet1> <NetworkDatabaseSubnet2>]")
	for subnet, want := range map[string]string{
		"NetworkPublicSubnet1":   "<NetworkInternetGateway>",
		"NetworkHeadNodeSubnet1": "<NetworkNatGateway>",
		"NetworkComputeSubnet1":  "<NetworkNatGateway>",
		"NetworkDatabaseSubnet1": "nowhere",
		"NetworkDatabaseSubnet2": "nowhere",
	} {
		expect.Equal(t, subnet+"'s route", tpl.defaultRoute(t, subnet), want)
		expect.Equal(t, subnet+" gives public addresses", tpl.get(t, subnet).property("MapPublicIpOnLaunch"), "false")
	}
	expect.Equal(t, "the compute zone", tpl.get(t, "NetworkComputeSubnet1").property("AvailabilityZone"),
		tpl.get(t, "NetworkHeadNodeSubnet1").property("AvailabilityZone"))
	vpc := tpl.get(t, "NetworkVpc")
	expect.Equal(t, "DNS, which ParallelCluster needs", vpc.property("EnableDnsSupport")+" "+vpc.property("EnableDnsHostnames"), "true true")
	for id, service := range map[string]string{"NetworkS3Endpoint": "s3", "NetworkDynamoDbEndpoint": "dynamodb"} {
		expect.Equal(t, id, tpl.get(t, id).property("ServiceName"), "com.amazonaws.<AWS::Region>."+service)
		expect.Equal(t, id+"'s routes", tpl.get(t, id).property("RouteTableIds"), "[<NetworkPrivateRoutes> <NetworkPublicRoutes>]")
	}
}

func TestPublicHeadNodeLeavesComputeNodesPrivate(t *testing.T) {
	tpl := synthesize(t, threeZones())
	expect.Equal(t, "head node subnet", tpl.output(outputs.HeadNodeSubnetID), "<NetworkPublicSubnet1>")
	expect.Equal(t, "public addresses", tpl.get(t, "NetworkPublicSubnet1").property("MapPublicIpOnLaunch"), "true")
	expect.Equal(t, "compute subnets", tpl.output(outputs.ComputeSubnetIDs),
		"<NetworkComputeSubnet1>,<NetworkComputeSubnet2>,<NetworkComputeSubnet3>")
	expect.Equal(t, "the last one's route", tpl.defaultRoute(t, "NetworkComputeSubnet3"), "<NetworkNatGateway>")
	expect.Equal(t, "NAT gateways", len(tpl.ofType("AWS::EC2::NatGateway")), 1)
}

func TestAddingZonesMovesNoSubnet(t *testing.T) {
	inZones := func(compute int, zones ...string) *template {
		s := settings.Default()
		s.Region, s.Network.Zones, s.Network.ComputeZones = "us-east-1", zones, compute
		return synthesize(t, s)
	}
	two := inZones(1, "us-east-1d", "us-east-1a")
	four := inZones(4, "us-east-1d", "us-east-1a", "us-east-1b", "us-east-1f")
	for _, id := range two.ofType("AWS::EC2::Subnet") {
		expect.Equal(t, id, four.Resources[id], two.Resources[id])
	}
	expect.Equal(t, "the head node's zone", two.get(t, "NetworkHeadNodeSubnet1").property("AvailabilityZone"), "us-east-1d")

	vpc := netip.MustParsePrefix(four.get(t, "NetworkVpc").property("CidrBlock"))
	var taken []netip.Prefix
	for _, id := range four.ofType("AWS::EC2::Subnet") {
		slot := netip.MustParsePrefix(four.get(t, id).property("CidrBlock"))
		if slot != slot.Masked() || !vpc.Contains(slot.Addr()) {
			t.Errorf("%s has the range %s in %s", id, slot, vpc)
		}
		for _, other := range taken {
			if slot.Overlaps(other) {
				t.Errorf("%s overlaps %s", slot, other)
			}
		}
		taken = append(taken, slot)
	}
	expect.Equal(t, "the last compute slot", four.get(t, "NetworkComputeSubnet4").property("CidrBlock"), "10.0.224.0/19")
}

func TestZonesDecideTheRegionRatherThanTheProfile(t *testing.T) {
	s := settings.Default()
	s.Network.Zones = []string{"eu-north-1b", "eu-north-1a"}
	expect.Equal(t, "region", *newStack(t, newApp(t), s).Stack.Region(), "eu-north-1")
}

func TestNothingIsLookedUpInAKnownAccount(t *testing.T) {
	app := newApp(t)
	stack := awscdk.NewStack(app, jsii.String("Host"), &awscdk.StackProps{
		Env: &awscdk.Environment{Account: jsii.String("123456789012"), Region: jsii.String("us-east-2")},
	})
	props := constructs.AccountingProps{Settings: settings.Default(), NodeBinaries: standInBinaries}
	if _, err := constructs.NewAccounting(stack, "Slurm", props); err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "lookups", flat(manifestOf(t, app)["missing"]), "")
}
