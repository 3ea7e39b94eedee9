package slurm

import (
	"context"
	"strconv"
	"time"
)

// Attribution is as much of a job's record as shows whether its usage can be put down to someone.
type Attribution struct {
	User       string
	Start, End time.Time
	CPUSeconds int64
	// Stub marks a record that slurmdbd made from a job's end, having never heard of its start.
	Stub bool
	// Eligible is false for a record with no eligible time, which sreport does not count.
	Eligible   bool
	HasAccount bool
}

// Attributions reads the jobs that ran in a period. It names a state, as a bare period leaves out every stub.
func (c Client) Attributions(ctx context.Context, start, end time.Time) ([]Attribution, error) {
	lines, err := c.fields(ctx, 9, "sacct", "--local", "--allusers", "--allocations", "--duplicates", "--noheader", "--parsable2", "--state=RUNNING",
		"--starttime="+clock(start), "--endtime="+clock(end),
		"--format=User,UID,Partition,Eligible,Start,End,CPUTimeRAW,AssocID,Account")
	jobs := make([]Attribution, len(lines))
	for i, f := range lines {
		seconds, _ := strconv.ParseInt(f[6], 10, 64)
		jobs[i] = Attribution{
			User: f[0], Start: clockTime(f[4]), End: clockTime(f[5]), CPUSeconds: seconds,
			Stub:       f[1] == "0" && f[2] == "", // not by its name, allocation, which anyone can give a job
			Eligible:   !clockTime(f[3]).IsZero(),
			HasAccount: f[7] != "0" && f[8] != "",
		}
	}
	return jobs, err
}

// AssociatedUsers returns the users who belong to an account of a cluster.
func (c Client) AssociatedUsers(ctx context.Context, cluster string) (map[string]bool, error) {
	lines, err := c.fields(ctx, 1, "sacctmgr", "--noheader", "--parsable2", "show", "associations", "clusters="+cluster, "format=User")
	users := map[string]bool{}
	for _, f := range lines {
		users[f[0]] = f[0] != ""
	}
	return users, err
}
