package cloud

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
)

// ErrSecretDeleted means that a secret is scheduled for deletion, and can still be restored.
var ErrSecretDeleted = errors.New("scheduled for deletion")

// markedDeleted matches the message for a deleted secret, whose error code has other causes too.
// DescribeSecret would be more direct, but a head node has no permission to call it.
var markedDeleted = regexp.MustCompile(`marked (for deletion|deleted)`)

// SecretString returns a secret's current text, which is empty for a binary secret.
func (c *Client) SecretString(ctx context.Context, secretARN string) (string, error) {
	input := &secretsmanager.GetSecretValueInput{SecretId: &secretARN}
	value, err := secretsmanager.NewFromConfig(c.config).GetSecretValue(ctx, input)
	if err == nil {
		return aws.ToString(value.SecretString), nil
	}
	if invalid, ok := errors.AsType[*types.InvalidRequestException](err); ok && markedDeleted.MatchString(invalid.ErrorMessage()) {
		return "", ErrSecretDeleted
	}
	return "", Explain("secretsmanager:GetSecretValue", err, "ResourceNotFoundException")
}

// ReadSecret is [Client.SecretString] in the region that the secret's ARN names, with a time limit.
// On a cluster that pcacct did not set up, nothing else tells the region.
func ReadSecret(ctx context.Context, secretARN string, limit time.Duration) (string, error) {
	parsed, err := arn.Parse(secretARN)
	if err != nil {
		return "", fmt.Errorf("%s is not an ARN", secretARN)
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	client, err := New(ctx, parsed.Region)
	if err != nil {
		return "", err
	}
	return client.SecretString(ctx, secretARN)
}

// CurrentSecretVersion returns the id of the version that readers get.
func (c *Client) CurrentSecretVersion(ctx context.Context, secretARN string) (string, error) {
	input := &secretsmanager.GetSecretValueInput{SecretId: &secretARN}
	value, err := secretsmanager.NewFromConfig(c.config).GetSecretValue(ctx, input)
	if err != nil {
		return "", Explain("secretsmanager:GetSecretValue", err)
	}
	return aws.ToString(value.VersionId), nil
}

// SecretVersion returns the text of one version, or [ErrNotFound].
func (c *Client) SecretVersion(ctx context.Context, secretARN, id string) (string, error) {
	input := &secretsmanager.GetSecretValueInput{SecretId: &secretARN, VersionId: &id}
	value, err := secretsmanager.NewFromConfig(c.config).GetSecretValue(ctx, input)
	if err != nil {
		return "", Explain("secretsmanager:GetSecretValue", err, "ResourceNotFoundException")
	}
	return aws.ToString(value.SecretString), nil
}

// StageSecret stores text as a pending version. It fails if a version with that id holds another text.
func (c *Client) StageSecret(ctx context.Context, secretARN, id, text string) error {
	_, err := secretsmanager.NewFromConfig(c.config).PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{
		SecretId: &secretARN, ClientRequestToken: &id, SecretString: &text, VersionStages: []string{"AWSPENDING"},
	})
	if err != nil {
		return Explain("secretsmanager:PutSecretValue", err)
	}
	return nil
}

// PromoteSecret makes the next version the current one. It fails if another version has become current meanwhile.
func (c *Client) PromoteSecret(ctx context.Context, secretARN, current, next string) error {
	_, err := secretsmanager.NewFromConfig(c.config).UpdateSecretVersionStage(ctx, &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: &secretARN, VersionStage: aws.String("AWSCURRENT"), RemoveFromVersionId: &current, MoveToVersionId: &next,
	})
	if err != nil {
		return Explain("secretsmanager:UpdateSecretVersionStage", err)
	}
	return nil
}
