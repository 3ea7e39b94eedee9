//go:build lab

package accounts_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// byHand is what an administrator has set up over the years, some of which the settings cannot say.
const byHand = `
	sacctmgr -i add qos fast Priority=5 MaxWall=2-12:00:00 MaxTRESPerUser=cpu=8,mem=2G Flags=DenyOnLimit
	sacctmgr -i add qos spare,part
	sacctmgr -i add account dept Description=$'The Department\nof Lines' Fairshare=9 QOS=fast,normal GrpTRES=cpu=20,mem=9G
	sacctmgr -i add account old Parent=dept Fairshare=parent
	sacctmgr -i add account new Parent=dept QOS=+spare
	sacctmgr -i add user alice,bob Account=old
	sacctmgr -i add user alice Account=new MaxJobs=3
	sacctmgr -i add user carol Account=new Partition=gpu
	sacctmgr -i add coordinator Account=dept Names=bob
	sed -i '/^PartitionName=/s/$/ QOS=part/' /opt/slurm/etc/pcluster/queue_settings.conf
	scontrol reconfigure`

const kept = `qos: [{name: fast}]
tree:
- {name: dept}
- {name: new, parent: dept, users: [alice]}`

func TestAnExistingCluster(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		l := lab.Start(t, lab.Options{Slurm: slurm, Stock: true, SlurmConf: []string{"PriorityType=priority/multifactor"}})
		l.Run(byHand)
		accounts := func(settings, args string) lab.Result {
			l.WriteFile("/tmp/settings.yaml", settings)
			return l.Try("pcacct accounts " + args + " --settings /tmp/settings.yaml")
		}

		exported := l.Try("pcacct accounts export")
		expect.Contains(t, exported.Stdout, `max_time: "2-12:00:00"`, "shares: 9", "alice: old")
		expect.Contains(t, exported.Stderr, "Fairshare=parent", "QOS=+spare", "carol is in new for the partition gpu")
		expect.Equal(t, "the plan after export", accounts(under(exported.Stdout), "plan --prune").Stdout, "No changes.\n")
		expect.Equal(t, "the plan for a part of it", accounts(declaring(kept), "plan").Stdout, "No changes.\n")
		expect.Contains(t, l.As("alice").Try("pcacct accounts apply --settings /tmp/settings.yaml").Stderr, "only root")

		// This cluster does not track GPUs, so two changes fail. The others in the same call must still be made.
		failed := accounts(declaring(kept+"\n- {name: old, parent: dept, limits: {gpus: 1}}\n- {name: more, users: [bob]}\n"+
			"- {name: bad, users: [dave], limits: {gpus: 1}}"), "apply --prune")
		expect.Equal(t, "the exit code", failed.Code, 1)
		expect.Contains(t, failed.Stdout, "+ user bob in more", "DefaultAccount: old -> new")
		expect.Contains(t, failed.Stderr,
			"cannot change account old", "cannot add account bad:", "cannot add user dave in bad:", "Only the changes listed were made")
		expect.Equal(t, "after a failure, nobody is removed", members(l, "old"), "alice bob")

		start := time.Now().UTC().Truncate(time.Hour).Add(-3 * time.Hour)
		l.Seed(lab.Job{User: "bob", Account: "old", Start: start, End: start.Add(time.Hour), CPUs: 2})
		l.Roll(start, start.Add(2*time.Hour))
		history := fmt.Sprintf(`sacct -anPX -S %[1]s -o User,Account,CPUTimeRAW
			sreport -nP -t seconds cluster UserUtilizationByAccount start=%[1]s end=now format=Login,Account,Used`,
			start.Format("2006-01-02T15:04"))
		expect.Equal(t, "the history", l.Run(history), "bob|old|7200\nbob|old|7200")

		pruned := accounts(declaring(kept), "apply --prune")
		expect.Equal(t, "the exit code of the rerun: "+pruned.Stderr, pruned.Code, 0)
		expect.Contains(t, pruned.Stdout, "- account old", "- account more", "- coordinator bob in dept")
		expect.Contains(t, pruned.Stderr, "the QOS part is not pruned", "the QOS spare is not pruned")
		expect.Equal(t, "the history after pruning", l.Run(history), "bob|old|7200\nbob|old|7200")
		expect.Equal(t, "what is left", strings.Fields(l.Run("sacctmgr -nP show associations account=dept format=Share,GrpTRES"))[0], "1|mem=9G")
		expect.Equal(t, "the administrators", members(l, "pcdefault,root"), "ec2-user root slurm")
	})
}

// A new head node has empty counters, and only the database knows what was spent.
func TestABudgetStartsFromTheDatabase(t *testing.T) {
	t.Parallel()
	tree := func(parent string) string {
		return declaring("tree:\n- {name: dept, budget: {cpu_hours: 100, per: month}}\n- {name: lab, users: [alice], parent: " + parent + "}")
	}
	l := lab.Start(t, lab.Options{Settings: tree("root")})
	now := time.Now().UTC()
	month := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)
	runaway := lab.Job{User: "alice", Account: "dept", Start: month, CPUs: 48} // which counts for nothing
	l.Seed(runaway, lab.Job{User: "alice", Account: "dept", Start: month.Add(-time.Hour), End: month.Add(time.Minute), CPUs: 600})
	l.Run(`rm "$1"`, ledgerFile)
	expect.Equal(t, "before an apply", balance(t, l, "dept", "cpu_hours").Spent, 10)
	l.Run("pcacct accounts apply")
	expect.Equal(t, "after it", balance(t, l, "dept", "cpu_hours").Left, 90)
	expect.Equal(t, "the ceiling", l.Run("sacctmgr -nP show associations account=dept format=GrpTRESMins"), "cpu=5400")

	l.SQL("DELETE FROM " + l.Table("job") + " WHERE time_end = 0") // or Slurm would not let alice go

	// An account that moves takes its usage along, which must count once.
	job := l.As("alice").Submit("--account=lab", "--cpus-per-task=30", "--wrap=sleep 4")
	l.AwaitJob(job, "COMPLETED")
	hours := expect.JSON[float64](t, l.Run(`sacct -nPX -j "$1" -o CPUTimeRAW`, job)) / 3600
	l.MustUpdate(tree("dept"))
	countsOnce := func() bool { return math.Abs(balance(t, l, "dept", "cpu_hours").Spent-10-hours) < 1.0/60 }
	l.Await("the job counts once", countsOnce)

	// Usage stays with its account after the user who ran the job has left.
	l.WriteFile("/tmp/settings.yaml", strings.Replace(tree("dept"), "alice", "bob", 1))
	expect.Contains(t, l.Run("pcacct accounts apply --prune --settings /tmp/settings.yaml"), "- user alice in lab")
	l.RestartDaemon(lab.Slurmctld)
	expect.Equal(t, "the job counts after its user has left", countsOnce(), true)
	l.WriteFile("/tmp/settings.yaml", strings.Split(tree("dept"), "- {name: lab")[0])
	expect.Contains(t, l.Run("pcacct accounts apply --prune --settings /tmp/settings.yaml"), "- account lab")
	l.RestartDaemon(lab.Slurmctld)
	expect.Equal(t, "the job counts after its account has gone", countsOnce(), true)

	l.Run("echo PriorityDecayHalfLife=7-0 >>/opt/slurm/etc/slurm.conf")
	l.RestartDaemon(lab.Slurmctld)
	expect.Contains(t, diagnosis(t, l), "fail: budgets refill early")
}

func TestANameWithCapitalsIsNotLockedOut(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		l := lab.Start(t, lab.Options{Slurm: slurm, Stock: true})
		l.Run("usermod --login Carol carol")
		l.WriteFile("/tmp/settings.yaml", declaring("enforce: true\ntree: [{name: lab, users: [Carol]}]"))
		const apply = "pcacct accounts apply --settings /tmp/settings.yaml"
		expect.Contains(t, l.Try(apply).Stderr, "the jobs of Carol find no account", "enforcement stays off")

		l.Run("echo Parameters=PreserveCaseUser >>/opt/slurm/etc/slurmdbd.conf")
		l.RestartDaemon(lab.Slurmdbd)
		l.AwaitSuccess("sacctmgr -i modify user Carol set NewName=Carol")
		expect.Contains(t, l.Run(apply), "+ enforcement")
		l.Run("cd /tmp; runuser -u Carol -- sbatch --output=/dev/null --wrap=true")
	})
}
