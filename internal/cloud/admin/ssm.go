package admin

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"pcluster-accounting/internal/cloud"
)

// FindParameter returns nil if a Systems Manager parameter exists.
func (c *Client) FindParameter(ctx context.Context, name string) error {
	if _, err := ssm.NewFromConfig(c.Config()).GetParameter(ctx, &ssm.GetParameterInput{Name: &name}); err != nil {
		return cloud.Explain("ssm:GetParameter", err, "ParameterNotFound")
	}
	return nil
}

// StartCommand has Systems Manager run a line of shell as root on an instance, and returns the command's ID.
// [cloud.ErrNotFound] means that Systems Manager cannot reach the instance.
func (c *Client) StartCommand(ctx context.Context, instance, line string) (string, error) {
	sent, err := ssm.NewFromConfig(c.Config()).SendCommand(ctx, &ssm.SendCommandInput{
		DocumentName:   aws.String("AWS-RunShellScript"),
		InstanceIds:    []string{instance},
		Parameters:     map[string][]string{"commands": {line}},
		TimeoutSeconds: aws.Int32(120), // to start; it may then run for an hour
	})
	if err != nil {
		return "", cloud.Explain("ssm:SendCommand", err, "InvalidInstanceId")
	}
	return aws.ToString(sent.Command.CommandId), nil
}

// Command tells how far a command of [Client.StartCommand] has come.
func (c *Client) Command(ctx context.Context, instance, id string) (cloud.Command, error) {
	input := &ssm.GetCommandInvocationInput{CommandId: &id, InstanceId: &instance}
	found, err := ssm.NewFromConfig(c.Config()).GetCommandInvocation(ctx, input)
	if _, isTooEarly := errors.AsType[*types.InvocationDoesNotExist](err); isTooEarly {
		return cloud.Command{Status: "Pending", IsUndelivered: true}, nil
	}
	if err != nil {
		return cloud.Command{}, cloud.Explain("ssm:GetCommandInvocation", err)
	}
	details := strings.ReplaceAll(aws.ToString(found.StatusDetails), " ", "") // AWS spells them both ways
	return cloud.Command{
		Status:        string(found.Status),
		Output:        aws.ToString(found.StandardOutputContent) + aws.ToString(found.StandardErrorContent),
		IsUndelivered: slices.Contains([]string{"Pending", "Delayed", "DeliveryTimedOut", "Undeliverable"}, details),
	}, nil
}
