package cloud

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"pcluster-accounting/internal/cloud/metric"
)

// PutCounts publishes the present value of some of a cluster's metrics, by name.
func (c *Client) PutCounts(ctx context.Context, cluster string, counts map[string]int) error {
	input := &cloudwatch.PutMetricDataInput{Namespace: aws.String(metric.Namespace)}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		input.MetricData = append(input.MetricData, types.MetricDatum{
			MetricName: &name,
			Dimensions: []types.Dimension{{Name: aws.String(metric.Dimension), Value: &cluster}},
			Unit:       types.StandardUnitCount,
			Value:      aws.Float64(float64(counts[name])),
		})
	}
	if _, err := cloudwatch.NewFromConfig(c.config).PutMetricData(ctx, input); err != nil {
		return Explain("cloudwatch:PutMetricData", err)
	}
	return nil
}
