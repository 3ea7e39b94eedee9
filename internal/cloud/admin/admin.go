// Package admin adds to package cloud the AWS services that only the commands which manage the stack call.
// It is apart so that the head node's pcacct is built without their clients, which take most of a first build's time.
package admin

import (
	"context"

	"pcluster-accounting/internal/cloud"
)

// Client is a [cloud.Client] that can call these services too.
type Client struct {
	*cloud.Client
}

// New finds credentials as [cloud.New] does.
func New(ctx context.Context, region string) (*Client, error) {
	client, err := cloud.New(ctx, region)
	if err != nil {
		return nil, err
	}
	return &Client{client}, nil
}
