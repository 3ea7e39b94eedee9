package setup

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/test/harness/expect"
)

const (
	archive     = headnode.ArchiveDir + "/hpc_job_table_archive_1_2"
	askForTable = "sacctmgr --parsable2 show *"
)

func machineWithAnArchive(t *testing.T) *machine {
	m := newMachine(t)
	m.mustUpdate(cluster())
	m.put(archive, "records")
	m.Answer(askForTable, "a table")
	return m
}

func TestAnArchiveStaysUntilTheBucketHasItAndItsTables(t *testing.T) {
	m := machineWithAnArchive(t)
	upload := func() error { return m.task().UploadArchives(t.Context()) }

	m.bucketIsDown.Store(true)
	failsWith(t, upload(), "stays here for the next run")
	m.bucketIsDown.Store(false)
	m.bucketLies.Store(true)
	failsWith(t, upload(), "holds other bytes", "stays here for the next run")
	m.bucketLies.Store(false)
	m.Fail(askForTable, 1, "refused")
	failsWith(t, upload(), "cannot store the association, QOS and TRES tables")
	expect.Equal(t, "the archive", m.read(archive), "records")

	m.Answer(askForTable, "a table")
	m.put(archive+"_empty", "")
	expect.NoError(t, upload())
	expect.Equal(t, "files left", m.files(headnode.ArchiveDir), map[string]string{})
	expect.Equal(t, "tables", len(m.stored("tables/")), 3)

	m.put(archive, "other records")
	expect.NoError(t, upload())
	expect.Equal(t, "archives under one name", len(m.stored("archives/hpc_job_table_archive_1_2.")), 2)
	expect.Equal(t, "archives", len(m.stored("archives/")), 2)
}

func TestAnOpenArchiveWaits(t *testing.T) {
	if !exists("/proc/self/fd") {
		t.Skip("head nodes run Linux")
	}
	m := machineWithAnArchive(t)
	file, err := os.Open(m.root + archive)
	expect.NoError(t, err)
	expect.NoError(t, m.task().UploadArchives(t.Context()))
	expect.NoError(t, file.Close())
	expect.Equal(t, "archives in the bucket", len(m.stored("archives/")), 0)
	expect.Equal(t, "the archive", m.read(archive), "records")
}

func TestMissingWeeks(t *testing.T) {
	for name, test := range map[string]struct{ stored, setUp, now, want string }{
		"a new head node":        {setUp: "2026-09-15T00:00:00Z", now: "2026-09-16T13:20:00Z", want: "09-07"},
		"off since it was new":   {setUp: "2026-09-02T00:00:00Z", now: "2026-09-22T08:00:00Z", want: "08-31 09-07 09-14"},
		"nothing is missing":     {stored: "09-07", setUp: "2026-09-15T00:00:00Z", now: "2026-09-20T23:59:00Z"},
		"a gap before the setup": {stored: "08-17 08-31", setUp: "2026-09-15T00:00:00Z", now: "2026-09-16T00:00:00Z", want: "08-24 09-07"},
		"a week just over":       {stored: "09-07", setUp: "2026-09-15T00:00:00Z", now: "2026-09-21T00:30:00Z"},
		"still Sunday there":     {stored: "09-07", setUp: "2026-09-15T00:00:00Z", now: "2026-09-20T22:00:00-08:00"},
		"already Monday there":   {stored: "09-07", setUp: "2026-09-15T00:00:00Z", now: "2026-09-21T02:00:00+09:00", want: "09-14"},
	} {
		stored := []string{"notes.txt"}
		for day := range strings.FieldsSeq(test.stored) {
			stored = append(stored, "week-2026-"+day+".html")
		}
		setUp, err := time.Parse(time.RFC3339, test.setUp)
		expect.NoError(t, err)
		now, err := time.Parse(time.RFC3339, test.now)
		expect.NoError(t, err)
		var got []string
		for _, monday := range missingWeeks(stored, setUp, now) {
			got = append(got, monday.Format("01-02"))
		}
		expect.Equal(t, name, strings.Join(got, " "), test.want)
	}
}

func TestOneWeekThatFailsKeepsNoOtherFromBeingStored(t *testing.T) {
	m := newMachine(t)
	m.mustUpdate(cluster())
	now := time.Date(2020, 1, 28, 0, 0, 0, 0, time.UTC)
	expect.NoError(t, m.bucket.Write(t.Context(), "reports/week-2020-01-06.html", []byte("first")))
	m.Answer("pcacct report --format=html --start=2020-01-20 --end=2020-01-27", "third")
	m.Fail("pcacct report * --start=2020-01-13 *", 2, "no database")
	failsWith(t, m.task().WriteWeeklyReports(t.Context(), now), "week-2020-01-13.html")

	m.Answer("pcacct report * --start=2020-01-13 *", "second")
	expect.NoError(t, m.task().WriteWeeklyReports(t.Context(), now))
	var pages []string
	for _, name := range m.stored("reports/") {
		page, err := m.bucket.Read(t.Context(), name)
		expect.NoError(t, err)
		pages = append(pages, string(page))
	}
	expect.Equal(t, "pages", pages, []string{"first", "second", "third"})
}

func TestRetirementIsNotedOnlyOnceEverythingIsStored(t *testing.T) {
	m := machineWithAnArchive(t)
	retire := func() error { return m.task().Retire(t.Context()) }
	isNoted := func() bool { return slices.Contains(m.stored(""), "head-nodes/hpc/retired.json") }
	m.Answer("sinfo *", "cpu\ngpu\n")
	m.Answer("scontrol update *", "")

	m.Answer("squeue *", "7\n8\n")
	failsWith(t, retire(), "2 jobs still wait or run")
	expect.Equal(t, "partitions closed", m.count("scontrol update"), 0)
	m.AnswerInTurn("squeue *", "", "9\n")
	failsWith(t, retire(), "1 jobs still wait or run")
	m.Answer("squeue *", "")
	m.Answer("sdiag", diagnostics(4))
	failsWith(t, retire(), "holds 4 records for the database")
	m.Answer("sdiag", diagnostics(0))
	m.Fail("pcacct close --final", 2, "")
	failsWith(t, retire(), "the last month is not closed")
	m.Answer("pcacct close --final", "")
	m.bucketLies.Store(true)
	failsWith(t, retire(), "stays here")
	m.bucketLies.Store(false)
	expect.Equal(t, "units stopped", m.count("systemctl stop"), 0)
	expect.Equal(t, "noted", isNoted(), false)

	expect.NoError(t, retire())
	expect.Equal(t, "noted", isNoted(), true)
	expect.Equal(t, "archives", len(m.stored("archives/")), 1)
	expect.Equal(t, "slurmdbd.conf", m.read(headnode.SlurmdbdConf), "")
	for _, unit := range []string{"slurmctld.service", "slurmdbd.service", "pcacct-close.timer"} {
		expect.Equal(t, "disabled "+unit, m.count("systemctl disable --quiet "+unit), 1)
	}

	m.Fail("systemctl is-active *", 3, "inactive")
	m.Fail("squeue *", 1, "no controller")
	m.bucketIsDown.Store(true)
	failsWith(t, retire(), "no note of it")
	m.bucketIsDown.Store(false)
	expect.NoError(t, retire())
}

func TestASuccessorContinuesTheJobIDsOnce(t *testing.T) {
	m := newMachine(t)
	takeOver := func(name string) error { return m.task().TakeOver(t.Context(), name) }
	failsWith(t, takeOver("old"), "Put ClusterName=old")
	m.Answer(askDBD, "other\n")
	failsWith(t, takeOver("hpc"), "the database has no cluster hpc")

	m.Answer(askDBD, "other\nhpc\n")
	m.Answer("slurmctld -V", "slurm 25.11.4\n")
	m.AnswerInTurn("sacct *", "41\n", "")
	m.put(headnode.SlurmConf, "ClusterName=HPC\nFirstJobId=7")
	expect.NoError(t, takeOver("hpc"))
	expect.NoError(t, takeOver("hpc"))
	expect.Equal(t, "slurm.conf", m.read(headnode.SlurmConf), "ClusterName=HPC\nFirstJobId=7\n"+takenOverMark+"\nFirstJobId=42\n")
}
