package doctor

import (
	"fmt"
	"strings"
	"time"

	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/ui/present"
)

// stubGracePeriod is how long the record of a job may look like a stub, and then be completed.
const stubGracePeriod = 5 * time.Minute

func stubJobs(c *checker) (results, error) {
	jobs, err := c.jobs()
	if err != nil {
		return nil, err
	}
	var stubs, uncounted int
	var stubSeconds, allSeconds int64
	earliest := c.now
	for _, job := range jobs {
		allSeconds += job.CPUSeconds
		if !job.Stub || min(c.now.Sub(job.Start), c.now.Sub(job.End)) < stubGracePeriod {
			continue
		}
		stubs++
		stubSeconds += job.CPUSeconds
		if !job.Eligible {
			uncounted++
			if job.Start.Before(earliest) {
				earliest = job.Start
			}
		}
	}
	if stubs == 0 {
		return only(ok("no stubs among %s", c.jobsOfPeriod(len(jobs))))
	}
	share := fmt.Sprintf("an outage left %s, with no name or partition, among %s: %.1f%% of the jobs and %.1f%% of the CPU time",
		present.Plural(stubs, "stub"), c.jobsOfPeriod(len(jobs)), percent(stubs, len(jobs)), percent(stubSeconds, allSeconds))
	if uncounted == 0 {
		return only(ok("%s. sreport counts them", share))
	}
	repair := fmt.Sprintf(`SET sql_mode='ANSI_QUOTES'; UPDATE "%s_job_table" SET time_eligible=time_start `+
		`WHERE time_eligible=0 AND id_user=0 AND "partition"=''`, c.clusterName())
	return only(warn("%s. sreport leaves out %d of them", share, uncounted).
		WithFix("mention that share wherever you give figures by partition. To have sreport count them, "+
			"take a database snapshot, run `%s` in the database, then `%s`", repair, rollupCommand(earliest, c.now)))
}

// jobAccounts warns only while a user still has no account, as nothing changes the jobs that have run.
func jobAccounts(c *checker) (results, error) {
	jobs, err := c.jobs()
	if err != nil {
		return nil, err
	}
	var owners []string
	for _, job := range jobs {
		if !job.HasAccount && !job.Stub {
			owners = append(owners, job.User)
		}
	}
	if len(owners) == 0 {
		return only(ok("no job lacks an account among %s", c.jobsOfPeriod(len(jobs))))
	}
	cluster, err := c.database("users")
	if err != nil {
		return nil, err
	}
	associated, err := c.Slurm.AssociatedUsers(c.ctx, cluster)
	if err != nil {
		return nil, err
	}
	var withoutAccount []string
	for _, user := range lists.Distinct(owners) {
		if !associated[user] {
			withoutAccount = append(withoutAccount, user)
		}
	}
	share := fmt.Sprintf("%d of %s ran with no account, and nobody is charged for those", len(owners), c.jobsOfPeriod(len(jobs)))
	if len(withoutAccount) == 0 {
		return only(ok("%s. Their users have one now", share))
	}
	return only(warn("%s. Still in no account: %s", share, firstFew(withoutAccount)).
		WithFix("add each user to an account, as with `sacctmgr -i add user %s account=ACCOUNT`; that holds for their later jobs",
			present.ShellWord(strings.Join(withoutAccount, ","))))
}

// jobsOfPeriod returns words such as "the 12 jobs of the last 7 days".
func (c *checker) jobsOfPeriod(jobs int) string {
	return fmt.Sprintf("the %s of the last %s", present.Plural(jobs, "job"), present.Plural(c.Days, "day"))
}
