//go:build journey

package journey

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
	"pcluster-accounting/test/synthetic"
)

// BenchmarkJobsAgainstReport runs whole processes by turns over a million jobs. It reports medians.
func BenchmarkJobsAgainstReport(b *testing.B) {
	s := newSite(b, "")
	jobs := writeJobs(b, 1_000_000)
	write(b, filepath.Join(s.dir, "rates.yaml"), synthetic.Rates)
	write(b, filepath.Join(s.dir, "nodes.yaml"), synthetic.Cluster)
	write(b, filepath.Join(s.dir, "by-cause.yaml"), synthetic.Rates+"  spread: by-cause\n")
	prices := []string{"--settings=rates.yaml", "--cluster-file=nodes.yaml"}
	byCause := []string{"--settings=by-cause.yaml", "--cluster-file=nodes.yaml"}
	invoice := []string{"invoice", "--sacct", jobs.path}
	job, list := []string{"job", "500000", "--sacct", jobs.path}, []string{"jobs", "--sacct", jobs.path, "-o", "jobs.csv"}
	commands := map[string][]string{
		"report": jobs.reportArgs(), "invoice": slices.Concat(invoice, prices),
		"invoice-by-cause": slices.Concat(invoice, byCause), "job-by-cause": slices.Concat(job, byCause),
		"job": job, "priced-job": slices.Concat(job, prices), "list": list, "priced-list": slices.Concat(list, prices),
	}
	results := map[string][]tool.Result{}
	for b.Loop() {
		for range 7 {
			for name, args := range commands {
				results[name] = append(results[name], s.pcacct(b, args...))
			}
		}
	}
	if lines := countLines(b, filepath.Join(s.dir, "jobs.csv")); lines != 1+jobs.totals.Jobs {
		b.Fatalf("the list has %d lines", lines)
	}
	if explained := results["priced-job"][0].Stdout; !strings.Contains(explained, " an hour") {
		b.Fatalf("the job has no cost:\n%s", explained)
	}
	costs := map[string]cost{}
	for name := range commands {
		costs[name] = medianCost(b, name, results[name])
	}
	for name, against := range map[string]string{
		"job": "report", "priced-job": "invoice", "job-by-cause": "invoice-by-cause", "list": "report", "priced-list": "report",
	} {
		b.ReportMetric(costs[name].wall/costs[against].wall, name+"-times-the-"+against)
		b.ReportMetric(costs[name].cpu/costs[against].cpu, name+"-times-the-"+against+"-cpu")
	}
}

// countLines does not hold the file, since a process that starts later reports our peak memory if that is above its own.
func countLines(t testing.TB, path string) (count int64) {
	file, err := os.Open(path)
	expect.NoError(t, err)
	defer func() { expect.NoError(t, file.Close()) }()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		count++
	}
	return count
}
