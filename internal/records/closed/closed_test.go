package closed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/closed/format"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/jobid"
	"pcluster-accounting/test/harness/expect"
)

func day(month time.Month, d int) time.Time { return time.Date(2026, month, d, 0, 0, 0, 0, time.UTC) }

func between(start, end time.Time) usage.Period { return usage.Period{Start: start, End: end} }

var quarter = between(day(1, 1), day(4, 1))

// database stands in for a cluster's database.
type database []usage.Run

func (d database) Read(_ context.Context, _ source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	for _, run := range d {
		emit(&run)
	}
	return trust.Evidence{
		Sources: []string{"the database"}, Runaways: &usage.Amount{Jobs: 1, CPUSeconds: 10},
		Purge: &trust.Purge{Horizon: day(1, 1).AddDate(-2, 0, 0)}, GPUTracking: &trust.GPUTracking{Tracked: true, Since: day(1, 1)},
	}, nil
}

func job(id uint32, start, end time.Time) usage.Run {
	return usage.Run{
		Cluster: "hpc", ID: jobid.ID{Job: id}, RawID: id, User: "alice", Account: "physics", State: "COMPLETED",
		Submit: start.Unix() - 60, Start: start.Unix(), End: end.Unix(), Elapsed: end.Unix() - start.Unix(),
		Resources: usage.Resources{CPUs: 1, Nodes: 1}, NodeList: "q-dy-a-1",
	}
}

// memory is a store that can be made to fail.
type memory struct {
	store.Store // for the methods that closing never calls
	files       map[string][]byte
	refuse      string
}

func newMemory() *memory { return &memory{files: map[string][]byte{}} }

func (m *memory) List(context.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(m.files)), nil
}
func (m *memory) Path(name string) string { return "memory/" + name }

func (m *memory) Read(_ context.Context, name string) ([]byte, error) {
	if m.files[name] == nil {
		return nil, os.ErrNotExist
	}
	return m.files[name], nil
}

func (m *memory) Write(_ context.Context, name string, data []byte) error {
	if name == m.refuse {
		return errors.New("the power went")
	}
	m.files[name] = data
	return nil
}

func (m *memory) Replace(ctx context.Context, name string, old, data []byte) error {
	if !bytes.Equal(m.files[name], old) {
		return store.ErrChanged
	}
	return m.Write(ctx, name, data)
}

func closer(to store.Store, runs ...usage.Run) Closer {
	return Closer{Cluster: "hpc", Source: database(runs), Store: to, FromFirstJob: true}
}

func mustClose(t *testing.T, c Closer, p usage.Period) {
	t.Helper()
	if err := c.Close(t.Context(), p); err != nil {
		t.Fatal(err)
	}
}

type result struct {
	runs    []usage.Run
	total   usage.Amount
	verdict trust.Verdict
}

func readSource(t *testing.T, from source.Reader, p usage.Period) (r result, err error) {
	r.verdict, err = source.Read(t.Context(), from, source.Request{Period: p}, func(run *usage.Run) {
		r.runs = append(r.runs, *run)
		r.total.Add(run.Cut(p.Span()))
	})
	slices.SortFunc(r.runs, func(a, b usage.Run) int { return cmp.Or(cmp.Compare(a.RawID, b.RawID), cmp.Compare(a.Start, b.Start)) })
	return r, err
}

func read(t *testing.T, p usage.Period, stores ...store.Store) (result, error) {
	archive, err := Open(t.Context(), stores...)
	if err != nil {
		return result{}, err
	}
	p, err = archive.Extent(p)
	if err != nil {
		return result{}, err
	}
	return readSource(t, archive, p)
}

// layouts returns the node layouts that a store has for the cluster hpc in the quarter.
func layouts(t *testing.T, in store.Store) nodemap.History {
	t.Helper()
	archive, err := Open(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	lookup, err := archive.Layouts(t.Context(), quarter)
	if err != nil {
		t.Fatal(err)
	}
	return lookup("hpc")
}

func mustRead(t *testing.T, p usage.Period, stores ...store.Store) result {
	t.Helper()
	r, err := read(t, p, stores...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// awkward has a run of every shape. The version 1 files in testdata were written from it.
func awkward() []usage.Run {
	runs := []usage.Run{
		job(1, day(1, 5), day(1, 6)), job(2, day(1, 30), day(2, 2)), job(3, day(1, 31), day(2, 1)), job(3, day(2, 1), day(2, 3)),
		job(4, day(2, 3), day(2, 3)), job(5, day(2, 10), day(2, 11)), job(5, day(2, 12), day(2, 13)),
	}
	task, component, secondPart, neverStarted := &runs[0], &runs[1], &runs[3], &runs[4]

	task.ID = jobid.ID{Job: 7, Part: 3, Kind: jobid.ArrayTask}
	task.Account, task.User = "=a,\"b\"\\\n100%;", "Zoë\xff"
	task.Partition, task.QOS = "gpu", "normal"
	task.Eligible = task.Submit
	task.Used = usage.Used{CPUMillis: 5000, PeakMemory: 1 << 30}

	component.ID = jobid.ID{Job: 1, Part: 1, Kind: jobid.Component}
	component.NodeList = "q-dy-a-[1,3]"
	component.Resources = usage.Resources{CPUs: 8, Nodes: 2, Memory: 1 << 33, GPUs: 3}
	component.GPUTypes = []usage.GPUCount{{Type: "a10g", Count: 2}, {Type: "t4", Count: 1}}

	secondPart.Submit = runs[2].Submit
	secondPart.Continued = true
	secondPart.Elapsed = 1000

	neverStarted.ID = jobid.ID{Job: 4, Kind: jobid.ArrayRange}
	neverStarted.Start, neverStarted.State, neverStarted.NodeList = 0, "CANCELLED", ""

	runs[5].State = "NODE_FAIL"
	runs[6].Stub = true
	return runs
}

var awkwardNodes = nodemap.History{{Since: day(1, 1), Groups: []nodemap.Group{{
	Queue: "q", Resource: "a", InstanceTypes: []string{"g5.12xlarge"}, Purchase: "spot",
	CoresOnly: true, MemoryScheduled: true, CPUs: 24, GPUs: 4, MemoryMiB: 1000,
}}}}

func TestEveryFieldSurvives(t *testing.T) {
	files := store.Folder(t.TempDir())
	mustClose(t, closer(files, awkward()...), quarter)
	expect.Equal(t, "runs", mustRead(t, usage.Period{}, files).runs, awkward())
}

// Users have files like these. Never write them anew: a later format gets a folder beside them.
func TestVersion1IsStillRead(t *testing.T) {
	files := store.Folder("testdata/version1")
	r := mustRead(t, usage.Period{}, files)
	expect.Equal(t, "runs", r.runs, awkward())
	expect.Equal(t, "totals", r.total, usage.Amount{Jobs: 5, CPUSeconds: 28*86400 + 1000, GPUSeconds: 9 * 86400})
	expect.Equal(t, "runaways", r.verdict.Runaways, &usage.Amount{Jobs: 2, CPUSeconds: 20})
	expect.Equal(t, "GPU tracking", r.verdict.GPUTracking, &trust.GPUTracking{Tracked: true, Since: day(1, 1)})
	expect.Equal(t, "purging", r.verdict.Purge, &trust.Purge{Horizon: day(1, 1).AddDate(-2, 0, 0)})
	expect.Equal(t, "nodes", layouts(t, files), awkwardNodes)
}

func TestClosingAgainGivesTheSameFiles(t *testing.T) {
	first, second := newMemory(), newMemory()
	running := job(9, day(3, 30), day(4, 2))
	running.End = 0
	mustClose(t, closer(first, append(awkward(), running)...), quarter)

	later := append(awkward(), running)
	later[len(later)-1].Elapsed += 500
	slices.Reverse(later)
	mustClose(t, closer(second, later...), quarter)
	expect.Equal(t, "files", second.files, first.files)

	mustClose(t, closer(second), quarter) // everything has been purged
	expect.Equal(t, "files after a purge", second.files, first.files)
}

func TestAnInterruptedCloseIsNotComplete(t *testing.T) {
	for _, file := range []string{format.RunsFile, format.ManifestFile} {
		files, whole := newMemory(), newMemory()
		files.refuse = "months/2026-02/" + file
		err := closer(files, awkward()...).Close(t.Context(), quarter)
		if err == nil || !strings.Contains(err.Error(), "cannot close 2026-02") {
			t.Fatal(err)
		}
		if _, err := read(t, usage.Month(day(2, 1), time.UTC), files); err == nil {
			t.Error("February reads as closed")
		}
		v := mustRead(t, quarter, files).verdict
		expect.Equal(t, "the last caveat", v.Caveats[len(v.Caveats)-1], "no closed month of hpc covers February 2026")
		expect.Equal(t, "the level", v.Level, trust.Floor)
		expect.Equal(t, "the folder is named",
			strings.HasPrefix(v.Caveats[0], "memory/months/2026-02/ has no manifest"), file == format.ManifestFile)

		files.refuse = ""
		mustClose(t, closer(files, awkward()...), quarter)
		mustClose(t, closer(whole, awkward()...), quarter)
		expect.Equal(t, "the files once caught up", files.files, whole.files)
	}
}

func TestADamagedFileIsNamed(t *testing.T) {
	const folder = "months/2026-02/"
	replace := func(old, by string) func([]byte) []byte {
		return func(b []byte) []byte { return []byte(strings.Replace(string(b), old, by, 1)) }
	}
	half := func(b []byte) []byte { return b[:len(b)/2] }
	for _, c := range []struct {
		file   string
		damage func([]byte) []byte
		want   string
	}{
		{format.RunsFile, half, "does not match the checksum"},
		{format.RunsFile, func([]byte) []byte { return nil }, "does not exist"},
		{format.ManifestFile, half, "not whole JSON"},
		{format.ManifestFile, replace("g5.12xlarge", "g6.12xlarge"), "its own checksum"},
		{format.ManifestFile, replace(formatName, "other"), "not the manifest"},
		{format.ManifestFile, replace(`"version": 2`, `"version": 3`), "a newer pcacct"},
	} {
		files := newMemory()
		sound := closer(files, awkward()...)
		sound.Nodes = awkwardNodes
		mustClose(t, sound, quarter)
		files.files[folder+c.file] = c.damage(files.files[folder+c.file])
		for _, p := range []usage.Period{{}, quarter} {
			_, err := read(t, p, files)
			if err == nil || !strings.HasPrefix(err.Error(), "memory/"+folder+c.file+": ") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %s named with %q", err, c.file, c.want)
			}
		}
		expect.Equal(t, "January's jobs", mustRead(t, usage.Month(day(1, 1), time.UTC), files).total.Jobs, int64(3))
	}
}

func TestAManifestSurvivesAnEditorThatChangesNothing(t *testing.T) {
	files := newMemory()
	mustClose(t, closer(files, awkward()...), quarter)
	name := "months/2026-01/" + format.ManifestFile
	files.files[name] = []byte("\uFEFF" + strings.ReplaceAll(string(files.files[name]), "\n", "\r\n\t"))
	files.files["elsewhere/"+format.ManifestFile] = []byte(`{"of": "something else"}`)
	expect.Equal(t, "runs", mustRead(t, quarter, files).runs, awkward())
}

func TestASuccessorWithANewDatabaseKeepsTheOldRuns(t *testing.T) {
	files := newMemory()
	old, fresh := job(1, day(1, 5), day(1, 6)), job(1, day(1, 20), day(1, 22))
	last := closer(files, old)
	last.Final, last.Nodes = true, awkwardNodes
	mustClose(t, last, between(day(1, 1), day(1, 10)))
	mustClose(t, closer(files, fresh), quarter)
	r := mustRead(t, quarter, files)
	expect.Equal(t, "runs", r.runs, []usage.Run{old, fresh})
	expect.Equal(t, "caveats", len(r.verdict.Caveats), 0)
	expect.Equal(t, "nodes", layouts(t, files), awkwardNodes)
}

// A snapshot's open jobs never end in the restored database, until sacctmgr gives them no length.
func TestARestoredDatabaseTakesNoUsageFromAStoredRun(t *testing.T) {
	files, runs := newMemory(), []usage.Run{job(1, day(1, 5), day(1, 6)), job(2, day(1, 6), day(1, 7))}
	mustClose(t, closer(files, runs...), between(day(1, 1), day(1, 10)))
	fixedRunaway, waiting := job(1, day(1, 5), day(1, 5)), runs[1]
	waiting.State, waiting.Start, waiting.End, waiting.Elapsed = "PENDING", 0, 0, 0
	mustClose(t, closer(files, fixedRunaway, waiting), quarter)
	expect.Equal(t, "runs", mustRead(t, quarter, files).runs, runs)
}

// Slurm moves a job's start to when its nodes have booted.
func TestARunThatWasClosedWhileItsNodeBootedCountsOnce(t *testing.T) {
	files, done := newMemory(), job(1, day(1, 5).Add(2*time.Minute), day(1, 6))
	booting := done
	booting.State, booting.Start, booting.End, booting.Elapsed = "RUNNING", done.Start-240, 0, 120
	booting.Submit, done.Submit = booting.Start, booting.Start
	mustClose(t, closer(files, booting), between(day(1, 1), day(1, 5)))
	mustClose(t, closer(files, done), quarter)
	expect.Equal(t, "runs", mustRead(t, quarter, files).runs, []usage.Run{done})
}

func TestAClusterThatStoppedClosingIsMissed(t *testing.T) {
	for final, want := range map[bool][]string{false: {"no closed month of lab covers 1 Feb 2026 to 31 Mar 2026"}, true: nil} {
		files, otherFiles := newMemory(), newMemory()
		run := job(1, day(1, 5), day(1, 6))
		mustClose(t, closer(files, run), quarter)
		run.Cluster = "lab"
		other := closer(otherFiles, run)
		other.Cluster, other.Final = "lab", final
		mustClose(t, other, between(day(1, 1), day(2, 1)))
		r := mustRead(t, quarter, files, otherFiles)
		expect.Equal(t, "jobs", r.total.Jobs, int64(2))
		expect.Equal(t, "caveats", r.verdict.Caveats, want)
		other.Store = files
		if err := other.Close(t.Context(), quarter); err == nil {
			t.Error("two clusters were closed into one folder")
		}
	}
}

func TestAPeriodBeyondTheClosedMonthsIsAFloor(t *testing.T) {
	files := newMemory()
	mustClose(t, closer(files, awkward()...), between(day(2, 1), day(3, 1)))
	want := []string{"no closed month covers January 2026", "no closed month of hpc covers March 2026"}
	expect.Equal(t, "caveats", mustRead(t, quarter, files).verdict.Caveats, want)
}

// untracked is the database of a cluster that does not track GPUs.
type untracked struct{ database }

func (u untracked) Read(ctx context.Context, request source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	evidence, err := u.database.Read(ctx, request, emit)
	evidence.GPUTracking = &trust.GPUTracking{}
	return evidence, err
}

func TestOneClustersGPUsDoNotVouchForAnothers(t *testing.T) {
	files, otherFiles, period := newMemory(), newMemory(), between(day(1, 1), day(3, 1))
	mustClose(t, closer(files, job(1, day(1, 5), day(1, 6))), period)
	mustClose(t, Closer{Cluster: "lab", Source: untracked{}, Store: otherFiles}, period)
	want := []string{"lab did not track GPUs in 2026-01, 2026-02, so any that it used are left out"}
	expect.Equal(t, "caveats", mustRead(t, period, files, otherFiles).verdict.Caveats, want)
}

// withoutController is a database that cannot tell runaways.
type withoutController struct{ database }

func (b withoutController) Read(ctx context.Context, request source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	_, err := b.database.Read(ctx, request, emit)
	return trust.Evidence{}, err
}

func TestNothingIsClosedWhileRunawaysCannotBeTold(t *testing.T) {
	files := newMemory()
	if err := (Closer{Source: withoutController{awkward()}, Store: files}).Close(t.Context(), quarter); err == nil || len(files.files) > 0 {
		t.Errorf("%d files, and %v", len(files.files), err)
	}
}

// asOf returns what a database holds at a moment.
func asOf(runs []usage.Run, now time.Time) (seen []usage.Run) {
	for _, run := range runs {
		if run.End > now.Unix() {
			run.End, run.Elapsed, run.State = 0, now.Unix()-run.Start, "RUNNING"
		}
		if run.Start < now.Unix() {
			seen = append(seen, run)
		}
	}
	return seen
}

// A cluster closes months as they end and is deleted. Its successor, on the same database and maybe
// in another time zone, closes them all again elsewhere, and also carries on in the first folder.
func TestNothingIsCountedTwice(t *testing.T) {
	const days = 24 * time.Hour
	tokyo, _ := time.LoadLocation("Asia/Tokyo")
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		moment := func(within time.Duration) time.Time {
			return day(1, 2).Add(time.Duration(random.Int64N(int64(within)))).Truncate(time.Second)
		}
		var runs []usage.Run
		for id := range uint32(60) {
			start := moment(100 * days)
			runs = append(runs, job(id/2, start, start.Add(moment(40*days).Sub(day(1, 2)))))
		}
		old, successor, deleted := newMemory(), newMemory(), moment(100*days)
		for month := day(2, 1); month.Before(deleted); month = month.AddDate(0, 1, 0) {
			mustClose(t, closer(old, asOf(runs, month.Add(closingDelay))...), between(day(1, 1), month))
		}
		mustClose(t, closer(old, asOf(runs, deleted)...), between(day(1, 1), deleted))
		zone := []*time.Location{time.UTC, tokyo}[seed%2]
		all := usage.Period{Start: day(1, 1), End: usage.Month(day(7, 2), zone).Start, Zone: zone}
		mustClose(t, closer(successor, runs...), all)

		check := func(stores ...store.Store) {
			start := moment(100 * days)
			for _, p := range []usage.Period{between(day(1, 1), day(6, 20)), between(start, start.Add(20*days))} {
				want, _ := readSource(t, database(runs), p)
				expect.Equal(t, fmt.Sprint("seed ", seed), mustRead(t, p, stores...).total, want.total)
			}
		}
		check(old, successor, old)
		mustClose(t, closer(old, runs...), all)
		check(old)
		var stored usage.Amount // as Athena sums it
		months, _ := findMonths(t.Context(), old)
		for _, m := range months {
			stored.Add(usage.Amount(m.Totals))
		}
		expect.Equal(t, "the manifests' totals", stored, mustRead(t, usage.Period{}, successor).total)
	}
}

func TestAMonthIsDueAFewHoursAfterItsEnd(t *testing.T) {
	expect.Equal(t, "just after its end", Due(day(3, 1).Add(time.Hour), time.UTC), day(2, 1))
	expect.Equal(t, "later", Due(day(3, 1).Add(closingDelay), time.UTC), day(3, 1))
}
