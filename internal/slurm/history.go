package slurm

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// JobQuery selects the runs that were eligible, waiting or running at some time from Start to End.
type JobQuery struct {
	Start, End time.Time
	Columns    string
	Steps      bool
	// Stubs selects, instead, the runs that may be stubs. Those were never eligible, so no other query finds them.
	Stubs bool
}

// History returns what sacct prints, with a header.
func (c Client) History(ctx context.Context, q JobQuery) ([]byte, error) {
	args := append(historyArgs(q.Start, q.End), "--format="+q.Columns)
	if !q.Steps {
		args = append(args, "--allocations")
	}
	if q.Stubs {
		args = append(args, "--state=RUNNING", "--name=allocation")
	}
	var stdout bytes.Buffer
	err := c.pipe(ctx, nil, &stdout, "sacct", args...)
	return stdout.Bytes(), err
}

func historyArgs(start, end time.Time) []string {
	return []string{"--local", "--allusers", "--duplicates", "--parsable2", "--starttime=" + clock(start), "--endtime=" + clock(end)}
}

func clock(t time.Time) string { return t.UTC().Format(clockLayout) }

// RunKey names one run: a job's JobIDRaw, and its Submit in seconds since 1970.
type RunKey struct {
	ID     string
	Submit int64
}

// Held returns for how many seconds between two times the runs of some jobs were not suspended.
// Only a truncating query looks up when a job was suspended. It overlooks a suspension that still lasts.
func (c Client) Held(ctx context.Context, ids []string, start, end time.Time) (map[RunKey]int64, error) {
	held := map[RunKey]int64{}
	for some := range slices.Chunk(ids, 2000) { // an argument's length is limited
		lines, err := c.fields(ctx, 3, "sacct", append(historyArgs(start, end), "--allocations", "--noheader", "--truncate",
			"--jobs="+strings.Join(some, ","), "--format=JobIDRaw,Submit,ElapsedRaw")...)
		if err != nil {
			return nil, err
		}
		for _, f := range lines {
			if seconds, err := strconv.ParseInt(f[2], 10, 64); err == nil {
				held[RunKey{f[0], clockTime(f[1]).Unix()}] = seconds
			}
		}
	}
	return held, nil
}

// GPUsSince returns when the cluster first told the database of GPUs, as it does once it both has and
// tracks some. The time is zero if it always or never has, as far as its events are kept.
func (c Client) GPUsSince(ctx context.Context, cluster string) (time.Time, error) {
	lines, err := c.fields(ctx, 2, "sacctmgr", "--noheader", "--parsable2", "show", "event", "event=Cluster", "All_Time",
		"clusters="+cluster, "format=TimeStart,TRES")
	slices.SortFunc(lines, slices.Compare)
	if first := slices.IndexFunc(lines, func(f []string) bool { return allocated(f[1], "gres/gpu") > 0 }); first > 0 {
		return clockTime(lines[first][0]), nil
	}
	return time.Time{}, err
}
