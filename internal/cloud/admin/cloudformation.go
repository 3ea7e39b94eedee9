package admin

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"pcluster-accounting/internal/cloud"
)

// Stack describes the CloudFormation stack of that name. If there is none, it returns the zero Stack.
func (c *Client) Stack(ctx context.Context, name string) (cloud.Stack, error) {
	found, err := cloudformation.NewFromConfig(c.Config()).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	if err != nil && strings.Contains(err.Error(), "Stack with id "+name+" does not exist") { // it has no code of its own
		return cloud.Stack{}, nil
	}
	if err != nil {
		return cloud.Stack{}, cloud.Explain("cloudformation:DescribeStacks", err)
	}
	if len(found.Stacks) == 0 {
		return cloud.Stack{}, nil
	}
	described := found.Stacks[0]
	stack := cloud.Stack{
		Status:  string(described.StackStatus),
		Created: aws.ToTime(described.CreationTime),
		Updated: aws.ToTime(described.LastUpdatedTime),
		Outputs: map[string]string{},
		Tags:    map[string]string{},
	}
	for _, output := range described.Outputs {
		stack.Outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
	}
	for _, tag := range described.Tags {
		stack.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return stack, nil
}

// LastOperation returns the events of a stack's latest creation, update or deletion, oldest first.
func (c *Client) LastOperation(ctx context.Context, name string) ([]cloud.StackEvent, error) {
	beginnings := []string{"CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS", "DELETE_IN_PROGRESS"}
	client := cloudformation.NewFromConfig(c.Config())
	input := &cloudformation.DescribeStackEventsInput{StackName: &name}
	var events []cloud.StackEvent
	for {
		page, err := client.DescribeStackEvents(ctx, input)
		if err != nil {
			return nil, cloud.Explain("cloudformation:DescribeStackEvents", err)
		}
		for _, listed := range page.StackEvents { // newest first
			event := cloud.StackEvent{
				Time:       aws.ToTime(listed.Timestamp),
				Resource:   aws.ToString(listed.LogicalResourceId),
				PhysicalID: aws.ToString(listed.PhysicalResourceId),
				Status:     string(listed.ResourceStatus),
				Reason:     aws.ToString(listed.ResourceStatusReason),
			}
			events = slices.Insert(events, 0, event)
			// A stack repeats its status, with a detail, when it checks its resources near the end.
			if event.Resource == name && slices.Contains(beginnings, event.Status) && listed.DetailedStatus == "" {
				return events, nil
			}
		}
		if aws.ToString(page.NextToken) == "" {
			return events, nil
		}
		input.NextToken = page.NextToken
	}
}
