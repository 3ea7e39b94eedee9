//go:build lab

package headnode_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// view is what pcacct shows one user.
type view struct {
	// Usage lists accounts, Charges accounts with their totals, and Budgets accounts with what they have spent.
	Usage, Charges, Budgets string
	// Listed has the costs that pcacct jobs gives, and Explained those of pcacct job.
	Listed, Explained string
	IsCalledWhole     bool
}

var (
	// The jobs run in this year, since budgets count by the year. Each takes half or a quarter of a node for an hour.
	jobStart = time.Date(time.Now().Year(), 1, 1, 0, 0, 0, 0, time.UTC)
	period   = []string{"--start=" + jobStart.Format(time.DateOnly), "--end=" + jobStart.Add(time.Hour).Format("2006-01-02T15:04")}

	everything = view{
		Usage: "biology physics", Charges: "biology=1.20 physics=2.40", Budgets: "biology=12 physics=24",
		Listed: "901=2.40 902=1.20", Explained: "901=2.40 902=1.20", IsCalledWhole: true,
	}
	onlyPhysics = view{Usage: "physics", Charges: "physics=2.40", Budgets: "physics=24", Listed: "901=2.40", Explained: "901=2.40"}
	onlyBiology = view{Usage: "biology", Charges: "biology=1.20", Budgets: "biology=12", Listed: "902=1.20", Explained: "902=1.20"}
)

// document is the JSON of a report, an invoice, a job list or a job.
type document struct {
	Rows, Runs []struct {
		Account, Total, Cost string
		JobID                string `json:"job_id"`
	}
	Trust trust.Summary
}

func viewOf(t *testing.T, l *lab.Lab) view {
	t.Helper()
	var v view
	ask := func(command string) document {
		d := expect.JSON[document](t, l.Run("pcacct "+command+` --format=json "$@"`, period...))
		v.IsCalledWhole = v.IsCalledWhole || d.Trust.Level == trust.Exact || d.Trust.Level == trust.Caution
		return d
	}
	add := func(list *string, word string) {
		*list = strings.Join(slices.Sorted(strings.FieldsSeq(*list+" "+word)), " ")
	}
	for _, row := range ask("report").Rows {
		add(&v.Usage, row.Account)
	}
	for _, row := range ask("invoice").Rows {
		add(&v.Charges, row.Account+"="+row.Total)
	}
	for _, row := range ask("jobs").Rows {
		add(&v.Listed, row.JobID+"="+row.Cost)
	}
	for _, id := range []string{"901", "902"} {
		if found := l.Try(`pcacct job --format=json "$1"`, id); found.Code == 0 {
			add(&v.Explained, id+"="+expect.JSON[document](t, found.Stdout).Runs[0].Cost)
		}
	}
	for _, b := range expect.JSON[accounts.Statement](t, l.Run("pcacct accounts balance --format=json")).Budgets {
		add(&v.Budgets, fmt.Sprint(b.Account, "=", b.Spent))
	}
	return v
}

// readableFilesWith lists the files of pcacct's, Slurm's and ParallelCluster's in which the user can find a pattern.
func readableFilesWith(l *lab.Lab, pattern string) string {
	return l.Run(`grep -rlsIE "$1" /{etc,opt}/{pcacct,parallelcluster,slurm} /etc/systemd /var/{lib/pcacct,spool,log/slurm*} /tmp || true`,
		pattern)
}

func TestWhatUsersSee(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Settings: cluster()})
	serveAWS(l)
	l.Seed(
		lab.Job{ID: 901, User: "alice", Account: "physics", CPUs: 24, Start: jobStart, End: jobStart.Add(time.Hour)},
		lab.Job{ID: 902, User: "bob", Account: "biology", CPUs: 12, Start: jobStart, End: jobStart.Add(time.Hour)},
	)
	l.Roll(jobStart, jobStart.Add(time.Hour))
	l.MustUpdate(cluster(labs))
	login := l.LoginNode()

	t.Run("by default any user sees everything on a login node", func(t *testing.T) {
		alice := login.In(t).As("alice")
		expect.Equal(t, "alice's view", viewOf(t, alice), everything)
		expect.Equal(t, "files with the password", readableFilesWith(alice, "LabPassword1"), "")
		expect.Equal(t, "pcacct's files with the password", login.In(t).Run("grep -rl LabPassword1 /opt/slurm/pcacct || true"), "")
	})
	t.Run("a login node of the other architecture runs the other build", func(t *testing.T) {
		other := map[string][2]string{"amd64": {"aarch64", "arm64"}, "arm64": {"x86_64", "amd64"}}[runtime.GOARCH]
		said := login.In(t).As("alice").Run(`cd "$(mktemp -d)"
			printf '#!/bin/sh\necho %s\n' "$1" | install /dev/stdin uname
			PATH=$PWD:$PATH pcacct`, other[0])
		expect.Equal(t, "the build that ran", said, "pcacct for "+other[1])
	})
	t.Run("what needs the head node says so", func(t *testing.T) {
		login := login.In(t)
		for _, command := range []string{
			"accounts apply", "close", "node retire", "invoice --bill=100", "report --closed=s3://" + lab.ArchiveBucket,
		} {
			r := login.Try("pcacct " + command + " 2>&1")
			expect.Equal(t, command+" fails", r.Code != 0, true)
			expect.Contains(t, r.Stdout, "sudo")
		}
		withoutRole := l.In(t).As("alice").Try(`env -u AWS_ACCESS_KEY_ID pcacct report --closed="s3://$1"`, lab.ArchiveBucket)
		expect.Contains(t, withoutRole.Stderr, "run this with sudo")
	})

	said := l.MustUpdate(cluster(labs, "private: true"))
	held := l.As("bob").Submit("--hold", "--wrap=true")
	for name, machine := range map[string]*lab.Lab{"head": l, "login": login} {
		t.Run("a private cluster's "+name+" node", func(t *testing.T) {
			machine := machine.In(t)
			for user, want := range map[string]view{"alice": onlyPhysics, "bob": onlyBiology, "carol": onlyPhysics} {
				expect.Equal(t, user+"'s view", viewOf(t, machine.As(user)), want)
			}
			alice := machine.As("alice")
			expect.Equal(t, "files that tell alice of the other lab", readableFilesWith(alice, `biology|\b9002\b`), "")
			fromSlurm := alice.Try(`set +e; squeue; sacct -aS "$1"; sshare -a; sacctmgr -nP show associations; sacctmgr -nP show accounts
				sacctmgr -nP show users; scontrol show assoc_mgr flags=assoc,users
				sreport -nP cluster AccountUtilizationByUser start="$1"`, jobStart.Format(time.DateOnly)).Stdout
			expect.Contains(t, fromSlurm, "901", "hpc|physics|alice|")
			if strings.Contains(fromSlurm, "bob") || strings.Contains(fromSlurm, "biology") {
				t.Errorf("Slurm shows alice:\n%s", fromSlurm)
			}
			coordinators := machine.As("carol").Run(`pcacct report --account=physics --by=user "$@"`, period...)
			expect.Contains(t, coordinators, "alice", "not the cluster's totals")
			expect.Equal(t, "bob's queue", machine.As("bob").Run("squeue -ho %i"), held)
			expect.Contains(t, alice.Try("pcacct accounts export").Stderr, "sudo")
		})
	}
	t.Run("a user who is in no account sees nothing, and is told that it is not all", func(t *testing.T) {
		l.In(t).Run("useradd dave")
		expect.Equal(t, "dave's view", viewOf(t, l.In(t).As("dave")), view{})
	})
	t.Run("root still sees everything, and the doctor is content", func(t *testing.T) {
		l := l.In(t)
		expect.Equal(t, "root's view", viewOf(t, l), everything)
		expect.Equal(t, "the hook names a lab", strings.Contains(said, "biology"), false)
		expect.Contains(t, l.Try("pcacct doctor").Stdout, "both daemons show users only what is theirs")
		l.Run("sed -i /PrivateData/d /opt/slurm/etc/pcacct_slurmdbd.conf")
		l.RestartDaemon(lab.Slurmdbd)
		expect.Contains(t, l.Try("pcacct doctor").Stdout, "the cluster is private, but slurmdbd shows everyone")
	})

	l.MustUpdate(cluster(labs))
	expect.Equal(t, "alice's view once privacy is off again", viewOf(t, login.As("alice")), everything)
}
