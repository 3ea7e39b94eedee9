//go:build lab

// Package boots_test follows a cluster whose nodes boot, fail to and power down, from its jobs to its closed month.
package boots_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const settingsFile = `billing:
  spread: by-cause
  owners: [{account: it, queue: cpu}, {account: it, queue: gpu}]
  rates: [{instance_type: c5.4xlarge, hourly: 100}, {instance_type: g5.12xlarge, hourly: 100}]
clusters:
- name: hpc
  accounts:
    enforce: true
    tree:
    - {name: physics, users: [alice], budget: {cpu_hours: 1000, per: year}}
    - {name: biology, users: [bob]}
`

// forgedName would pass for the end of its own row, and for the row of a job that never ran.
const forgedName = "x|\n99|99|hpc|bob|2002|biology|cpu|normal|COMPLETED|"

// site is a lab in which all of alice's jobs fail to get their nodes, and all of bob's run in the end.
type site struct {
	*lab.Lab
	slurm lab.Version
	hour  time.Time // a node boots across it
}

// TestADynamicCluster is one cluster's life, so its parts run in order.
func TestADynamicCluster(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		hour := time.Now().UTC().Truncate(time.Hour).Add(-2 * time.Hour)
		l := lab.Start(t, lab.Options{Slurm: slurm, Settings: settingsFile, Dynamic: true, Clock: hour.Add(-20 * time.Minute)})
		s := site{l, slurm, hour}
		stuck := s.failToBoot()
		s.bootAcrossTheHour()
		s.MoveClock(hour.Add(25 * time.Minute))
		s.AwaitJob(stuck, "NODE_FAIL")
		s.AwaitOutput("3", `grep -c Terminating "$1"`, lab.ClustermgtdLog)
		s.MoveClock(time.Now())

		s.wantFigures(t, "")
		s.wantRefund(t)
		s.Run("pcacct close --final")
		s.wantNoCharge(t)
		s.wantFigures(t, "--closed="+s.Archive())
		s.wantInstances(t)
		s.wantNameKept(t)
		s.wantSilentDoctor(t)
		s.wantMending(t)
	})
}

func (s site) submit(user, node string, args ...string) string {
	halfOfNode := []string{"--partition=cpu", "--nodelist=" + node, "--no-requeue", "--cpus-per-task=8", "--mem=1G", "--time=10"}
	return s.As(user).Submit(append(halfOfNode, args...)...)
}

// failToBoot returns a job that goes on waiting for its node until ResumeTimeout.
func (s site) failToBoot() string {
	const slow, noCapacity, broken = "cpu-dy-c5-1", "cpu-dy-c5-2", "cpu-dy-c5-3"
	s.SetLaunch(slow, lab.NeverBoots)
	s.SetLaunch(noCapacity, lab.NoCapacity)
	s.SetLaunch(broken, lab.NeverBoots)
	first, refused := s.submit("alice", slow, "--wrap=true"), s.submit("alice", noCapacity, "--wrap=true")
	stuck := s.submit("alice", broken, "--wrap=true")
	s.AwaitNode(slow, "POWERING_UP")
	s.AwaitNode(broken, "POWERING_UP")
	s.AwaitJob(refused, "NODE_FAIL")
	s.PowerDown(noCapacity)

	s.MoveClock(s.Now().Add(time.Minute))
	second := s.submit("alice", slow, "--wrap=true") // the node is already booting
	s.AwaitJob(second, "RUNNING")
	s.MoveClock(s.Now().Add(2 * time.Minute))
	s.Run(`scancel "$@"`, first, second)
	s.AwaitJob(second, "CANCELLED")
	s.PowerDown(slow)
	return stuck
}

// bootAcrossTheHour runs a job at its second try. The first finds no capacity, and Slurm requeues the job, as it does by default.
func (s site) bootAcrossTheHour() {
	const node = "cpu-dy-c5-4"
	s.SetLaunch(node, lab.NoCapacity)
	late := s.submit("bob", node, "--requeue", "--wrap=sleep 1", "--job-name="+forgedName)
	s.AwaitNode(node, "DOWN")
	s.SetLaunch(node, lab.NeverBoots)
	s.PowerDown(node)
	s.MoveClock(s.hour.Add(-3 * time.Minute))
	s.AwaitNode(node, "POWERING_UP")
	s.AwaitJob(late, "RUNNING")
	s.MoveClock(s.hour.Add(30 * time.Second))
	s.FinishBoot(node)
	s.AwaitJob(late, "COMPLETED")

	// An allocation that is cancelled without a step, just after the boot, has still held its node.
	s.As("bob").Run(`salloc --no-shell --partition=cpu --nodelist="$1" --time=10 --job-name=held; sleep 2; scancel --name=held`, node)
}

func (s site) wantFigures(t *testing.T, from string) {
	start := s.hour.Add(-time.Hour).Format("2006-01-02T15:04:05")
	report := expect.JSON[struct {
		Rows []struct {
			Account string
			usage.Amount
		}
		Trust trust.Verdict
	}](t, s.As("root").Run(`pcacct report --format=json --by=account --start="$1" --end="$2" `+from,
		start, s.hour.Add(time.Hour).Format("2006-01-02T15:04:05")))

	held := s.Run(`sacct -nPX -A biology -a -S "$1" -E now -o CPUTimeRaw | awk '{ sum += $1 } END { print sum }'`, start)
	var rows []string
	for _, row := range report.Rows {
		rows = append(rows, fmt.Sprint(row.Account, " ", row.Jobs, " ", row.CPUSeconds))
	}
	expect.Equal(t, "accounts, jobs and CPU seconds", rows, []string{"biology 2 " + held})
	expect.Equal(t, "runs that never came up", report.Trust.NeverCameUp.Jobs, int64(5))
	if report.Trust.Level != trust.Exact {
		t.Fatalf("the verdict is %s: %+v", report.Trust.Level, report.Trust.Checks)
	}
	if c := report.Trust.Sreport; c == nil || c.Booting.CPU <= report.Trust.NeverCameUp.CPUSeconds {
		t.Errorf("sreport did not count the boot across the hour: %+v", c)
	}
}

func (s site) wantNoCharge(t *testing.T) {
	invoice := expect.JSON[struct {
		Rows []struct{ Account, Total string }
	}](t, s.Run(`pcacct invoice --format=json --start="$1" --end="$2"`,
		s.hour.Add(-time.Hour).Format(time.RFC3339), s.hour.Add(time.Hour).Format(time.RFC3339)))
	var charged []string
	for _, row := range invoice.Rows {
		if row.Total != "0.00" {
			charged = append(charged, row.Account)
		}
	}
	expect.Equal(t, "the accounts that pay", slices.Sorted(slices.Values(charged)), []string{"biology", "it"})
}

func (s site) wantRefund(t *testing.T) {
	if s.hour.Add(-time.Hour).Year() != s.Now().Year() {
		return // the jobs are of last year's budget
	}
	spent := func() float64 {
		return expect.JSON[accounts.Statement](t, s.Run("pcacct accounts balance --format=json")).Budgets[0].Spent
	}
	const minute = 1.0 / 60
	if before := spent(); before < 2*minute {
		t.Errorf("slurmctld counted only %v CPU hours, so there is nothing to give back", before)
	}
	s.Run("pcacct accounts apply")
	if after := spent(); math.Abs(after) > minute {
		t.Errorf("the budget has spent %v CPU hours", after)
	}
	expect.Equal(t, "the next apply", s.RunTimer("accounts").Stdout, "")
}

func (s site) wantInstances(t *testing.T) {
	expect.Equal(t, "the timer's exit status", s.RunTimer("instances").Code, 0)
	var records []nodemap.Instance
	for file := range strings.Lines(s.Run(`zcat "$1"/months/*/instances.json.gz`, s.Archive())) {
		records = append(records, expect.JSON[struct{ Instances []nodemap.Instance }](t, file).Instances...)
	}
	stored, launched := nodemap.NewInstances(records), s.Instances()
	expect.Equal(t, "the instances", len(stored.All()), len(launched))
	for _, want := range launched {
		got := stored.At("hpc", want.Node, want.Launched.Unix()+2)
		if got == nil || got.ID != want.ID || got.Launched != want.Launched.Unix() || (got.Ended == 0) != want.Ended.IsZero() {
			t.Errorf("got %+v, want %+v", got, want)
		} else if got.Ended != 0 && time.Unix(got.Ended, 0).Sub(want.Ended).Abs() > 2*time.Second {
			t.Errorf("%s ended at %d, want %v", got.ID, got.Ended, want.Ended)
		}
	}
	if s.slurm != lab.Slurm22 {
		expect.Equal(t, "the static node's type", stored.At("hpc", launched[0].Node, time.Now().Unix()).Type, launched[0].Type)
	}
}

func (s site) wantNameKept(t *testing.T) {
	runs := s.Run(`zcat "$1"/months/*/runs/runs.csv.gz`, s.Archive())
	if !strings.Contains(runs, ","+strings.Replace(forgedName, "\n", "%5Cx0a", 1)+",") {
		t.Errorf("the job's name is not kept in:\n%s", runs)
	}
}

// findings returns the checks that warn or fail.
func (s site) findings(t *testing.T) []check.Result {
	report := expect.JSON[check.Report](t, s.Try("pcacct doctor --format=json").Stdout)
	return slices.DeleteFunc(report.Checks, func(r check.Result) bool { return r.Status != check.Warn && r.Status != check.Fail })
}

func (s site) wantSilentDoctor(t *testing.T) {
	expect.Equal(t, "the doctor's findings", s.findings(t), []check.Result{})
}

func (s site) wantMending(t *testing.T) {
	if s.slurm != lab.Slurm24 {
		return // nothing of it depends on the version
	}
	s.Run(`truncate --size=100 "$1"/months/*/runs/runs.csv.gz`, s.Archive())
	if found := s.findings(t); len(found) != 1 || found[0].ID != "closed-months" || !strings.Contains(found[0].Message, "damaged") {
		t.Errorf("the doctor finds %+v", found)
	}
	if r := s.Try("pcacct close --final"); r.Code != 0 || !strings.Contains(r.Stderr, "mended") {
		t.Error(r)
	}
	s.wantFigures(t, "--closed="+s.Archive())
}
