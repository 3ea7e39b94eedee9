package admin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"

	"pcluster-accounting/internal/cloud"
)

// EC2Quota returns the account's value of the EC2 quota with that code.
func (c *Client) EC2Quota(ctx context.Context, code string) (int, error) {
	found, err := servicequotas.NewFromConfig(c.Config()).GetServiceQuota(ctx,
		&servicequotas.GetServiceQuotaInput{ServiceCode: aws.String("ec2"), QuotaCode: &code})
	if err != nil {
		return 0, cloud.Explain("servicequotas:GetServiceQuota", err)
	}
	if found.Quota == nil {
		return 0, cloud.ErrNotFound
	}
	return int(aws.ToFloat64(found.Quota.Value)), nil
}
