// Package cloud talks to AWS. It answers in plain types of its own, so that no package outside this folder
// imports the SDK.
//
// Each AWS service has a file. Those that a head node never calls are in package admin.
//
// Lists are paged with a loop. The SDK's paginators hold the client in an interface, which makes the
// linker keep every operation of the service.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
)

// ErrNotFound means that AWS answered, and the thing asked for does not exist.
var ErrNotFound = errors.New("not found")

// Client calls AWS in one region.
type Client struct {
	config aws.Config
}

// New finds credentials the way the AWS CLI does. It calls nothing yet.
func New(ctx context.Context, region string) (*Client, error) {
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region), config.WithHTTPClient(newHTTPClient()),
		config.WithAssumeRoleCredentialOptions(func(options *stscreds.AssumeRoleOptions) { options.TokenProvider = askForMFACode }))
	if err != nil {
		return nil, fmt.Errorf("cannot read the AWS configuration: %w", err)
	}
	return &Client{config: loaded}, nil
}

// Config is for package admin, which makes the SDK's other clients from it.
func (c *Client) Config() aws.Config { return c.config }

// Region returns the region that was asked for, or else the profile's. It is empty if there is neither.
func (c *Client) Region() string { return c.config.Region }

// Account returns the account that the credentials belong to. It needs no permission, so it
// fails only if the credentials or the network do.
func (c *Client) Account(ctx context.Context) (string, error) {
	if _, err := c.config.Credentials.Retrieve(ctx); err != nil {
		return "", noCredentials(err)
	}
	identity, err := sts.NewFromConfig(c.config).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", Explain("sts:GetCallerIdentity", err)
	}
	return aws.ToString(identity.Account), nil
}

// AccountOf returns the account that an ARN names, or "" if the text is not an ARN.
func AccountOf(resource string) string {
	parsed, _ := arn.Parse(resource)
	return parsed.AccountID
}

// Explain turns the SDK's chain of errors into the IAM action and what went wrong with it.
// Any of notFoundCodes becomes [ErrNotFound].
func Explain(action string, err error, notFoundCodes ...string) error {
	var answer smithy.APIError
	answered := errors.As(err, &answer)
	switch {
	case !answered && strings.Contains(err.Error(), "failed to refresh cached credentials"): // the SDK has no type for this
		return noCredentials(err)
	case !answered:
		return fmt.Errorf("%s: %w", action, rootCause(err))
	case slices.Contains(notFoundCodes, answer.ErrorCode()):
		return ErrNotFound
	default:
		return fmt.Errorf("%s: %s: %s", action, answer.ErrorCode(), answer.ErrorMessage())
	}
}

func noCredentials(err error) error {
	return fmt.Errorf("found no usable AWS credentials (%w)", rootCause(err))
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
