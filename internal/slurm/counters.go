package slurm

import (
	"context"
	"strconv"
	"strings"
	"time"
)

// Amounts holds a number for each TRES, such as cpu, gres/gpu or billing.
type Amounts map[string]float64

func parseAmounts(list string) Amounts {
	amounts := Amounts{}
	for item := range strings.SplitSeq(list, ",") {
		tres, text, _ := strings.Cut(item, "=")
		if amount, err := strconv.ParseFloat(text, 64); err == nil {
			amounts[tres] = amount
		}
	}
	return amounts
}

// Counter is what slurmctld holds against the GrpTRESMins of an account, in TRES minutes,
// with the accounts below it.
type Counter struct {
	Used Amounts
	// Reserved is what running jobs will still use if they reach their time limits.
	Reserved Amounts
}

// Counters returns the counter of each account that the user may see.
func (c Client) Counters(ctx context.Context) (map[string]Counter, error) {
	lines, err := c.fields(ctx, 4, "sshare", "--noheader", "--parsable2", "--format=Account,User,GrpTRESRaw,TRESRunMins")
	counters := map[string]Counter{}
	for _, f := range lines {
		if f[1] == "" {
			counters[strings.TrimSpace(f[0])] = Counter{parseAmounts(f[2]), parseAmounts(f[3])}
		}
	}
	return counters, err
}

// MinutesUsed sums by account the TRES minutes that jobs had in a period, according to the
// database, each times the usage factor of its QOS. It leaves out the runaways, which never end.
func (c Client) MinutesUsed(ctx context.Context, start, end time.Time, runaways []Runaway, factor func(qos string) float64) (map[string]Amounts, error) {
	isRunaway := map[RunKey]bool{}
	for _, run := range runaways {
		isRunaway[RunKey{run.ID, run.Submit.Unix()}] = true
	}
	lines, err := c.fields(ctx, 6, "sacct", "--local", "--allusers", "--allocations", "--duplicates", "--truncate", "--noheader", "--parsable2",
		"--starttime="+start.UTC().Format(clockLayout), "--endtime="+end.UTC().Format(clockLayout), "--format=Account,QOS,ElapsedRaw,AllocTRES,JobIDRaw,Submit")
	used := map[string]Amounts{}
	for _, f := range lines {
		if isRunaway[RunKey{f[4], clockTime(f[5]).Unix()}] {
			continue
		}
		if used[f[0]] == nil {
			used[f[0]] = Amounts{}
		}
		seconds, _ := strconv.ParseFloat(f[2], 64)
		for tres, count := range parseAmounts(f[3]) {
			used[f[0]][tres] += count * seconds / 60 * factor(f[1])
		}
	}
	return used, err
}

// EndlessJob is a running job that has no time limit.
type EndlessJob struct {
	// Account is empty for a job that was submitted before its user had one.
	ID, Account, User, QOS string
	Allocated              Amounts
}

// EndlessJobs lists those that the user may see.
func (c Client) EndlessJobs(ctx context.Context) ([]EndlessJob, error) {
	lines, err := c.fields(ctx, 6, "squeue", "--local", "--all", "--states=RUNNING,CONFIGURING,SUSPENDED", "--noheader",
		"--Format=TimeLimit:|,JobID:|,Account:|,UserName:|,QOS:|,tres-alloc:")
	var jobs []EndlessJob
	for _, f := range lines {
		if f[0] == "UNLIMITED" {
			jobs = append(jobs, EndlessJob{f[1], strings.TrimPrefix(f[2], "(null)"), f[3], f[4], parseAmounts(f[5])})
		}
	}
	return jobs, err
}

// Reconfigure has every daemon read slurm.conf again.
func (c Client) Reconfigure(ctx context.Context) error {
	_, err := c.run(ctx, "scontrol", "reconfigure")
	return err
}

// RestartController restarts slurmctld and waits for its answer, since systemd does not. Jobs go on running.
func (c Client) RestartController(ctx context.Context) error {
	if _, err := c.run(ctx, "systemctl", "restart", "slurmctld.service"); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(500 * time.Millisecond) {
		if _, err := c.ControllerConfig(ctx); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
