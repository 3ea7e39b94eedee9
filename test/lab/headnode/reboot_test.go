//go:build lab

package headnode_test

import (
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

func TestAfterARebootEveryOverdueTimerSucceeds(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Settings: cluster(labs)})
	serveAWS(l)
	report := func(weeksAgo int) string {
		return l.Archive() + "/reports/week-" + mondayAgo(weeksAgo).Format(time.DateOnly) + ".html"
	}
	start := mondayAgo(3).Add(time.Hour)
	l.Seed(lab.Job{User: "bob", Account: "biology", Start: start, End: start.Add(time.Hour)})
	// slurmdbd has yet to roll up the job, and every hour since. That takes a while, as it does with real jobs.
	l.SQL("CREATE TRIGGER slow BEFORE INSERT ON " + l.Table("assoc_usage_hour") + " FOR EACH ROW SET @slept = SLEEP(5)")
	l.SQL(fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s VALUES (%d, %[2]d, %[2]d)", l.Table("last_ran"), mondayAgo(3).Unix()))
	l.WriteFile(report(4), "written before the head node was stopped")
	// An archive that has waited this long fails the doctor, unless the doctor lets the upload go first.
	l.Run(`echo records >"$1"; touch --date=-3weeks "$1"`, headnode.ArchiveDir+"/hpc_job_table_archive_1_2")
	// Like the real one with a distant database, slurmdbd listens only some seconds after systemd calls it started.
	l.Run(`daemon=$(systemctl cat slurmdbd | sed -n 's/^ExecStart=//p')
		cd /etc/systemd/system/slurmdbd.service.d
		printf '[Service]\nExecStart=\nExecStart=/bin/sh -c "sleep 5; exec %s"\n' "$daemon" >slow.conf`)

	l.RebootAfter(22 * 24 * time.Hour)

	for _, name := range timers(l) {
		succeeds(t, l.LastRun(name))
	}
	var want []string
	for weeksAgo := 4; weeksAgo > 0; weeksAgo-- {
		want = append(want, path.Base(report(weeksAgo)))
	}
	expect.Equal(t, "reports", strings.Fields(l.Run(`ls "$1"/reports`, l.Archive())), want)
	expect.Equal(t, "the report that was there", l.ReadFile(report(4)), "written before the head node was stopped")
	expect.Equal(t, "reports that have the job", l.Run(`grep -l biology "$1"/reports/*`, l.Archive()), report(3))
	expect.Contains(t, l.ReadFile(report(3)), "every account agrees")

	checked := expect.JSON[headnode.Status](t, l.ReadFile(l.Archive()+"/"+headnode.StatusFolder+headnode.StatusName("hpc", headnode.Checked)))
	expect.Equal(t, "the release in the doctor's note", checked.Release, path.Base(l.Run(`readlink "$1"`, headnode.CurrentRelease)))
}
