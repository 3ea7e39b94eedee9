package cloud

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

// ErrSecretDeleted means that a secret is scheduled for deletion, and can still be restored.
var ErrSecretDeleted = errors.New("scheduled for deletion")

// SecretString returns a secret's current text, which is empty for a binary secret.
func (c *Client) SecretString(ctx context.Context, arn string) (string, error) {
	const notFound = "ResourceNotFoundException"
	client := secretsmanager.NewFromConfig(c.config)
	value, err := client.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &arn})
	if err == nil {
		return aws.ToString(value.SecretString), nil
	}
	// The error code of a deleted secret has other meanings too.
	described, describeErr := client.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &arn})
	if describeErr == nil && described.DeletedDate != nil {
		return "", ErrSecretDeleted
	}
	return "", explain("secretsmanager:GetSecretValue", err, notFound)
}
