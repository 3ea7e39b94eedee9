//go:build lab

package upgrade_test

import (
	"strconv"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// This follows the manual, with a snapshot that is older than the bucket.
func TestARestoredClusterGoesOnFromTheEarlierOne(t *testing.T) {
	t.Parallel()
	a := lab.Start(t, lab.Options{Settings: "clusters: [" + old + "]"})
	running := a.Submit("--wrap=sleep 1; until [ -e /tmp/go ]; do sleep 0.2; done")
	waiting := a.Submit("--begin=now+1hour", "--wrap=sleep 1")
	a.AwaitJob(running, "RUNNING")
	a.AwaitOutput(waiting, "sacct -nXP -o JobID -j "+waiting)
	const settings = "clusters: [{name: hpc, predecessors: [" + old + "]}]"
	b := a.BootSuccessor(lab.Options{Settings: settings})

	a.Run(`touch /tmp/go; scontrol update JobId="$1" StartTime=now`, waiting)
	later := a.Submit("--wrap=sleep 1")
	a.AwaitOutput("", "squeue -h")
	nextID := a.Run("scontrol show config | awk '/^NEXT_JOB_ID/ { print $3 }'")
	a.Run(retire)
	before := report(t, a, "--month=this", closed)

	b.CopyArchiveOf(a)
	firstJobID := "  SlurmSettings: {CustomSlurmSettings: [{FirstJobId: " + nextID + "}]}\n"
	b.SetBase(strings.Replace(lab.Base, "  Scheduler: slurm\n", "  Scheduler: slurm\n"+firstJobID, 1))
	b.Deploy(settings)
	if r := b.Create(); r.Code != 0 {
		t.Fatal(r)
	}
	if r := b.Try("pcacct doctor"); !strings.Contains(r.Stdout, "sacctmgr show runawayjobs") {
		t.Error(r)
	}
	b.Run("sacctmgr -i show runawayjobs; pcacct close --final")
	expect.Equal(t, "the closed month", report(t, b, "--month=this", closed), before)

	last, _ := strconv.Atoi(later)
	expect.Equal(t, "the first job id", b.Submit("--wrap=true"), strconv.Itoa(last+1))
}
