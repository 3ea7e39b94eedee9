//go:build lab

package lab_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
	"pcluster-accounting/test/lab"
)

const archiveDir = "/var/spool/slurm/archive"

// seedOldJobs adds jobs from two months that the default retention has let go of.
func seedOldJobs(l *lab.Lab, count int) {
	var jobs []lab.Job
	for i := range count {
		start := time.Date(time.Now().Year()-4, time.Month(3+i%2), 10, i%24, 0, 0, 0, time.UTC)
		jobs = append(jobs, lab.Job{
			Name: fmt.Sprint("old ", i), User: "alice", Account: "physics",
			Start: start, End: start.Add(time.Hour), CPUs: 1 + i%8, GPUs: i % 3, Step: true,
		})
	}
	l.Seed(jobs...)
}

func oldJobs(l *lab.Lab) string {
	const columns = "JobID,JobName,User,Account,QOS,Partition,State,Submit,Start,End,NodeList,AllocTRES"
	return l.Run("sacct -a -nPD -S 2001-01-01 -E now-400days -o " + columns)
}

func archivesHere(l *lab.Lab) string { return l.Run(`ls "$1"`, archiveDir) }

func archivesInBucket(l *lab.Lab) []string {
	return strings.Fields(l.Run(`ls "$1"/archives 2>/dev/null || true`, l.Archive()))
}

// loadBack runs the manual's commands on the job archives in the bucket, and then on the step archives.
func loadBack(t *testing.T, l *lab.Lab, archives []string) {
	t.Helper()
	manual, err := os.ReadFile(tool.InRepo(t, "docs/reference/node-scripts.md"))
	if err != nil {
		t.Fatal(err)
	}
	commands := regexp.MustCompile("```sh\n([^`]*archive load[^`]*)```").FindSubmatch(manual)
	if commands == nil {
		t.Fatal("the manual does not say how to load an archive")
	}
	for _, table := range []string{"_job_table_", "_step_table_"} {
		for _, archive := range archives {
			if strings.Contains(archive, table) {
				l.Run("ARCHIVE=$1\n"+string(commands[1]), archive)
			}
		}
	}
}

func TestArchivesComeBackFromTheBucket(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		const proxy = "http://127.0.0.1:3128"
		l := lab.Start(t, lab.Options{Slurm: slurm, Proxy: proxy})
		seedOldJobs(l, 40)
		recent := time.Now().AddDate(0, -23, 0)
		l.Seed(lab.Job{Name: "recent", Start: recent, End: recent.Add(time.Hour)})
		before := oldJobs(l)
		expect.Equal(t, "rows of jobs and steps", fmt.Sprint(strings.Count(before, "\n")+1), "81")

		// slurmdbd purges by itself when it finds that a month has turned.
		l.StopDaemon(lab.Slurmdbd)
		l.SQL("DELETE FROM " + l.Table("last_ran") + "; INSERT INTO " + l.Table("last_ran") + " (hourly_rollup, daily_rollup, monthly_rollup) " +
			"VALUES (UNIX_TIMESTAMP() DIV 3600 * 3600 - 3600, UNIX_TIMESTAMP(CURDATE()) - 86400, UNIX_TIMESTAMP() - 35 * 86400)")
		l.StartDaemon(lab.Slurmdbd)
		l.Await("only the recent job is left", func() bool { return l.SQL("SELECT GROUP_CONCAT(job_name) FROM "+l.Table("job")) == "recent" })
		l.Await("every archive has left the head node", func() bool {
			succeeds(t, l.RunTimer("upload-archives"))
			return archivesHere(l) == ""
		})

		expect.Equal(t, "calls that missed the proxy", l.Run(`grep -vF "(proxy $1)" /var/log/lab/aws || true`, proxy), "")
		expect.Contains(t, l.Run(`cat "$1"/tables/associations.psv.*`, l.Archive()), "|hpc|physics|alice|")
		expect.Contains(t, l.Run(`cat "$1"/tables/qos.psv.*`, l.Archive()), "1|normal|")
		expect.Contains(t, l.Run(`cat "$1"/tables/tres.psv.*`, l.Archive()), "|gres|gpu:a10g")
		loadBack(t, l, archivesInBucket(l))
		expect.Equal(t, "sacct", oldJobs(l), before)
	})
}

func TestArchiveFaults(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	seedOldJobs(l, 200)
	before := oldJobs(l)

	for name, fault := range map[string]string{
		"unwritable":  `mount -t tmpfs -o ro lab "$1"`,
		"full":        `mount -t tmpfs -o size=4k lab "$1"; head -c 4k /dev/zero >"$1/filler"`,
		"almost full": `mount -t tmpfs -o size=4k lab "$1"`,
	} {
		t.Run("nothing is purged while the folder is "+name, func(t *testing.T) {
			l := l.In(t)
			l.Run(fault, archiveDir)
			defer l.Run(`umount "$1"`, archiveDir)
			if r := l.Try("sacctmgr -i archive dump"); r.Code == 0 {
				t.Errorf("want a failure from %s", r)
			}
			expect.Equal(t, "sacct", oldJobs(l), before)
			runsJobs(l)
		})
	}

	l.Run("sacctmgr -i archive dump")
	expect.Equal(t, "sacct after the purge", oldJobs(l), "")
	waiting := archivesHere(l)
	t.Run("archives wait while the bucket is unreachable", func(t *testing.T) {
		l := l.In(t)
		l.CutOffS3()
		failsWith(t, l.RunTimer("upload-archives"), "stays here for the next run")
		expect.Equal(t, "archives", archivesHere(l), waiting)
	})
	t.Run("archives wait when the bucket gives back other bytes", func(t *testing.T) {
		l := l.In(t)
		l.TruncateS3("archives/")
		failsWith(t, l.RunTimer("upload-archives"), "stays here for the next run")
		expect.Equal(t, "archives", archivesHere(l), waiting)
	})
	t.Run("an archive that is still open waits", func(t *testing.T) {
		l := l.In(t)
		open := strings.Fields(waiting)[0]
		l.Run(`exec 3>>"$1"; systemctl start pcacct-upload-archives`, archiveDir+"/"+open)
		expect.Equal(t, "archives", archivesHere(l), open)
	})
	t.Run("after all that, no record is lost", func(t *testing.T) {
		l := l.In(t)
		succeeds(t, l.RunTimer("upload-archives"))
		loadBack(t, l, archivesInBucket(l))
		expect.Equal(t, "sacct", oldJobs(l), before)
	})
	t.Run("a name that is used again overwrites nothing", func(t *testing.T) {
		l := l.In(t)
		name := strings.Fields(waiting)[0]
		l.WriteFile(archiveDir+"/"+name, "other records")
		succeeds(t, l.RunTimer("upload-archives"))
		expect.Equal(t, "objects with that name", l.Run(`ls "$1/archives/$2".* | wc -l`, l.Archive(), name), "2")
	})
}
