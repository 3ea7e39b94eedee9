package cloud

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

const (
	currentStage = "AWSCURRENT"
	pendingStage = "AWSPENDING"
)

// SecretVersions holds the ids of two versions of a secret.
type SecretVersions struct {
	Current string // the one that readers get
	Pending string // the one that was staged last, which may be the current one; empty if none was
}

// SecretVersions reads no secret text.
func (c *Client) SecretVersions(ctx context.Context, arn string) (SecretVersions, error) {
	var versions SecretVersions
	described, err := secretsmanager.NewFromConfig(c.config).DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &arn})
	if err != nil {
		return versions, explain("secretsmanager:DescribeSecret", err)
	}
	for id, stages := range described.VersionIdsToStages {
		if slices.Contains(stages, currentStage) {
			versions.Current = id
		}
		if slices.Contains(stages, pendingStage) {
			versions.Pending = id
		}
	}
	return versions, nil
}

// SecretVersion returns the text of one version.
func (c *Client) SecretVersion(ctx context.Context, arn, id string) (string, error) {
	value, err := secretsmanager.NewFromConfig(c.config).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &arn, VersionId: &id})
	if err != nil {
		return "", explain("secretsmanager:GetSecretValue", err)
	}
	return aws.ToString(value.SecretString), nil
}

// StageSecret stores text as the pending version, and returns that version's id.
func (c *Client) StageSecret(ctx context.Context, arn, text string) (string, error) {
	put, err := secretsmanager.NewFromConfig(c.config).PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{
		SecretId: &arn, SecretString: &text, VersionStages: []string{pendingStage},
	})
	if err != nil {
		return "", explain("secretsmanager:PutSecretValue", err)
	}
	return aws.ToString(put.VersionId), nil
}

// PromoteSecret makes the pending version the current one.
func (c *Client) PromoteSecret(ctx context.Context, arn string, versions SecretVersions) error {
	_, err := secretsmanager.NewFromConfig(c.config).UpdateSecretVersionStage(ctx, &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: &arn, VersionStage: aws.String(currentStage), RemoveFromVersionId: &versions.Current, MoveToVersionId: &versions.Pending,
	})
	if err != nil {
		return explain("secretsmanager:UpdateSecretVersionStage", err)
	}
	return nil
}
