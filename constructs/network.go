package constructs

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/settings"
)

// Network is where the clusters and the database live. [NewNetwork] makes one; to use a VPC of
// your own, fill one in yourself and leave Construct unset. Such a Network is no construct, and has no Node.
type Network struct {
	cdk.Construct
	Vpc            awsec2.IVpc
	HeadNodeSubnet awsec2.ISubnet
	// ComputeSubnets has one subnet a zone, the head node's zone first.
	ComputeSubnets []awsec2.ISubnet
	// DatabaseSubnets covers at least two zones.
	DatabaseSubnets []awsec2.ISubnet
	// DatabaseZones optionally places the writer, then the reader. Unset, RDS chooses.
	DatabaseZones []*string
}

// String returns the construct's path in the tree.
func (n *Network) String() string { return pathOf(n.Construct) }

func (n *Network) canHoldClusters() bool {
	return n.Vpc != nil && n.HeadNodeSubnet != nil && len(n.ComputeSubnets) > 0 && !slices.Contains(n.ComputeSubnets, nil)
}

func (n *Network) canHoldAurora() bool {
	return len(n.DatabaseSubnets) >= 2 && !slices.Contains(n.DatabaseSubnets, nil)
}

// A tier is a kind of subnet. Each of up to four zones has a fixed slot in each tier, so adding a
// zone moves no subnet. In 10.0.0.0/16, the range from 10.0.32.0 to 10.0.127.255 stays free.
type tier struct {
	name       string
	firstOctet int // the third octet of the first zone's slot
	prefixBits int
}

var (
	publicTier   = tier{"Public", 0, 24}
	headNodeTier = tier{"HeadNode", 8, 24}
	databaseTier = tier{"Database", 16, 24}
	computeTier  = tier{"Compute", 128, 19}
)

func (t tier) slot(vpc netip.Prefix, zone int) string {
	first := vpc.Masked().Addr().As4()
	octetsPerSlot := 1 << (24 - t.prefixBits)
	return fmt.Sprintf("%d.%d.%d.0/%d", first[0], first[1], t.firstOctet+zone*octetsPerSlot, t.prefixBits)
}

// NewNetwork creates the VPC that the settings describe, or refers to the existing one that they name.
func NewNetwork(scope cdk.Construct, id string, s *settings.Settings) (*Network, error) {
	n := &Network{}
	return build(n, scope, id, s, func() error {
		if s.Network.Existing != nil {
			n.useExisting(s.Network.Existing)
			return nil
		}
		cidr, err := netip.ParsePrefix(s.Network.CIDR)
		if err != nil {
			return fmt.Errorf("network.cidr: %w", err)
		}
		b := vpcBuilder{scope: n, settings: s.Network, cidr: cidr, zones: zones(s.Network), stack: s.Stack}
		if s.Network.NoInternet && hasContacts(s) {
			b.settings.ExtraEndpoints = append(slices.Clone(s.Network.ExtraEndpoints), "sns")
		}
		b.fill(n)
		return nil
	})
}

// vpcBuilder works in CloudFormation's own resources, because CDK's Vpc renumbers its subnets when
// a zone is added.
type vpcBuilder struct {
	scope    cdk.Construct
	settings settings.Network
	cidr     netip.Prefix
	zones    []*string
	stack    string
	vpcID    *string
}

func (b *vpcBuilder) fill(n *Network) {
	b.vpcID = awsec2.NewCfnVPC(b.scope, jsii.String("Vpc"), &awsec2.CfnVPCProps{
		CidrBlock:          jsii.String(b.cidr.String()),
		EnableDnsHostnames: true,
		EnableDnsSupport:   true,
		Tags:               b.nameTag("Vpc"),
	}).Ref()
	private, isolated := b.routeTable("PrivateRoutes"), b.routeTable("DatabaseRoutes")

	n.HeadNodeSubnet = b.subnet(headNodeTier, 0, private)
	n.DatabaseZones = b.zones[:2]
	for zone := range b.settings.ComputeZones {
		n.ComputeSubnets = append(n.ComputeSubnets, b.subnet(computeTier, zone, private))
	}
	for zone := range n.DatabaseZones {
		n.DatabaseSubnets = append(n.DatabaseSubnets, b.subnet(databaseTier, zone, isolated))
	}
	n.Vpc = awsec2.Vpc_FromVpcAttributes(b.scope, jsii.String("VpcReference"), &awsec2.VpcAttributes{
		VpcId:             b.vpcID,
		VpcCidrBlock:      jsii.String(b.cidr.String()),
		AvailabilityZones: &n.DatabaseZones,
	})

	b.interfaceEndpoints(n.HeadNodeSubnet)
	nodeRoutes := []*string{private}
	if !b.settings.NoInternet {
		public := b.connectToInternet(private)
		nodeRoutes = append(nodeRoutes, public.RouteTable().RouteTableId())
		if b.settings.PublicHeadNode {
			n.HeadNodeSubnet = public
		}
	}
	b.gatewayEndpoints(nodeRoutes)
}

// connectToInternet routes the private subnets through one NAT gateway, and returns its subnet.
func (b *vpcBuilder) connectToInternet(privateRoutes *string) awsec2.ISubnet {
	anywhere := jsii.String("0.0.0.0/0")
	gateway := awsec2.NewCfnInternetGateway(b.scope, jsii.String("InternetGateway"), &awsec2.CfnInternetGatewayProps{
		Tags: b.nameTag("InternetGateway"),
	})
	attachment := awsec2.NewCfnVPCGatewayAttachment(b.scope, jsii.String("InternetGatewayAttachment"), &awsec2.CfnVPCGatewayAttachmentProps{
		VpcId: b.vpcID, InternetGatewayId: gateway.Ref(),
	})
	publicRoutes := b.routeTable("PublicRoutes")
	public := b.subnet(publicTier, 0, publicRoutes)
	route := awsec2.NewCfnRoute(b.scope, jsii.String("InternetRoute"), &awsec2.CfnRouteProps{
		RouteTableId: publicRoutes, DestinationCidrBlock: anywhere, GatewayId: gateway.Ref(),
	})
	address := awsec2.NewCfnEIP(b.scope, jsii.String("NatAddress"), &awsec2.CfnEIPProps{
		Domain: jsii.String("vpc"), Tags: b.nameTag("NatAddress"),
	})
	// EC2 refuses the route, and fails the NAT gateway, until the internet gateway is attached.
	route.Node().AddDependency(attachment)
	address.Node().AddDependency(attachment)
	nat := awsec2.NewCfnNatGateway(b.scope, jsii.String("NatGateway"), &awsec2.CfnNatGatewayProps{
		SubnetId: public.SubnetId(), AllocationId: address.AttrAllocationId(), Tags: b.nameTag("NatGateway"),
	})
	awsec2.NewCfnRoute(b.scope, jsii.String("NatRoute"), &awsec2.CfnRouteProps{
		RouteTableId: privateRoutes, DestinationCidrBlock: anywhere, NatGatewayId: nat.Ref(),
	})
	return public
}

func (b *vpcBuilder) subnet(t tier, zone int, routeTable *string) awsec2.ISubnet {
	id := fmt.Sprintf("%sSubnet%d", t.name, zone+1)
	cidr := jsii.String(t.slot(b.cidr, zone))
	subnet := awsec2.NewCfnSubnet(b.scope, jsii.String(id), &awsec2.CfnSubnetProps{
		VpcId:               b.vpcID,
		AvailabilityZone:    b.zones[zone],
		CidrBlock:           cidr,
		MapPublicIpOnLaunch: t == publicTier && b.settings.PublicHeadNode,
		Tags:                b.nameTag(id),
	})
	awsec2.NewCfnSubnetRouteTableAssociation(b.scope, jsii.String(id+"Routes"), &awsec2.CfnSubnetRouteTableAssociationProps{
		SubnetId: subnet.Ref(), RouteTableId: routeTable,
	})
	return awsec2.Subnet_FromSubnetAttributes(b.scope, jsii.String(id+"Reference"), &awsec2.SubnetAttributes{
		SubnetId: subnet.Ref(), AvailabilityZone: b.zones[zone], Ipv4CidrBlock: cidr, RouteTableId: routeTable,
	})
}

func (b *vpcBuilder) routeTable(id string) *string {
	return awsec2.NewCfnRouteTable(b.scope, jsii.String(id), &awsec2.CfnRouteTableProps{VpcId: b.vpcID, Tags: b.nameTag(id)}).Ref()
}

// zones never asks the stack for its zones: with an account and a region, that is a lookup.
// In an AWS account that has default subnets, Fn::GetAZs lists only their zones.
func zones(n settings.Network) []*string {
	if len(n.Zones) > 0 {
		return *jsii.Strings(n.Zones...)
	}
	all := awscdk.Fn_GetAzs(nil)
	return []*string{awscdk.Fn_Select(jsii.Number(0), all), awscdk.Fn_Select(jsii.Number(1), all)}
}

func (b *vpcBuilder) nameTag(id string) *[]*awscdk.CfnTag {
	return &[]*awscdk.CfnTag{{Key: jsii.String("Name"), Value: jsii.String(b.stack + "/" + id)}}
}

func subnetIDs(subnets []awsec2.ISubnet) []*string {
	ids := make([]*string, len(subnets))
	for i, subnet := range subnets {
		ids[i] = subnet.SubnetId()
	}
	return ids
}
