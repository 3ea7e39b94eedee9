package closed

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/records/closed/format"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/expect"
)

const januaryFolder = "months/2026-01/"

var january = usage.Month(day(1, 1), time.UTC)

// closeTelling closes a period, and returns its notes.
func closeTelling(t *testing.T, c Closer, p usage.Period) (string, error) {
	var notes []string
	c.Closed = func(s Summary) { notes = append(notes, s.Notes...) }
	err := c.Close(t.Context(), p)
	return strings.Join(notes, "\n"), err
}

func contains(t *testing.T, text any, words string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(text), words) {
		t.Errorf("%q is not in: %v", words, text)
	}
}

func twoJobs() []usage.Run {
	return []usage.Run{job(1, day(1, 5), day(1, 6)), job(2, day(1, 7), day(1, 8))}
}

func TestDamageIsNoticedAndMended(t *testing.T) {
	for _, c := range []struct {
		file string
		keep int // bytes, or -1 to remove it
	}{
		{format.RunsFile, 50}, {format.RunsFile, 0}, {format.RunsFile, -1},
		{format.InstancesFile, 50}, {format.InstancesFile, -1},
		{format.ManifestFile, 50}, {format.ManifestFile, 0},
	} {
		files, name := newMemory(), januaryFolder+c.file
		sound := closer(files)
		sound.Source = withInstances{twoJobs()}
		mustClose(t, sound, january)
		whole := maps.Clone(files.files)
		faults, err := Check(t.Context(), files, []string{"2026-01"})
		if err != nil || faults != nil {
			t.Fatal(faults, err)
		}

		delete(files.files, name)
		if c.keep >= 0 {
			files.files[name] = whole[name][:c.keep]
		}
		faults, err = Check(t.Context(), files, []string{"2026-01"})
		expect.NoError(t, err)
		contains(t, faults, "memory/"+name+": ")
		notes, err := closeTelling(t, sound, january)
		expect.NoError(t, err)
		contains(t, notes, faults[0]+". That has been mended")
		expect.Equal(t, "the files", files.files, whole)
	}
}

func TestAMonthIsReplacedByLessOnlyWhenToldAndThenSaysSo(t *testing.T) {
	files := newMemory()
	mustClose(t, closer(files, twoJobs()...), january)
	files.files[januaryFolder+format.RunsFile] = []byte("cut")
	damaged, purged := maps.Clone(files.files), closer(files, twoJobs()[1])
	const loss = "it had 2 jobs with 48.0 CPU hours, and only 1 job with 24.0 CPU hours"

	err := purged.Close(t.Context(), between(day(1, 1), day(3, 1)))
	if _, isDamage := errors.AsType[DamageError](err); !isDamage {
		t.Fatal(err)
	}
	contains(t, err, loss)
	for name, file := range damaged {
		expect.Equal(t, name, files.files[name], file)
	}
	expect.Equal(t, "February is closed", files.files["months/2026-02/"+format.ManifestFile] != nil, true)

	for range 2 { // closing it once more does not forget the loss
		delete(files.files, januaryFolder+format.ManifestFile)
		notes, err := closeTelling(t, purged, january)
		expect.NoError(t, err)
		contains(t, notes, loss)
		v := mustRead(t, january, files).verdict
		expect.Equal(t, "the level", v.Level, trust.Floor)
		contains(t, v.Caveats, loss)
	}

	delete(files.files, januaryFolder+format.ManifestFile)
	mustClose(t, closer(files, twoJobs()...), january) // the database has been restored
	expect.Equal(t, "the precision", mustRead(t, january, files).verdict.Precision, usage.Exact)
}

func TestDamageIsNoticedInAMonthOlderThanTheDatabase(t *testing.T) {
	files, february := newMemory(), between(day(2, 1), day(3, 1))
	mustClose(t, closer(files, twoJobs()...), january)
	mustClose(t, closer(files), february)
	files.files[januaryFolder+format.RunsFile] = []byte("cut")
	err := closer(files).Close(t.Context(), february)
	if _, isDamage := errors.AsType[DamageError](err); !isDamage {
		t.Fatal(err)
	}
	contains(t, err, januaryFolder+format.RunsFile+": it is damaged")

	delete(files.files, januaryFolder+format.ManifestFile)
	mustClose(t, closer(files), february)
	expect.Equal(t, "the level", mustRead(t, between(day(1, 1), day(3, 1)), files).verdict.Level, trust.Floor)
}

func TestDamagedRunsOfUnknownNumberMakeAFloor(t *testing.T) {
	files := newMemory()
	files.files[januaryFolder+format.RunsFile] = []byte("cut")
	notes, err := closeTelling(t, closer(files, twoJobs()...), january)
	expect.NoError(t, err)
	contains(t, notes, "no manifest says how many")
	expect.Equal(t, "the level", mustRead(t, january, files).verdict.Level, trust.Floor)
}

func TestAnEarlierVersionOfTheRunsIsDamage(t *testing.T) {
	files := newMemory()
	expect.NoError(t, closeJanuary(t, files, 10))
	earlier := files.files[januaryFolder+format.RunsFile]
	expect.NoError(t, closeJanuary(t, files, 32))
	files.files[januaryFolder+format.RunsFile] = earlier
	_, err := read(t, january, files)
	contains(t, err, "does not match the checksum")
}

func TestANewerFormatIsNeverOverwritten(t *testing.T) {
	files, name := newMemory(), januaryFolder+format.ManifestFile
	mustClose(t, closer(files, twoJobs()...), between(day(1, 1), day(1, 10)))
	files.files[name] = []byte(strings.Replace(string(files.files[name]), `"version": 2`, `"version": 3`, 1))
	before := maps.Clone(files.files)
	contains(t, closer(files, twoJobs()...).Close(t.Context(), january), "a newer pcacct")
	expect.Equal(t, "the files", files.files, before)
}

func TestACorrectionByTheDatabaseIsTold(t *testing.T) {
	files, runs := newMemory(), twoJobs()
	mustClose(t, closer(files, runs...), between(day(1, 1), day(1, 10)))
	runs[0].MarkNeverCameUp()
	notes, err := closeTelling(t, closer(files, runs...), january)
	expect.NoError(t, err)
	contains(t, notes, "the database has corrected that to 1 job with 24.0 CPU hours")
}

func TestClosingAgainKeepsWhatPurgedStepsAndEventsTold(t *testing.T) {
	files, runs := newMemory(), twoJobs()
	runs[0].Used, runs[0].Details = usage.Used{CPUMillis: 5}, &usage.Details{Name: "a", GPUPeak: &usage.GPUPeak{Percent: 3}}
	runs[1].Details = &usage.Details{}
	runs[1].MarkNeverCameUp()
	mustClose(t, closer(files, runs...), january)
	delete(files.files, januaryFolder+format.ManifestFile)
	purged := twoJobs()
	purged[0].Details = &usage.Details{Name: "a"}
	mustClose(t, closer(files, purged...), january)
	expect.Equal(t, "the runs", readDetails(t, files, source.Request{Details: true}), runs)
}

// twoClusters closes the quarter of hpc and of gpu into a folder. Each has a job in every month.
func twoClusters(t *testing.T, byHand bool) string {
	folder := t.TempDir()
	for _, cluster := range []string{"hpc", "gpu"} {
		runs := []usage.Run{job(1, day(1, 5), day(1, 6)), job(2, day(2, 5), day(2, 6)), job(3, day(3, 5), day(3, 6))}
		c := closer(store.Folder(filepath.Join(folder, cluster)), runs...)
		c.Cluster, c.FromFirstJob = cluster, !byHand
		for _, month := range quarter.Months() {
			mustClose(t, c, month)
		}
	}
	return folder
}

func TestAMissingMonthMakesAFloor(t *testing.T) {
	for _, byHand := range []bool{false, true} {
		for month, gap := range map[string]string{"2026-01": "January 2026", "2026-02": "February 2026", "2026-03": "March 2026"} {
			folder := twoClusters(t, byHand)
			expect.Equal(t, "with every month", mustRead(t, usage.Period{}, store.Folder(folder)).verdict.Precision, usage.Exact)
			expect.NoError(t, os.RemoveAll(filepath.Join(folder, "gpu/months", month)))
			for _, p := range []usage.Period{{}, quarter} {
				v := mustRead(t, p, store.Folder(folder)).verdict
				expect.Equal(t, "the level", v.Level, trust.Floor)
				contains(t, v.Caveats, "of gpu covers "+gap)
			}
		}
	}
}

func TestTheOnlyClustersMissingFirstMonthMakesAFloor(t *testing.T) {
	folder := filepath.Join(twoClusters(t, false), "hpc")
	expect.NoError(t, os.RemoveAll(filepath.Join(folder, januaryFolder)))
	expect.Equal(t, "all time", mustRead(t, usage.Period{}, store.Folder(folder)).verdict.Caveats,
		[]string{"no closed month covers January 2026"})
	expect.Equal(t, "February", mustRead(t, usage.Month(day(2, 1), time.UTC), store.Folder(folder)).verdict.Precision, usage.Exact)
}

func TestAYoungerClusterIsNoGapUnlessItMayBeOlder(t *testing.T) {
	for fromFirstJob, want := range map[bool]usage.Precision{true: usage.Exact, false: usage.Floor} {
		older, younger := newMemory(), newMemory()
		mustClose(t, closer(older, twoJobs()...), quarter)
		mustClose(t, Closer{Cluster: "gpu", Source: database{}, Store: younger, FromFirstJob: fromFirstJob}, between(day(2, 1), day(4, 1)))
		expect.Equal(t, "the precision", mustRead(t, quarter, older, younger).verdict.Precision, want)
	}
}

func TestAMonthMissingAfterAFinalOneIsAGap(t *testing.T) {
	files := newMemory()
	deleted := closer(files, twoJobs()...)
	deleted.Final = true
	mustClose(t, deleted, between(day(1, 1), day(1, 10)))
	mustClose(t, closer(files), between(day(3, 1), day(5, 1)))
	expect.Equal(t, "with every month", mustRead(t, usage.Period{}, files).verdict.Precision, usage.Exact)
	maps.DeleteFunc(files.files, func(name string, _ []byte) bool { return strings.Contains(name, "2026-03") })
	expect.Equal(t, "the gaps", mustRead(t, usage.Period{}, files).verdict.Caveats, []string{"no closed month of hpc covers March 2026"})
}

func TestSymbolicLinksAreFollowed(t *testing.T) {
	folder, elsewhere := twoClusters(t, false), filepath.Join(t.TempDir(), "gpu")
	expect.NoError(t, os.Rename(filepath.Join(folder, "gpu"), elsewhere))
	for link, target := range map[string]string{"gpu": elsewhere, "again": "hpc", "hpc/months/loop": ".."} {
		expect.NoError(t, os.Symlink(target, filepath.Join(folder, link)))
	}
	expect.Equal(t, "the jobs", mustRead(t, quarter, store.Folder(folder)).total.Jobs, int64(6))
	expect.NoError(t, os.RemoveAll(elsewhere))
	_, err := read(t, quarter, store.Folder(folder))
	contains(t, err, filepath.Join(folder, "gpu"))
}
