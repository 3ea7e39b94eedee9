//go:build lab

package accounts_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const policy = `enforce: true
default_time: 2
qos:
- {name: single, priority: 10, per_user: {running_jobs: 1}}
tree:
- {name: science, shares: 70, qos: [normal, single], budget: {money: 1000, per: year}}
- {name: physics, parent: science, shares: 3, users: [alice], coordinators: [alice], budget: {cpu_hours: 1, per: month}}
- {name: biology, parent: science, shares: 1, users: [alice], groups: [cells], budget: {gpu_hours: 10, per: quarter}}
- {name: teaching, shares: 30}
default_accounts: {alice: biology}`

// TestPolicy is one cluster's life, so its parts run in order.
func TestPolicy(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		l := lab.Boot(t, lab.Options{Slurm: slurm, Settings: declaring(policy)})
		for _, part := range []struct {
			name string
			run  func(*testing.T, *lab.Lab)
		}{
			{"a missing group fails neither the creation nor the other users", createWithoutTheGroup},
			{"the timer finishes, and only then is a stranger refused", enforceOnceApplied},
			{"jobs land in their accounts, with their shares and prices", landInAccounts},
			{"a QOS limit holds a job", holdAtQOSLimit},
			{"a change of QOS reaches the users below", inheritQOS},
			{"a budget in money counts at the node's rate, and the longest time starts", holdAtPrice},
			{"a budget holds a job until its period ends", holdAtBudget},
			{"groups are followed, but not into an outage", followGroups},
			{"enforcement outlasts an update, and goes with its setting", updateAndWithdraw},
		} {
			if !t.Run(part.name, func(t *testing.T) { part.run(t, l.In(t)) }) {
				return
			}
		}
	})
}

func createWithoutTheGroup(t *testing.T, l *lab.Lab) {
	created := l.Create()
	expect.Equal(t, "the hook's exit code", created.Code, 0)
	expect.Contains(t, created.Stdout, "+ user alice in physics", "the group cells of biology is unknown", "enforcement stays off")
	expect.Equal(t, "slurmctld had to be reconfigured to know the new users", strings.Contains(created.Stdout, "reconfigure"), false)
	l.AwaitJob(l.As("carol").Submit("--wrap=true"), "COMPLETED")
	expect.Contains(t, diagnosis(t, l), "fail: the group cells of biology is unknown", "enforcement stays off")
}

func enforceOnceApplied(t *testing.T, l *lab.Lab) {
	// Before his lab was declared, bob was put in ParallelCluster's account.
	l.AddUser("bob", "pcdefault")
	l.Run("groupadd cells; usermod -aG cells bob")
	endless := l.As("alice").Submit("--account=physics", "--time=UNLIMITED", "--wrap=sleep 3600")
	l.AwaitJob(endless, "RUNNING")
	expect.Contains(t, l.RunTimer("accounts").Stderr,
		"no time limit ("+endless+") reserve all of the budget of physics", "enforcement stays off")
	l.Run(`scontrol update job "$1" TimeLimit=30`, endless)
	if r := l.RunTimer("accounts"); r.Code != 0 {
		t.Fatal(r)
	}
	expect.Equal(t, "the job that was running", l.Run(`squeue -h -j "$1" -o %T; scancel "$1"`, endless), "RUNNING")
	expect.Contains(t, l.As("carol").Try("sbatch --wrap=true").Stderr, "Invalid account")
	for _, admin := range []string{"root", "slurm", "ec2-user"} {
		l.Run(`cd /tmp; runuser -u "$1" -- sbatch --output=/dev/null --wrap=true`, admin)
	}
	var commands []string
	for _, command := range slurmCommands(l, "apply") {
		commands = append(commands, regexp.MustCompile(`^\w+| show \w+`).FindAllString(command, 2)...)
	}
	expect.Equal(t, "a second apply", strings.Join(strings.Fields(strings.Join(commands, " ")), " "),
		"scontrol show config sacctmgr show associations sacctmgr show accounts sacctmgr show users "+
			"sacctmgr show qos squeue scontrol show assoc_mgr")
	expect.Contains(t, diagnosis(t, l), "warn: pcdefault, which has no budget, still takes jobs from bob")
}

func landInAccounts(t *testing.T, l *lab.Lab) {
	for _, job := range []struct{ user, option, want string }{
		{"alice", "--gres=gpu:2", "biology|normal|00:02:00|billing=240000"}, // half of 4.80 an hour
		{"alice", "--account=physics", "physics|normal|00:02:00|billing=10000"},
		{"bob", "--qos=single", "biology|single|00:02:00|billing=10000"},
	} {
		id := l.As(job.user).Submit(job.option, "--wrap=true")
		l.AwaitJob(id, "COMPLETED")
		expect.Equal(t, job.user+" "+job.option, l.Run(`sacct -nPX -j "$1" -o Account,QOS,Timelimit,AllocTRES | cut -d, -f1`, id), job.want)
	}
	expect.Equal(t, "sshare",
		l.Run(`sshare -nP -o Account,User,RawShares | awk -F '|' '$2 == "" && $3 != "" { print $1 "=" $3 }' | sort -b | xargs`),
		"biology=1 pcdefault=1 physics=3 science=70 teaching=30")
}

func holdAtQOSLimit(_ *testing.T, l *lab.Lab) {
	bob := l.As("bob")
	first := bob.Submit("--qos=single", "--time=60", "--wrap=sleep 3600")
	l.AwaitJob(first, "RUNNING")
	second := bob.Submit("--qos=single", "--wrap=true")
	awaitHeld(l, second, "QOSMaxJobsPerUserLimit")
	bob.Run(`scancel "$1"`, first)
	l.AwaitJob(second, "COMPLETED")
}

func inheritQOS(t *testing.T, l *lab.Lab) {
	for _, levels := range [][2]string{{"single", "single"}, {"normal, single", "normal"}} {
		l.WriteFile("/tmp/settings.yaml", declaring(strings.Replace(policy, "normal, single", levels[0], 1)))
		l.Run("pcacct accounts apply --settings /tmp/settings.yaml")
		job := l.As("bob").Submit("--wrap=sleep 60")
		expect.Equal(t, "bob's QOS", l.Run(`squeue -h -j "$1" -o %q; scancel "$1"`, job), levels[1])
	}
}

// At 4.80 an hour, 1000 pays for a little over 208 hours of the node. Its 4 GPUs have 150 minutes, less some seconds.
func holdAtPrice(t *testing.T, l *lab.Lab) {
	bob := l.As("bob")
	for _, job := range []struct{ option, reason, longest string }{
		{"--cpus-per-task=48", "AssocGrpBillingMinutes", "8-16:"},
		{"--exclusive", "AssocGrpGRESMinutes", "2:"},
		{"--gres=gpu:a10g:2", "AssocGrpGRESMinutes", "[45]:"},
	} {
		id := bob.Submit(job.option, "--time=209:00:00", "--wrap=true")
		held := heldJob(t, l, id, job.reason)
		if held.LongestTime == nil || !regexp.MustCompile("^"+job.longest).MatchString(*held.LongestTime) {
			t.Fatalf("with %s: %s", job.option, held.Advice)
		}
		_, advised, _ := strings.Cut(held.Advice, ": ")
		bob.Run(advised)
		l.AwaitJob(id, "COMPLETED")
	}
}

func holdAtBudget(t *testing.T, l *lab.Lab) {
	alice := l.As("alice")
	// Six seconds of 40 CPUs are 4 CPU minutes, after which 58 do not fit the hour.
	l.AwaitJob(alice.Submit("--account=physics", "--cpus-per-task=40", "--time=1", "--wrap=sleep 6"), "COMPLETED")
	l.Await("the balance shows the job", func() bool { return balance(t, l, "physics", "cpu_hours").Spent >= 4.0/60-0.001 })
	held := alice.Submit("--account=physics", "--qos=single", "--time=58", "--wrap=sleep 3600")
	awaitHeld(l, held, "AssocGrpCPUMinutesLimit")
	yearly := balance(t, l, "science", "money").Spent

	// The head node was off as the month ended, so the lab's jobs and the last apply are of the month before.
	now := time.Now().UTC()
	if now.Month() == time.January {
		yearly = 0
	}
	days := now.Day()
	l.SQL(fmt.Sprintf("UPDATE %s SET time_submit = time_submit - %[2]d, time_eligible = time_eligible - %[2]d, "+
		"time_start = time_start - %[2]d, time_end = time_end - %[2]d WHERE time_start > 0 AND time_end > 0", l.Table("job"), days*86400))
	l.Run(`sed -i "/\"month\"/s/$1/$2/" "$3"`, now.Format("2006-01"), now.AddDate(0, 0, -days).Format("2006-01"), ledgerFile)
	expect.Contains(t, l.RunTimer("accounts").Stdout, "~ counters")
	l.AwaitJob(held, "RUNNING")
	alice.Run(`scancel "$1"`, held)

	if b := balance(t, l, "physics", "cpu_hours"); b.Spent >= 3.0/60 || b.Budget != 1 {
		t.Errorf("the new month has %+v", b)
	}
	// Give or take what the held job used, at a tenth an hour, and the invoice's rounding to cents.
	if after := balance(t, l, "science", "money").Spent; math.Abs(after-yearly) > 0.013 {
		t.Errorf("the year had spent %v, and after the month's reset %v", yearly, after)
	}
	expect.Equal(t, "the timer's next run", l.RunTimer("accounts").Stdout, "")
}

func followGroups(t *testing.T, l *lab.Lab) {
	l.Run("usermod -g cells carol; gpasswd -d bob cells")
	l.Run("cp /etc/passwd /etc/group /tmp; sed -i /^cells:/d /etc/group")
	expect.Equal(t, "the exit code without the group", l.RunTimer("accounts").Code, 1)
	l.Run("cp /tmp/group /etc; sed -i /^bob:/d /etc/passwd")
	l.Run("pcacct accounts apply --prune")
	expect.Equal(t, "while bob does not resolve", members(l, "biology"), "alice bob carol")
	l.Run("cp /tmp/passwd /etc")
	expect.Contains(t, l.RunTimer("accounts").Stdout, "- user bob in biology")
	expect.Equal(t, "once he does", members(l, "biology"), "alice carol")
	expect.Equal(t, "after pruning", members(l, "pcdefault"), "ec2-user slurm")
	expect.Equal(t, "the doctor", diagnosis(t, l), "ok: Slurm has the 4 accounts that the settings declare\n")
}

func updateAndWithdraw(t *testing.T, l *lab.Lab) {
	l.SetBase(lab.Base + "  SlurmSettings: {CustomSlurmSettings: [{MinJobAge: 400}]}\n") // so that slurmctld is restarted
	updated := l.MustUpdate(declaring(strings.Replace(policy, "tree:", "tree:\n- {name: late, users: [alice]}", 1)))
	if strings.Contains(updated, "enforcement") {
		t.Errorf("enforcement had to be set again:\n%s", updated)
	}
	expect.Contains(t, l.As("bob").Try("sbatch --wrap=true").Stderr, "Invalid account")
	l.As("alice").AwaitSuccess("sbatch --output=/dev/null --account=late --wrap=true")

	expect.Contains(t, l.MustUpdate(under("")), "- enforcement", "removed /etc/systemd/system/pcacct-accounts.timer")
	l.As("bob").Submit("--wrap=true")
	expect.Equal(t, "the ceilings", l.Run("sacctmgr -nP show associations format=GrpTRESMins"), "")
	expect.Equal(t, "the users", members(l, "biology"), "alice carol")
}
