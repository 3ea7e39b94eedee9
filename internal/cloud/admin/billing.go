package admin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bcmdataexports"
	exporttypes "github.com/aws/aws-sdk-go-v2/service/bcmdataexports/types"
	"github.com/aws/aws-sdk-go-v2/service/costexplorer"
	costtypes "github.com/aws/aws-sdk-go-v2/service/costexplorer/types"

	"pcluster-accounting/internal/cloud"
)

// Export returns the export of that name, given the region that holds the account's billing.
func (c *Client) Export(ctx context.Context, region, name string) (cloud.Export, error) {
	client := bcmdataexports.NewFromConfig(c.Config(), func(options *bcmdataexports.Options) { options.Region = region })
	input := &bcmdataexports.ListExportsInput{}
	for {
		page, err := client.ListExports(ctx, input)
		if err != nil {
			return cloud.Export{}, cloud.Explain("bcm-data-exports:ListExports", err)
		}
		for _, found := range page.Exports {
			if aws.ToString(found.ExportName) == name && found.ExportStatus != nil {
				return exportOf(found.ExportStatus), nil
			}
		}
		if aws.ToString(page.NextToken) == "" {
			return cloud.Export{}, cloud.ErrNotFound
		}
		input.NextToken = page.NextToken
	}
}

func exportOf(status *exporttypes.ExportStatus) cloud.Export {
	export := cloud.Export{Delivered: status.LastRefreshedAt != nil}
	if status.StatusCode == exporttypes.ExportStatusCodeUnhealthy {
		export.Trouble = string(status.StatusCode) + " " + string(status.StatusReason)
	}
	return export
}

// CostAllocationTags says of each of up to 100 keys whether it is active. It leaves out those that billing has not seen.
func (c *Client) CostAllocationTags(ctx context.Context, region string, keys []string) (map[string]bool, error) {
	client := costexplorer.NewFromConfig(c.Config(), func(options *costexplorer.Options) { options.Region = region })
	found, err := client.ListCostAllocationTags(ctx, &costexplorer.ListCostAllocationTagsInput{TagKeys: keys})
	if err != nil {
		return nil, cloud.Explain("ce:ListCostAllocationTags", err)
	}
	active := map[string]bool{}
	for _, tag := range found.CostAllocationTags {
		active[aws.ToString(tag.TagKey)] = tag.Status == costtypes.CostAllocationTagStatusActive
	}
	return active, nil
}
