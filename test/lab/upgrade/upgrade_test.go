//go:build lab

package upgrade_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const (
	retire = "/opt/pcacct/current/head/retire.sh"
	old    = "{name: hpc, pcluster_version: 3.14.2}"
	next   = "{name: hpc-2, predecessors: [" + old + "]}"
	closed = "--closed=s3://" + lab.ArchiveBucket + "/clusters/hpc/"
)

// The predecessor closes both months, and purges the first.
var purged, kept = month(-4), month(-1)

func month(offset int) usage.Period {
	return usage.Month(usage.Month(time.Now(), time.UTC).Start.AddDate(0, offset, 0), time.UTC)
}

func flag(p usage.Period) string { return "--month=" + p.Start.Format("2006-01") }

// The successor has a Slurm three releases newer, whose slurmdbd converts the database.
func TestASuccessorContinuesTheHistory(t *testing.T) {
	t.Parallel()
	a, lastID := clusterWithHistory(t)
	before := []string{report(t, a, flag(kept)), report(t, a, flag(purged), closed)}
	a.Run(retire)
	a.Run(retire)
	a.Try("systemctl start slurmdbd")
	a.AwaitSuccess("! systemctl is-active slurmdbd && ! systemctl is-enabled pcacct-doctor.timer")

	b := a.BootSuccessor(lab.Options{Slurm: lab.Slurm26, Settings: "clusters: [" + next + ", " + old + "]"})
	firstID := createWithAnEarlyJob(t, b)
	expect.Equal(t, "the first job id", firstID, lastID+1)
	expect.Equal(t, "the report from the database", report(t, b, flag(kept)), before[0])
	expect.Equal(t, "the purged month, from the bucket", report(t, b, flag(purged), closed), before[1])
	b.Run(`source /etc/pcacct/node.env; ls "/srv/s3/$PCACCT_ARCHIVE_BUCKET/$PCACCT_ARCHIVE_PREFIX"archives/hpc_job_table_*`)

	expect.Equal(t, "what Slurm's commands complain of", b.Try("squeue; sacct").Stderr, "")

	b.MustUpdate("clusters: [" + next + "]")
	b.RestartDaemon(lab.Slurmctld)
	id := b.Submit("--wrap=sleep 1")
	b.AwaitJob(id, "COMPLETED")
	expect.Equal(t, "the next job id", id, strconv.Itoa(firstID+1))
	expect.Equal(t, "repeated ids", b.SQL("SELECT id_job FROM "+b.Table("job")+" GROUP BY id_job HAVING COUNT(*) > 1"), "")

	b.Run("sleep 1; pcacct close --final")
	both := "--start=" + kept.Start.Format(time.DateOnly)
	expect.Equal(t, "the closed months, with both clusters' jobs", report(t, b, both, closed), report(t, b, both))
	wantHealthy(t, b)
}

// clusterWithHistory returns a cluster with purged, closed and recent jobs, and the highest id that it gave out.
func clusterWithHistory(t *testing.T) (*lab.Lab, int) {
	l := lab.Start(t, lab.Options{Slurm: lab.Slurm24, Settings: "clusters: [" + old + "]", SlurmConf: []string{"FirstJobId=5000"}})
	job := func(id int, in usage.Period) lab.Job {
		return lab.Job{
			ID: id, User: "alice", Account: "physics", CPUs: id, GPUs: 2,
			Start: in.Start.Add(time.Hour), End: in.Start.Add(4 * time.Hour),
		}
	}
	l.Seed(job(7, purged), job(8, kept))
	l.Roll(time.Now().Add(-4*time.Hour), time.Now()) // as slurmdbd would have, had the cluster really been there
	l.Run("pcacct close; sacctmgr -i archive dump Jobs PurgeJobAfter=2months")
	l.AwaitOutput("8", "sacct -anXP -S 2014-01-01 -o JobIDRaw")

	l.AwaitJob(l.Submit("--wrap=sleep 1"), "COMPLETED")
	held := l.Submit("--hold", "--wrap=true")
	refuses := func(cause string) {
		if r := l.Try(retire); r.Code == 0 || !strings.Contains(r.Stdout, cause) {
			t.Fatal(r)
		}
	}
	refuses("still wait or run")
	l.StopDaemon(lab.Slurmdbd)
	l.Run(`scancel "$1"`, held)
	refuses("records for the database")
	l.StartDaemon(lab.Slurmdbd)
	l.AwaitJob(held, "CANCELLED")
	id, _ := strconv.Atoi(held)
	return l, id
}

// createWithAnEarlyJob submits a job from a script of the user's own, which runs before our OnNodeConfigured.
func createWithAnEarlyJob(t *testing.T, l *lab.Lab) int {
	l.WriteFile("/srv/s3/own/early.sh", "#!/bin/bash\n/opt/slurm/bin/sbatch --parsable --output=/dev/null --wrap='sleep 1' >/tmp/early-job\n")
	l.SetBase("HeadNode: {CustomActions: {OnNodeConfigured: {Script: 's3://own/early.sh'}}}\n" + lab.Base)
	l.Deploy("clusters: [" + next + ", " + old + "]")
	if r := l.Create(); r.Code != 0 {
		t.Fatal(r)
	}
	id := l.Run("cat /tmp/early-job")
	l.AwaitJob(id, "COMPLETED")
	number, _ := strconv.Atoi(id)
	return number
}

// report returns a report's totals and rows, which must not be empty.
func report(t *testing.T, l *lab.Lab, flags ...string) string {
	t.Helper()
	var r struct {
		Totals json.RawMessage
		Rows   []json.RawMessage
	}
	printed := l.Run(`pcacct report --format=json --by=account,user --show=usage,efficiency "$@"`, flags...)
	if err := json.Unmarshal([]byte(printed), &r); err != nil || len(r.Rows) == 0 {
		t.Fatalf("report %s: %v, with %d rows", flags, err, len(r.Rows))
	}
	return fmt.Sprintf("%s %s", r.Totals, r.Rows)
}

func wantHealthy(t *testing.T, l *lab.Lab) {
	var report check.Report
	if err := json.Unmarshal([]byte(l.Try("pcacct doctor --format=json").Stdout), &report); err != nil {
		t.Fatal(err)
	}
	if report.Count(check.Fail) > 0 || report.Count(check.OK) == 0 {
		t.Errorf("the doctor finds %+v", report)
	}
}

func TestNoJobRunsOnADatabaseWithoutTheHistory(t *testing.T) {
	t.Parallel()
	l := lab.Boot(t, lab.Options{Settings: "clusters: [" + next + "]"})
	if r := l.Create(); r.Code == 0 {
		t.Error(r)
	}
	l.AwaitSuccess(`journalctl -u slurmctld --grep="$1"`, "the database has no cluster hpc to succeed")
	expect.Equal(t, "slurmctld", strings.TrimSpace(l.Try("systemctl is-active slurmctld").Stdout), "failed")
}

// comeBack runs the manual's commands for a retired cluster.
func comeBack(t *testing.T, l *lab.Lab) {
	blocks := blocksOf(t, "guides/upgrading.md")
	l.Run(strings.ReplaceAll(blocks[len(blocks)-1], "sudo ", "")) // this lab has none, and is root
	l.AwaitDaemon(lab.Slurmctld)
	l.Run("scontrol update PartitionName=gpu State=UP; systemctl is-enabled pcacct-close.timer") // as starting the fleet does
	l.AwaitJob(l.Submit("--wrap=true"), "COMPLETED")
}

// validate refuses this jump, from ParallelCluster 3.5 to 3.14, so the settings give a false version.
func TestThePredecessorComesBackAfterARefusedConversion(t *testing.T) {
	t.Parallel()
	a := lab.Start(t, lab.Options{Slurm: lab.Slurm22})
	ago := func(days int) time.Time { return time.Now().AddDate(0, 0, -days) }
	a.Seed(lab.Job{ID: 10, Start: ago(30), End: ago(1)}, lab.Job{ID: 9000, Start: ago(23), End: ago(22)})
	expect.Equal(t, "the last job id, although an earlier job ran for longer", a.Run("pcacct last-job-id"), "9000")
	a.Run(retire)

	b := a.BootSuccessor(lab.Options{Slurm: lab.Slurm24, Settings: "clusters: [" + next + "]"})
	if r := b.Create(); r.Code == 0 || !strings.Contains(b.ReadFile("/var/log/slurmdbd.log"), "schema is too old") {
		t.Error(r)
	}
	comeBack(t, a)
}
