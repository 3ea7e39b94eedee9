package admin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rds"

	"pcluster-accounting/internal/cloud"
)

// Database describes the Aurora cluster with that identifier.
func (c *Client) Database(ctx context.Context, identifier string) (cloud.Database, error) {
	client := rds.NewFromConfig(c.Config())
	found, err := client.DescribeDBClusters(ctx, &rds.DescribeDBClustersInput{DBClusterIdentifier: &identifier})
	if err != nil {
		return cloud.Database{}, cloud.Explain("rds:DescribeDBClusters", err, "DBClusterNotFoundFault")
	}
	if len(found.DBClusters) == 0 {
		return cloud.Database{}, cloud.ErrNotFound
	}
	cluster := found.DBClusters[0]
	database := cloud.Database{
		Status: aws.ToString(cluster.Status),
		Host:   aws.ToString(cluster.Endpoint),
		Port:   int(aws.ToInt32(cluster.Port)),
	}
	if pending := cluster.PendingModifiedValues; pending != nil {
		database.PasswordPending = pending.MasterUserPassword != nil
	}
	for _, group := range cluster.VpcSecurityGroups {
		database.SecurityGroups = append(database.SecurityGroups, aws.ToString(group.VpcSecurityGroupId))
	}
	for _, member := range cluster.DBClusterMembers {
		if aws.ToBool(member.IsClusterWriter) {
			database.WriterStatus, err = instanceStatus(ctx, client, member.DBInstanceIdentifier)
		}
	}
	return database, err
}

// SetPassword asks RDS to change an Aurora cluster's master password now. RDS answers before it has done so.
func (c *Client) SetPassword(ctx context.Context, identifier, password string) error {
	_, err := rds.NewFromConfig(c.Config()).ModifyDBCluster(ctx, &rds.ModifyDBClusterInput{
		DBClusterIdentifier: &identifier, MasterUserPassword: &password, ApplyImmediately: aws.Bool(true),
	})
	if err != nil {
		return cloud.Explain("rds:ModifyDBCluster", err)
	}
	return nil
}

func instanceStatus(ctx context.Context, client *rds.Client, identifier *string) (string, error) {
	found, err := client.DescribeDBInstances(ctx, &rds.DescribeDBInstancesInput{DBInstanceIdentifier: identifier})
	if err != nil {
		return "", cloud.Explain("rds:DescribeDBInstances", err)
	}
	if len(found.DBInstances) == 0 {
		return "", nil
	}
	return aws.ToString(found.DBInstances[0].DBInstanceStatus), nil
}

// ManualSnapshots lists the snapshots of an Aurora cluster that never expire.
func (c *Client) ManualSnapshots(ctx context.Context, identifier string) ([]cloud.Snapshot, error) {
	client := rds.NewFromConfig(c.Config())
	input := &rds.DescribeDBClusterSnapshotsInput{DBClusterIdentifier: &identifier, SnapshotType: aws.String("manual")}
	var snapshots []cloud.Snapshot
	for {
		page, err := client.DescribeDBClusterSnapshots(ctx, input)
		if err != nil {
			return nil, cloud.Explain("rds:DescribeDBClusterSnapshots", err)
		}
		for _, snapshot := range page.DBClusterSnapshots {
			snapshots = append(snapshots, cloud.Snapshot{
				ID:     aws.ToString(snapshot.DBClusterSnapshotIdentifier),
				Status: aws.ToString(snapshot.Status),
				Taken:  aws.ToTime(snapshot.SnapshotCreateTime),
			})
		}
		if aws.ToString(page.Marker) == "" {
			return snapshots, nil
		}
		input.Marker = page.Marker
	}
}
