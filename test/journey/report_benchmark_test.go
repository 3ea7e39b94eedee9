//go:build journey

package journey

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
	"pcluster-accounting/test/synthetic"
)

const runDuckDB = `
import json, sys, duckdb
duckdb.execute("SET enable_progress_bar = false")
result = duckdb.execute(sys.argv[1], [sys.argv[2]])
names = [column[0] for column in result.description]
print(json.dumps({"rows": [dict(zip(names, row)) for row in result.fetchall()]}))
`

// Both queries count each run once, from the longest of its rows. The first gives the figures that
// the report's rows have; the second does the least that gives jobs, CPU time and GPU time.
const (
	sameFigures = `
SELECT account, count(*) AS jobs, sum(cpus * elapsed) AS cpu_seconds, sum(gpus * elapsed) AS gpu_seconds,
    sum(memory * elapsed) AS memory_mib_seconds, avg(wait) AS mean_wait_seconds, count_if(state = 'FAILED') AS failed_jobs,
    count_if(state = 'TIMEOUT') AS timed_out_jobs, count_if(state = 'OUT_OF_MEMORY') AS out_of_memory_jobs
FROM (
    SELECT any_value(Account) AS account, max(ElapsedRaw) AS elapsed, max(AllocCPUS) AS cpus,
        max(coalesce(try_cast(regexp_extract(AllocTRES, 'gres/gpu=(\d+)', 1) AS INTEGER), 0)) AS gpus,
        max(regexp_extract(AllocTRES, 'mem=(\d+)M', 1)::BIGINT) AS memory,
        max(date_diff('second', Submit, Start)) AS wait, arg_max(State, ElapsedRaw) AS state
    FROM read_csv(?, delim = '|', header = true)
    GROUP BY Cluster, JobIDRaw, Submit
)
GROUP BY account`
	bareSums = `
SELECT account, count(*) AS jobs, sum(cpus * elapsed) AS cpu_seconds, sum(gpus * elapsed) AS gpu_seconds
FROM (
    SELECT any_value(Account) AS account, max(ElapsedRaw) AS elapsed, max(AllocCPUS) AS cpus,
        max(coalesce(try_cast(regexp_extract(AllocTRES, 'gres/gpu=(\d+)', 1) AS INTEGER), 0)) AS gpus
    FROM read_csv(?, delim = '|', header = true)
    GROUP BY Cluster, JobIDRaw, Submit
)
GROUP BY account`
)

// BenchmarkReportAgainstDuckDB runs whole processes by turns over a million jobs. It reports medians.
func BenchmarkReportAgainstDuckDB(b *testing.B) {
	s := newSite(b, "")
	jobs := writeJobs(b, 1_000_000)
	python := tool.Installed(b, "duckdb/bin/python")
	queries := map[string]string{"same-figures": sameFigures, "bare-sums": bareSums}
	results := map[string][]tool.Result{}
	for b.Loop() {
		for range 31 {
			results["report"] = append(results["report"], jobs.check(b, s.pcacct(b, jobs.reportArgs()...)))
			for name, query := range queries {
				results[name] = append(results[name], jobs.check(b, tool.MustRun(b, s.dir, s.env, python, "-c", runDuckDB, query, jobs.path)))
			}
		}
	}
	report := medianCost(b, "report", results["report"])
	for name := range queries {
		duckDB := medianCost(b, name, results[name])
		b.ReportMetric(duckDB.wall/report.wall, name+"-times-the-time")
		b.ReportMetric(duckDB.cpu/report.cpu, name+"-times-the-cpu")
	}
}

// BenchmarkReportScaling compares a million jobs with ten million, which take 2 GB of disk.
func BenchmarkReportScaling(b *testing.B) {
	s := newSite(b, "")
	few, many := writeJobs(b, 1_000_000), writeJobs(b, 10_000_000)
	var small, large []tool.Result
	for b.Loop() {
		for range 5 {
			small = append(small, few.check(b, s.pcacct(b, few.reportArgs()...)))
			large = append(large, many.check(b, s.pcacct(b, many.reportArgs()...)))
		}
	}
	one, ten := medianCost(b, "1M", small), medianCost(b, "10M", large)
	b.ReportMetric(ten.wall/one.wall, "times-the-time")
	b.ReportMetric(ten.cpu/one.cpu, "times-the-cpu")
	b.ReportMetric(ten.megabytes/one.megabytes, "times-the-memory")
}

// jobFile is a saved sacct output whose totals are known.
type jobFile struct {
	path   string
	totals synthetic.Totals
}

func writeJobs(t testing.TB, count int) jobFile {
	file, err := os.Create(filepath.Join(t.TempDir(), fmt.Sprint(count, ".psv")))
	expect.NoError(t, err)
	totals, err := synthetic.Write(file, count)
	expect.NoError(t, cmp.Or(err, file.Sync(), file.Close())) // or the disk would be busy during the runs
	return jobFile{file.Name(), totals}
}

func (f jobFile) reportArgs() []string {
	return []string{"report", "--sacct", f.path, "--by", "account", "--format", "json"}
}

// check makes sure that a time is that of the right answer.
func (f jobFile) check(t testing.TB, result tool.Result) tool.Result {
	var report struct {
		Rows []struct {
			Jobs       int64
			CPUSeconds int64 `json:"cpu_seconds"`
			GPUSeconds int64 `json:"gpu_seconds"`
		}
	}
	expect.NoError(t, json.Unmarshal([]byte(result.Stdout), &report))
	var got synthetic.Totals
	for _, row := range report.Rows {
		got.Jobs, got.CPUSeconds, got.GPUSeconds = got.Jobs+row.Jobs, got.CPUSeconds+row.CPUSeconds, got.GPUSeconds+row.GPUSeconds
	}
	if got != f.totals {
		t.Fatalf("got %+v, want %+v", got, f.totals)
	}
	return result
}

type cost struct{ wall, cpu, megabytes float64 }

// medianCost reports the median cost of a process, and returns it.
func medianCost(b *testing.B, name string, results []tool.Result) cost {
	median := func(unit string, of func(tool.Result) float64) float64 {
		slices.SortFunc(results, func(a, b tool.Result) int { return cmp.Compare(of(a), of(b)) })
		value := of(results[len(results)/2])
		b.ReportMetric(value, name+"-"+unit)
		return value
	}
	b.ReportMetric(0, "ns/op")
	return cost{
		wall:      median("s", func(r tool.Result) float64 { return r.Wall.Seconds() }),
		cpu:       median("cpu-s", func(r tool.Result) float64 { return r.CPU.Seconds() }),
		megabytes: median("MB", func(r tool.Result) float64 { return float64(r.PeakMemory) / 1e6 }),
	}
}
