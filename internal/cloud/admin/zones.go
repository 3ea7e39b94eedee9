package admin

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"pcluster-accounting/internal/cloud"
)

// Zones lists the region's availability zones, sorted. Local Zones are left out.
func (c *Client) Zones(ctx context.Context) ([]string, error) {
	found, err := ec2.NewFromConfig(c.Config()).DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{
		Filters: []types.Filter{{Name: aws.String("zone-type"), Values: []string{"availability-zone"}}},
	})
	if err != nil {
		return nil, cloud.Explain("ec2:DescribeAvailabilityZones", err)
	}
	var zones []string
	for _, zone := range found.AvailabilityZones {
		zones = append(zones, aws.ToString(zone.ZoneName))
	}
	slices.Sort(zones)
	return zones, nil
}
