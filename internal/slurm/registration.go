package slurm

import (
	"context"
	"time"
)

// IsRegistered reports whether the database knows a cluster. Its error tells a slurmdbd that is
// down from a database that is, which sacctmgr show config does not.
func (c Client) IsRegistered(ctx context.Context, cluster string) (bool, error) {
	lines, err := c.fields(ctx, 1, "sacctmgr", "--noheader", "--parsable2", "show", "clusters", "names="+cluster, "format=Cluster")
	return len(lines) > 0, err
}

// HadNodesSince returns the first moment from start on at which the database has a size for the
// cluster, without which nothing is rolled up. It is the zero time if there is none.
func (c Client) HadNodesSince(ctx context.Context, cluster string, start time.Time) (time.Time, error) {
	lines, err := c.fields(ctx, 1, "sacctmgr", "--noheader", "--parsable2", "show", "events", "event=cluster", "clusters="+cluster,
		"start="+clock(start), "format=Start")
	var first time.Time
	for _, f := range lines {
		if t := clockTime(f[0]); first.IsZero() || t.Before(first) {
			first = t
		}
	}
	if !first.IsZero() && first.Before(start) {
		first = start
	}
	return first, err
}
