package closed

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/closed/format"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/expect"
)

// withInstances is a database whose head node recorded an instance for each run.
type withInstances struct{ database }

func (w withInstances) Instances(_ context.Context, p usage.Period) (nodemap.Instances, error) {
	var instances []nodemap.Instance
	for _, run := range w.database {
		instances = append(instances, nodemap.Instance{
			ID: fmt.Sprint("i-", run.RawID), Type: "c6i.large", Cluster: run.Cluster, Node: run.NodeList,
			Launched: run.Submit, Assigned: run.Submit + 1, Ended: run.End,
		})
	}
	return nodemap.NewInstances(instances).During(p.Span()), nil
}

func instancesIn(t *testing.T, p usage.Period, in store.Store) []nodemap.Instance {
	t.Helper()
	archive, err := Open(t.Context(), in)
	expect.NoError(t, err)
	instances, err := source.Instances(t.Context(), archive, p)
	expect.NoError(t, err)
	return instances.All()
}

func readDetails(t *testing.T, in store.Store, request source.Request) (runs []usage.Run) {
	t.Helper()
	archive, err := Open(t.Context(), in)
	expect.NoError(t, err)
	request.Period = quarter
	_, err = source.Read(t.Context(), archive, request, func(run *usage.Run) { runs = append(runs, *run) })
	expect.NoError(t, err)
	slices.SortFunc(runs, func(a, b usage.Run) int { return cmp.Compare(a.RawID, b.RawID) })
	return runs
}

// detailed has details of every shape. The version 2 files in testdata were written from it.
func detailed() []usage.Run {
	runs := append(twoJobs(), job(3, day(1, 9), day(1, 10)))
	runs[0].Details = &usage.Details{
		Name: "=x\",\nhpc,9,9,mallory", WCKey: "grant|7", Comment: "100% \\ Zoë",
		Exit: &usage.Exit{Signal: 125}, TimeLimit: 3600, GPUPeak: &usage.GPUPeak{Percent: 100.0 / 3, Memory: 1 << 34},
		Requested: usage.Resources{CPUs: 2, Nodes: 1, Memory: 1 << 30, GPUs: 1, GPUTypes: []usage.GPUCount{{Type: "t4", Count: 1}}},
	}
	runs[1].Details, runs[1].Lacks = &usage.Details{Exit: &usage.Exit{}, GPUPeak: &usage.GPUPeak{}}, usage.FieldComment|usage.FieldRequested
	runs[2].Details = &usage.Details{}
	runs[2].MarkNeverCameUp()
	return runs
}

// Users have files like those in testdata. Never write them anew.
func TestEveryDetailSurvives(t *testing.T) {
	files := store.Folder(t.TempDir())
	c := closer(files)
	c.Source = withInstances{detailed()}
	mustClose(t, c, january)
	recorded, err := withInstances{detailed()}.Instances(t.Context(), january)
	expect.NoError(t, err)
	for _, in := range []store.Folder{files, "testdata/version2"} {
		expect.Equal(t, "the runs", readDetails(t, in, source.Request{Details: true}), detailed())
		expect.Equal(t, "the instances", instancesIn(t, january, in), recorded.All())
		expect.Equal(t, "never came up", mustRead(t, january, in).verdict.NeverCameUp, usage.Amount{Jobs: 1, CPUSeconds: 86400})
	}
	ofOneJob := readDetails(t, files, source.Request{Job: 1})
	expect.Equal(t, "the job asked for", ofOneJob[0], detailed()[0])
	expect.Equal(t, "another job has details", ofOneJob[1].Details != nil, false)
}

func TestVersion1LacksTheDetails(t *testing.T) {
	released, extended := store.Folder("testdata/version1"), store.Folder(t.TempDir())
	expect.NoError(t, os.CopyFS(string(extended), os.DirFS(string(released))))
	expect.NoError(t, os.Remove(extended.Path(januaryFolder+format.ManifestFile)))
	mustClose(t, closer(extended), january)
	for _, in := range []store.Folder{released, extended} {
		runs := readDetails(t, in, source.Request{Details: true})
		expect.Equal(t, "the runs", len(runs), len(awkward()))
		for _, run := range runs {
			expect.Equal(t, "what is lacking", run.Lacks, usage.DetailFields)
		}
		archive, err := Open(t.Context(), in)
		expect.NoError(t, err)
		_, err = archive.Read(t.Context(), source.Request{Period: january, Need: usage.FieldWCKey}, func(*usage.Run) {})
		contains(t, err, "was closed without WCKey")
		expect.Equal(t, "the instances", len(instancesIn(t, quarter, in)), 0)
	}
}

func TestRunsThatVersion1StoredAheadOfTheirManifestAreKept(t *testing.T) {
	files, name := newMemory(), januaryFolder+format.ManifestFile
	mustClose(t, closer(files, twoJobs()[0]), between(day(1, 1), day(1, 7)))
	earlier, err := decodeManifest(files.files[name])
	expect.NoError(t, err)
	mustClose(t, closer(files, twoJobs()...), between(day(1, 1), day(1, 10)))
	maps.DeleteFunc(files.files, func(name string, _ []byte) bool { return strings.Contains(name, format.ManifestCopies) })
	earlier.Version = 1
	files.files[name], err = earlier.encode()
	expect.NoError(t, err)
	mustClose(t, closer(files), january) // both jobs have been purged
	expect.Equal(t, "the runs", mustRead(t, january, files).runs, twoJobs())
}

func TestAColumnOfALaterReleaseIsSkipped(t *testing.T) {
	file, err := format.EncodeRuns(detailed(), january.Span())
	expect.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(file))
	expect.NoError(t, err)
	table, err := io.ReadAll(unpacked)
	expect.NoError(t, err)
	expect.Equal(t, "lines, with the header", bytes.Count(table, []byte("\n")), 1+len(detailed()))

	var wider bytes.Buffer
	packed := gzip.NewWriter(&wider)
	_, err = io.WriteString(packed, strings.ReplaceAll(string(table), "\n", ",energy\n"))
	expect.NoError(t, cmp.Or(err, packed.Close()))
	var runs []usage.Run
	expect.NoError(t, format.DecodeRuns(wider.Bytes(), allDetails, func(run *usage.Run) { runs = append(runs, *run) }))
	expect.Equal(t, "the runs", runs, detailed())
}

func TestAnInstanceThatSpansMonthsIsOne(t *testing.T) {
	files, run := newMemory(), job(1, day(1, 20), day(3, 2))
	for _, month := range quarter.Months() {
		c := closer(files)
		c.Source = withInstances{asOf([]usage.Run{run}, month.End.Add(closingDelay))}
		mustClose(t, c, month)
	}
	want := nodemap.Instance{ID: "i-1", Type: "c6i.large", Cluster: "hpc", Node: run.NodeList, Launched: run.Submit, Assigned: run.Submit + 1}
	expect.Equal(t, "February", instancesIn(t, usage.Month(day(2, 1), time.UTC), files), []nodemap.Instance{want})
	want.Ended = run.End
	expect.Equal(t, "the quarter", instancesIn(t, quarter, files), []nodemap.Instance{want})
}

func TestASuccessorKeepsItsPredecessorsInstances(t *testing.T) {
	files := newMemory()
	for i, until := range []time.Time{day(1, 7), day(2, 1)} {
		c := closer(files)
		c.Source = withInstances{twoJobs()[i : i+1]}
		mustClose(t, c, between(day(1, 1), until))
	}
	expect.Equal(t, "the instances", len(instancesIn(t, january, files)), 2)
}
