package cloud

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
)

// ZonesOffering returns, for each instance type, the region's zones that offer it, sorted.
func (c *Client) ZonesOffering(ctx context.Context, instanceTypes []string) (map[string][]string, error) {
	const maxFilterValues = 200
	zones := map[string][]string{}
	for batch := range slices.Chunk(instanceTypes, maxFilterValues) {
		request := &ec2.DescribeInstanceTypeOfferingsInput{
			LocationType: types.LocationTypeAvailabilityZone,
			Filters:      []types.Filter{{Name: aws.String("instance-type"), Values: batch}},
		}
		// The SDK's paginator holds the client in an interface, which links all of EC2 into the program.
		for more := true; more; more = aws.ToString(request.NextToken) != "" {
			page, err := ec2.NewFromConfig(c.config).DescribeInstanceTypeOfferings(ctx, request)
			if err != nil {
				return nil, explain("ec2:DescribeInstanceTypeOfferings", err)
			}
			request.NextToken = page.NextToken
			for _, offering := range page.InstanceTypeOfferings {
				name := string(offering.InstanceType)
				zones[name] = append(zones[name], aws.ToString(offering.Location))
			}
		}
	}
	for _, list := range zones {
		slices.Sort(list)
	}
	return zones, nil
}

// EC2Quota returns the account's value of the EC2 quota with that code.
func (c *Client) EC2Quota(ctx context.Context, code string) (int, error) {
	found, err := servicequotas.NewFromConfig(c.config).GetServiceQuota(ctx,
		&servicequotas.GetServiceQuotaInput{ServiceCode: aws.String("ec2"), QuotaCode: &code})
	if err != nil {
		return 0, explain("servicequotas:GetServiceQuota", err)
	}
	if found.Quota == nil {
		return 0, ErrNotFound
	}
	return int(aws.ToFloat64(found.Quota.Value)), nil
}
