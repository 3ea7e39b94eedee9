package cloud

import (
	"context"
	"math"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Subnet is where a subnet lies, and the room left in it.
type Subnet struct {
	VPC, Zone     string
	FreeAddresses int
}

// SecurityGroup is a security group's TCP rules.
type SecurityGroup struct {
	VPC             string
	Ingress, Egress []Rule
}

// Rule allows a range of TCP ports to or from one peer: a security group's ID or an IPv4 range.
type Rule struct {
	FromPort, ToPort int
	Peer             string
}

// Subnet describes the subnet with that ID.
func (c *Client) Subnet(ctx context.Context, id string) (Subnet, error) {
	found, err := ec2.NewFromConfig(c.config).DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: []string{id}})
	if err != nil {
		return Subnet{}, explain("ec2:DescribeSubnets", err, "InvalidSubnetID.NotFound")
	}
	if len(found.Subnets) == 0 {
		return Subnet{}, ErrNotFound
	}
	subnet := found.Subnets[0]
	return Subnet{VPC: aws.ToString(subnet.VpcId), Zone: aws.ToString(subnet.AvailabilityZone), FreeAddresses: int(aws.ToInt32(subnet.AvailableIpAddressCount))}, nil
}

// SecurityGroup describes the security group with that ID.
func (c *Client) SecurityGroup(ctx context.Context, id string) (SecurityGroup, error) {
	found, err := ec2.NewFromConfig(c.config).DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{id}})
	if err != nil {
		return SecurityGroup{}, explain("ec2:DescribeSecurityGroups", err, "InvalidGroup.NotFound")
	}
	if len(found.SecurityGroups) == 0 {
		return SecurityGroup{}, ErrNotFound
	}
	group := found.SecurityGroups[0]
	return SecurityGroup{
		VPC:     aws.ToString(group.VpcId),
		Ingress: tcpRules(group.IpPermissions),
		Egress:  tcpRules(group.IpPermissionsEgress),
	}, nil
}

func tcpRules(permissions []types.IpPermission) []Rule {
	var rules []Rule
	for _, permission := range permissions {
		from, to := int(aws.ToInt32(permission.FromPort)), int(aws.ToInt32(permission.ToPort))
		switch aws.ToString(permission.IpProtocol) {
		case "tcp", "6":
		case "-1": // every protocol
			from, to = 0, math.MaxUint16
		default:
			continue
		}
		for _, pair := range permission.UserIdGroupPairs {
			rules = append(rules, Rule{from, to, aws.ToString(pair.GroupId)})
		}
		for _, addresses := range permission.IpRanges {
			rules = append(rules, Rule{from, to, aws.ToString(addresses.CidrIp)})
		}
	}
	return rules
}
