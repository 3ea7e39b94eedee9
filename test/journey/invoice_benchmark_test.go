//go:build journey

package journey

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
	"pcluster-accounting/test/synthetic"
)

// BenchmarkInvoiceAgainstReport runs two whole processes by turns over a million jobs. It reports medians.
func BenchmarkInvoiceAgainstReport(b *testing.B) {
	s := newSite(b, "")
	jobs := writeJobs(b, 1_000_000)
	write(b, filepath.Join(s.dir, "rates.yaml"), synthetic.Rates)
	write(b, filepath.Join(s.dir, "nodes.yaml"), synthetic.Cluster)
	var invoices, reports []tool.Result
	for b.Loop() {
		for range 7 {
			reports = append(reports, jobs.check(b, s.pcacct(b, jobs.reportArgs()...)))
			invoices = append(invoices, s.pcacct(b, "invoice", "--sacct", jobs.path,
				"--settings=rates.yaml", "--cluster-file=nodes.yaml", "--bill=2500000.00", "--format=json"))
		}
	}
	var last struct {
		Totals struct {
			Runs  int64
			Total string
		}
	}
	expect.NoError(b, json.Unmarshal([]byte(invoices[len(invoices)-1].Stdout), &last))
	if last.Totals.Runs != jobs.totals.Jobs || last.Totals.Total != "2500000.00" {
		b.Fatalf("the invoice's totals are %+v", last.Totals)
	}
	invoice, report := medianCost(b, "invoice", invoices), medianCost(b, "report", reports)
	b.ReportMetric(invoice.wall/report.wall, "times-the-time")
	b.ReportMetric(invoice.cpu/report.cpu, "times-the-cpu")
}

func newBillingSite(b *testing.B) (invoice func(jobs string, more ...string) tool.Result) {
	s := newSite(b, "")
	write(b, filepath.Join(s.dir, "rates.yaml"), synthetic.Rates+"  spread: by-cause\n")
	write(b, filepath.Join(s.dir, "nodes.yaml"), synthetic.Cluster)
	return func(jobs string, more ...string) tool.Result {
		args := []string{"invoice", "--sacct", jobs, "--settings=rates.yaml", "--cluster-file=nodes.yaml", "--format=csv"}
		return s.pcacct(b, append(args, more...)...)
	}
}

// BenchmarkInvoiceByJob writes a line for each of a million jobs, by turns with a line for each account.
func BenchmarkInvoiceByJob(b *testing.B) {
	invoice, jobs := newBillingSite(b), writeJobs(b, 1_000_000)
	lines := filepath.Join(b.TempDir(), "jobs.csv")
	var byJob, byAccount []tool.Result
	for b.Loop() {
		for range 3 {
			byAccount = append(byAccount, invoice(jobs.path, "--bill=9000000.00"))
			byJob = append(byJob, invoice(jobs.path, "--bill=9000000.00", "--by=job", "-o", lines))
		}
	}
	if got := countLines(b, lines); got != jobs.totals.Jobs+1 {
		b.Fatalf("%d lines for %d jobs", got, jobs.totals.Jobs)
	}
	job, account := medianCost(b, "job", byJob), medianCost(b, "account", byAccount)
	b.ReportMetric(job.wall/account.wall, "times-the-time")
	b.ReportMetric(job.cpu/account.cpu, "times-the-cpu")
}

// writeRuns saves some runs that start a number of seconds apart, and each run for 500 s within their span.
func writeRuns(b *testing.B, count, apart, span int, allocation func(i int) string) string {
	var text strings.Builder
	text.WriteString("JobID|User|Account|State|Submit|Start|End|ElapsedRaw|AllocTRES|NodeList\n")
	for i := range count {
		start := 1772323200 + i*apart
		fmt.Fprintf(&text, "%d|u|lab|COMPLETED|%d|%[2]d|%d|500|%s\n", i+1, start, start+span, allocation(i))
	}
	path := filepath.Join(b.TempDir(), "runs.psv")
	write(b, path, text.String())
	return path
}

// BenchmarkInvoiceOfWideJobs shifts each job's range of nodes, so that hardly any two nodes are alike.
func BenchmarkInvoiceOfWideJobs(b *testing.B) {
	invoice := newBillingSite(b)
	jobs := writeRuns(b, 4000, 600, 500, func(i int) string {
		return fmt.Sprintf("cpu=480000,node=5000|cpu-dy-c6i-[%d-%d]", i+1, i+5000)
	})
	var results []tool.Result
	for b.Loop() {
		results = append(results, invoice(jobs))
	}
	if !strings.Contains(results[0].Stdout, ",11333333.33,") { // 4,000 × 5,000 × 500 s at 4.08 an hour
		b.Fatal(results[0].Stdout)
	}
	medianCost(b, "invoice", results)
}

// BenchmarkInvoiceOfSuspendedRuns has all the runs overlap on one node.
func BenchmarkInvoiceOfSuspendedRuns(b *testing.B) {
	invoice := newBillingSite(b)
	oneCPU := func(int) string { return "cpu=1|cpu-dy-c6i-1" }
	few, many := writeRuns(b, 20_000, 1, 1_000_000, oneCPU), writeRuns(b, 200_000, 1, 1_000_000, oneCPU)
	var ofFew, ofMany []tool.Result
	for b.Loop() {
		for range 5 {
			ofFew, ofMany = append(ofFew, invoice(few)), append(ofMany, invoice(many))
		}
	}
	small, large := medianCost(b, "few", ofFew), medianCost(b, "many", ofMany)
	b.ReportMetric(large.wall/small.wall, "times-the-time")
	b.ReportMetric(large.cpu/small.cpu, "times-the-cpu")
}
