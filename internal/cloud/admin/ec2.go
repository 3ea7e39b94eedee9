package admin

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"pcluster-accounting/internal/cloud"
)

// Subnet describes the subnet with that ID.
func (c *Client) Subnet(ctx context.Context, id string) (cloud.Subnet, error) {
	found, err := ec2.NewFromConfig(c.Config()).DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: []string{id}})
	if err != nil {
		return cloud.Subnet{}, cloud.Explain("ec2:DescribeSubnets", err, "InvalidSubnetID.NotFound")
	}
	if len(found.Subnets) == 0 {
		return cloud.Subnet{}, cloud.ErrNotFound
	}
	subnet := found.Subnets[0]
	return cloud.Subnet{
		VPC:           aws.ToString(subnet.VpcId),
		Zone:          aws.ToString(subnet.AvailabilityZone),
		FreeAddresses: int(aws.ToInt32(subnet.AvailableIpAddressCount)),
	}, nil
}

// SecurityGroup describes the security group with that ID.
func (c *Client) SecurityGroup(ctx context.Context, id string) (cloud.SecurityGroup, error) {
	found, err := ec2.NewFromConfig(c.Config()).DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{id}})
	if err != nil {
		return cloud.SecurityGroup{}, cloud.Explain("ec2:DescribeSecurityGroups", err, "InvalidGroup.NotFound")
	}
	if len(found.SecurityGroups) == 0 {
		return cloud.SecurityGroup{}, cloud.ErrNotFound
	}
	group := found.SecurityGroups[0]
	return cloud.SecurityGroup{
		VPC:     aws.ToString(group.VpcId),
		Ingress: tcpRules(group.IpPermissions),
		Egress:  tcpRules(group.IpPermissionsEgress),
	}, nil
}

func tcpRules(permissions []types.IpPermission) []cloud.Rule {
	const allProtocols, tcpNumber = "-1", "6"
	var rules []cloud.Rule
	for _, permission := range permissions {
		protocol := aws.ToString(permission.IpProtocol)
		from, to := int(aws.ToInt32(permission.FromPort)), int(aws.ToInt32(permission.ToPort))
		if protocol == allProtocols {
			from, to = 0, math.MaxUint16
		} else if protocol != "tcp" && protocol != tcpNumber {
			continue
		}
		for _, pair := range permission.UserIdGroupPairs {
			rules = append(rules, cloud.Rule{FromPort: from, ToPort: to, Peer: aws.ToString(pair.GroupId)})
		}
		for _, addresses := range permission.IpRanges {
			rules = append(rules, cloud.Rule{FromPort: from, ToPort: to, Peer: aws.ToString(addresses.CidrIp)})
		}
	}
	return rules
}

// ZonesOffering returns, for each instance type, the region's zones that offer it, sorted.
func (c *Client) ZonesOffering(ctx context.Context, instanceTypes []string) (map[string][]string, error) {
	const maxFilterValues = 200
	client := ec2.NewFromConfig(c.Config())
	zones := map[string][]string{}
	for batch := range slices.Chunk(instanceTypes, maxFilterValues) {
		input := &ec2.DescribeInstanceTypeOfferingsInput{
			LocationType: types.LocationTypeAvailabilityZone,
			Filters:      []types.Filter{{Name: aws.String("instance-type"), Values: batch}},
		}
		for {
			page, err := client.DescribeInstanceTypeOfferings(ctx, input)
			if err != nil {
				return nil, cloud.Explain("ec2:DescribeInstanceTypeOfferings", err)
			}
			for _, offering := range page.InstanceTypeOfferings {
				name := string(offering.InstanceType)
				zones[name] = append(zones[name], aws.ToString(offering.Location))
			}
			if aws.ToString(page.NextToken) == "" {
				break
			}
			input.NextToken = page.NextToken
		}
	}
	for _, list := range zones {
		slices.Sort(list)
	}
	return zones, nil
}

// HeadNodes finds the head nodes of the clusters named. EC2 lists a terminated one for about an hour.
func (c *Client) HeadNodes(ctx context.Context, clusters []string) ([]cloud.HeadNode, error) {
	const clusterTag = "parallelcluster:cluster-name"
	client := ec2.NewFromConfig(c.Config())
	input := &ec2.DescribeInstancesInput{Filters: []types.Filter{
		{Name: aws.String("tag:" + clusterTag), Values: clusters},
		{Name: aws.String("tag:parallelcluster:node-type"), Values: []string{"HeadNode"}},
	}}
	var nodes []cloud.HeadNode
	for {
		page, err := client.DescribeInstances(ctx, input)
		if err != nil {
			return nil, cloud.Explain("ec2:DescribeInstances", err)
		}
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				nodes = append(nodes, cloud.HeadNode{
					ID:      aws.ToString(instance.InstanceId),
					State:   string(instance.State.Name),
					Cluster: tagValue(instance.Tags, clusterTag),
					Version: tagValue(instance.Tags, "parallelcluster:version"),
					Stopped: transitionTime(aws.ToString(instance.StateTransitionReason)),
				})
			}
		}
		if aws.ToString(page.NextToken) == "" {
			return nodes, nil
		}
		input.NextToken = page.NextToken
	}
}

func tagValue(tags []types.Tag, key string) string {
	for _, tag := range tags {
		if aws.ToString(tag.Key) == key {
			return aws.ToString(tag.Value)
		}
	}
	return ""
}

// transitionTime reads a reason such as "User initiated (2026-03-01 10:00:00 GMT)".
func transitionTime(reason string) time.Time {
	_, when, _ := strings.Cut(reason, "(")
	t, _ := time.Parse(time.DateTime+" MST)", when)
	return t
}
