package preflight

import (
	"context"
	"slices"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/stack/headstatus"
	"pcluster-accounting/internal/ui/check"
)

// maxSnapshotAge is how old a snapshot may be if neither the bucket nor EC2 tells when the old head node ended its work.
const maxSnapshotAge = 24 * time.Hour

// headNodes reports whether the cluster has a head node already, and returns those of its predecessors.
func (c Checker) headNodes(ctx context.Context) (exists bool, earlier []earlierNode, err error) {
	nodes, err := c.AWS.HeadNodes(ctx, append([]string{c.Plan.Cluster}, c.Plan.Predecessors...))
	if err != nil {
		return false, nil, err
	}
	wanted, _ := pcluster.ParseVersion(c.Plan.PclusterVersion)
	for _, node := range nodes {
		// A successor may take its predecessor's name.
		version, _ := pcluster.ParsePastVersion(node.Version)
		if node.Cluster == c.Plan.Cluster && version.Minor == wanted.Minor && node.State != "terminated" {
			exists = true
			continue
		}
		traced, err := c.withTraces(ctx, node)
		if err != nil {
			return false, nil, err
		}
		earlier = append(earlier, traced)
	}
	return exists, earlier, nil
}

// earlierNode is a predecessor's head node, and what it has left in the archive bucket.
type earlierNode struct {
	cloud.HeadNode
	headstatus.Traces
}

func (c Checker) withTraces(ctx context.Context, node cloud.HeadNode) (earlierNode, error) {
	traces, err := headstatus.Read(ctx, c.Open, c.Plan.Archive, node.Cluster, node.ID)
	return earlierNode{node, traces}, err
}

func (n earlierNode) mayUseDatabase() bool {
	_, isRetired := n.Retired()
	return !isRetired && n.State != "stopped" && n.State != "terminated"
}

// failUnanswered is couldNotAsk as a failure, since going ahead unchecked could lose the job history.
func failUnanswered(err error) check.Result {
	result := couldNotAsk(err)
	result.Status = check.Fail
	return result
}

// predecessor checks that no earlier head node can use the database, and that the last one has stored its records.
func (c Checker) predecessor(ctx context.Context) check.Result {
	exists, earlier, err := c.headNodes(ctx)
	if err != nil {
		return failUnanswered(err)
	}
	for _, node := range earlier {
		switch {
		case node.mayUseDatabase():
			return check.Resultf(check.Fail, "the head node of %s is %s and not retired, so its daemons may still use the database",
				node.Cluster, node.State).
				WithFix("pcacct down %s --retire-only; if this still fails, also: aws ec2 stop-instances --region %s --instance-ids %s",
					node.Cluster, c.Plan.Region, node.ID)
		case node.Cluster == c.Plan.Cluster && node.State != "terminated":
			return check.Resultf(check.Fail, "the cluster %s of ParallelCluster %s still has the successor's name",
				node.Cluster, node.Version).
				WithFix("save its files and delete it, or give the successor another name")
		}
	}
	if exists {
		return check.Resultf(check.OK, "no predecessor's Slurm runs")
	}
	last, err := c.lastPredecessor(ctx, earlier)
	if err != nil {
		return failUnanswered(err)
	}
	return c.retirement(last)
}

// lastPredecessor returns the head node that the successor takes over from, also if EC2 no longer lists it.
func (c Checker) lastPredecessor(ctx context.Context, earlier []earlierNode) (earlierNode, error) {
	name := c.Plan.Predecessors[len(c.Plan.Predecessors)-1]
	for _, node := range earlier {
		if node.Cluster == name && node.State != "terminated" {
			return node, nil
		}
	}
	return c.withTraces(ctx, cloud.HeadNode{Cluster: name, State: "terminated"})
}

// retirement looks for the proof. Lacking it is a failure only while something can be done about that.
func (c Checker) retirement(node earlierNode) check.Result {
	_, isRetired := node.Retired()
	_, isClosed := node.ClosedForGood()
	usedPcacct := len(node.Notes) > 0 || node.LastMonth != nil
	switch {
	case isRetired || isClosed:
		return check.Resultf(check.OK, "%s is retired, and its records are in the archive bucket", node.Cluster)
	case node.State == "stopped" && usedPcacct:
		return check.Resultf(check.Fail, "the head node of %s was stopped without being retired, so it may hold records", node.Cluster).
			WithFix("aws ec2 start-instances --region %s --instance-ids %s, and then: pcacct down %s --retire-only",
				c.Plan.Region, node.ID, node.Cluster)
	default:
		return check.Resultf(check.Warn, "%s does not run, but the archive bucket does not show that it was retired", node.Cluster).
			WithFix("make sure that its last jobs are in the database; those that only its head node knew of are lost")
	}
}

func (c Checker) snapshot(ctx context.Context) check.Result {
	if c.Plan.Database == "" {
		return skipExistingDatabase().WithFix("back it up yourself, once the predecessor is retired")
	}
	exists, earlier, err := c.headNodes(ctx)
	if err != nil {
		return failUnanswered(err)
	}
	if exists {
		return check.Resultf(check.OK, "%s exists already, so no conversion is ahead", c.Plan.Cluster)
	}
	snapshots, err := c.AWS.ManualSnapshots(ctx, c.Plan.Database)
	if err != nil {
		return failUnanswered(err)
	}
	if slices.ContainsFunc(earlier, earlierNode.mayUseDatabase) {
		return c.needsSnapshot("no snapshot can hold every record while the predecessor runs")
	}
	since, when := time.Now().Add(-maxSnapshotAge), "in the last 24 hours"
	for _, node := range earlier {
		if node.Stopped.After(since) {
			since, when = node.Stopped, "since the head node of "+node.Cluster+" stopped"
		}
	}
	last, err := c.lastPredecessor(ctx, earlier)
	if err != nil {
		return failUnanswered(err)
	}
	if retired, isRetired := last.Retired(); isRetired {
		since, when = retired, "since "+last.Cluster+" was retired"
	}
	result := c.needsSnapshot("no snapshot of " + c.Plan.Database + " was taken " + when + ", and a conversion cannot be undone")
	for _, snapshot := range snapshots {
		if snapshot.Status == "creating" {
			result = check.Resultf(check.Fail, "the snapshot %s is not finished", snapshot.ID).
				WithFix("wait a few minutes, then run this again")
		} else if snapshot.Status == "available" && !snapshot.Taken.Before(since) {
			return check.Resultf(check.OK, "the snapshot %s was taken %s", snapshot.ID, when)
		}
	}
	return result
}

func (c Checker) needsSnapshot(why string) check.Result {
	return check.Resultf(check.Fail, "%s", why).
		WithFix("aws rds create-db-cluster-snapshot --region %s --db-cluster-identifier %s --db-cluster-snapshot-identifier upgrade-%s",
			c.Plan.Region, c.Plan.Database, time.Now().UTC().Format("20060102-150405"))
}
