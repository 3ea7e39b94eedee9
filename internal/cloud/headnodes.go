package cloud

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// HeadNode is the head node of a ParallelCluster cluster.
type HeadNode struct {
	ID, Cluster, Version string
	State                string    // EC2's word, such as running, stopped or terminated
	Stopped              time.Time // zero if it runs, or if EC2 does not say
}

// HeadNodes finds the head nodes of the clusters named. EC2 lists a terminated one for about an hour.
func (c *Client) HeadNodes(ctx context.Context, clusters []string) ([]HeadNode, error) {
	const clusterTag = "parallelcluster:cluster-name"
	client := ec2.NewFromConfig(c.config)
	input := &ec2.DescribeInstancesInput{Filters: []types.Filter{
		{Name: aws.String("tag:" + clusterTag), Values: clusters},
		{Name: aws.String("tag:parallelcluster:node-type"), Values: []string{"HeadNode"}},
	}}
	var nodes []HeadNode
	for {
		page, err := client.DescribeInstances(ctx, input)
		if err != nil {
			return nil, explain("ec2:DescribeInstances", err)
		}
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				nodes = append(nodes, HeadNode{
					ID: aws.ToString(instance.InstanceId), State: string(instance.State.Name),
					Cluster: tagValue(instance.Tags, clusterTag), Version: tagValue(instance.Tags, "parallelcluster:version"),
					Stopped: transitionTime(aws.ToString(instance.StateTransitionReason)),
				})
			}
		}
		if input.NextToken = page.NextToken; aws.ToString(page.NextToken) == "" {
			return nodes, nil
		}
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
