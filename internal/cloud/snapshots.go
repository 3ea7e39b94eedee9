package cloud

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rds"
)

// Snapshot is a snapshot of an Aurora cluster.
type Snapshot struct {
	ID, Status string
	Taken      time.Time
}

// ManualSnapshots lists the snapshots of an Aurora cluster that never expire.
func (c *Client) ManualSnapshots(ctx context.Context, identifier string) ([]Snapshot, error) {
	client := rds.NewFromConfig(c.config)
	input := &rds.DescribeDBClusterSnapshotsInput{DBClusterIdentifier: &identifier, SnapshotType: aws.String("manual")}
	var snapshots []Snapshot
	for {
		page, err := client.DescribeDBClusterSnapshots(ctx, input)
		if err != nil {
			return nil, explain("rds:DescribeDBClusterSnapshots", err)
		}
		for _, s := range page.DBClusterSnapshots {
			snapshots = append(snapshots, Snapshot{aws.ToString(s.DBClusterSnapshotIdentifier), aws.ToString(s.Status), aws.ToTime(s.SnapshotCreateTime)})
		}
		if input.Marker = page.Marker; aws.ToString(page.Marker) == "" {
			return snapshots, nil
		}
	}
}
