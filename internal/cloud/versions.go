package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

// CurrentSecretVersion returns the id of the version that readers get.
func (c *Client) CurrentSecretVersion(ctx context.Context, arn string) (string, error) {
	value, err := secretsmanager.NewFromConfig(c.config).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &arn})
	if err != nil {
		return "", explain("secretsmanager:GetSecretValue", err)
	}
	return aws.ToString(value.VersionId), nil
}

// SecretVersion returns the text of one version, or [ErrNotFound].
func (c *Client) SecretVersion(ctx context.Context, arn, id string) (string, error) {
	value, err := secretsmanager.NewFromConfig(c.config).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &arn, VersionId: &id})
	if err != nil {
		return "", explain("secretsmanager:GetSecretValue", err, "ResourceNotFoundException")
	}
	return aws.ToString(value.SecretString), nil
}

// StageSecret stores text as a pending version. It fails if a version with that id holds another text.
func (c *Client) StageSecret(ctx context.Context, arn, id, text string) error {
	_, err := secretsmanager.NewFromConfig(c.config).PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{
		SecretId: &arn, ClientRequestToken: &id, SecretString: &text, VersionStages: []string{"AWSPENDING"},
	})
	if err != nil {
		return explain("secretsmanager:PutSecretValue", err)
	}
	return nil
}

// PromoteSecret makes the next version the current one. It fails if current no longer is.
func (c *Client) PromoteSecret(ctx context.Context, arn, current, next string) error {
	_, err := secretsmanager.NewFromConfig(c.config).UpdateSecretVersionStage(ctx, &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: &arn, VersionStage: aws.String("AWSCURRENT"), RemoveFromVersionId: &current, MoveToVersionId: &next,
	})
	if err != nil {
		return explain("secretsmanager:UpdateSecretVersionStage", err)
	}
	return nil
}
