package cloud

import (
	"context"
	"errors"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
)

// ErrSecretDeleted means that a secret is scheduled for deletion, and can still be restored.
var ErrSecretDeleted = errors.New("scheduled for deletion")

// markedDeleted tells a deleted secret from the other causes of its error code. DescribeSecret would
// too, but a head node may not call it.
var markedDeleted = regexp.MustCompile(`marked (for deletion|deleted)`)

// SecretString returns a secret's current text, which is empty for a binary secret.
func (c *Client) SecretString(ctx context.Context, arn string) (string, error) {
	value, err := secretsmanager.NewFromConfig(c.config).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &arn})
	if err == nil {
		return aws.ToString(value.SecretString), nil
	}
	if invalid, ok := errors.AsType[*types.InvalidRequestException](err); ok && markedDeleted.MatchString(invalid.ErrorMessage()) {
		return "", ErrSecretDeleted
	}
	return "", explain("secretsmanager:GetSecretValue", err, "ResourceNotFoundException")
}
