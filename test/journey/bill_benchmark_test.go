//go:build journey

package journey

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

// billCluster describes the nodes of testdata/bill.sql.
const billCluster = `Scheduling:
  SlurmQueues:
    - {Name: q0, ComputeResources: [{Name: c6i, InstanceType: c6i.24xlarge, MaxCount: 500}]}
    - {Name: q1, ComputeResources: [{Name: c6i, InstanceType: c6i.24xlarge, MaxCount: 500}], CapacityType: SPOT}
    - {Name: q2, ComputeResources: [{Name: c6i, InstanceType: c6i.24xlarge, MaxCount: 500}]}
`

// sumByInstanceAndHour reads the columns of the bill that an invoice reads.
const sumByInstanceAndHour = `
SELECT printf('%.2f', sum(effective)) AS effective, sum(billed), sum(amount), max(hash(described))
FROM (
    SELECT sum(coalesce(line_item_net_unblended_cost::DOUBLE, line_item_unblended_cost)) AS billed, sum(line_item_usage_amount) AS amount,
        sum(CASE line_item_line_item_type
            WHEN 'SavingsPlanCoveredUsage' THEN savings_plan_savings_plan_effective_cost
            WHEN 'SavingsPlanRecurringFee' THEN savings_plan_total_commitment_to_date - savings_plan_used_commitment
            WHEN 'DiscountedUsage' THEN reservation_effective_cost
            WHEN 'RIFee' THEN reservation_unused_amortized_upfront_fee_for_billing_period + reservation_unused_recurring_fee
            ELSE line_item_unblended_cost END) AS effective,
        max(hash(bill_billing_period_start_date, bill_invoice_id, line_item_usage_account_id, line_item_usage_end_date,
            line_item_product_code, line_item_usage_type, line_item_currency_code, reservation_reservation_a_r_n,
            savings_plan_savings_plan_a_r_n, resource_tags)) AS described
    FROM query_table(?)
    GROUP BY line_item_resource_id, line_item_usage_start_date
)`

// billSite makes a site with a bill of some rows, in both formats, and a fifth as many jobs.
func billSite(b *testing.B, rows int) *site {
	s := newSite(b, "")
	write(b, filepath.Join(s.dir, "nodes.yaml"), billCluster)
	script := fmt.Sprintf("SET VARIABLE rows = %d; SET VARIABLE nodes = %d;", rows, rows/5/720+1) + read(b, "testdata/bill.sql")
	tool.MustRun(b, s.dir, s.env, tool.Installed(b, "duckdb/bin/python"), "-c", "import sys, duckdb; duckdb.execute(sys.argv[1])", script)
	return s
}

// BenchmarkBillAgainstDuckDB runs whole processes by turns: an invoice from 5 million rows and a million jobs, DuckDB's
// sum of those rows, and an invoice a tenth of the size. It reports medians.
func BenchmarkBillAgainstDuckDB(b *testing.B) {
	large, small := billSite(b, 5_000_000), billSite(b, 500_000)
	python := tool.Installed(b, "duckdb/bin/python")
	for file, turns := range map[string]int{"bill.parquet": 3, "bill.csv.gz": 3} {
		b.Run(file, func(b *testing.B) {
			args := []string{"invoice", "--month=2026-09", "--sacct=jobs.psv", "--cluster-file=nodes.yaml", "--format=json"}
			args = append(args, "--aws-bill", file)
			var invoices, sums, tenths []tool.Result
			for b.Loop() {
				for range turns {
					invoices = append(invoices, large.pcacct(b, args...))
					sums = append(sums, tool.MustRun(b, large.dir, large.env, python, "-c", runDuckDB, sumByInstanceAndHour, file))
					tenths = append(tenths, small.pcacct(b, args...))
				}
			}
			var got struct{ Totals struct{ Total string } }
			var want struct{ Rows []struct{ Effective string } }
			expect.NoError(b, json.Unmarshal([]byte(invoices[0].Stdout), &got))
			expect.NoError(b, json.Unmarshal([]byte(sums[0].Stdout), &want))
			if got.Totals.Total != want.Rows[0].Effective {
				b.Fatalf("the accounts pay %s, and DuckDB's sum is %s", got.Totals.Total, want.Rows[0].Effective)
			}
			invoice, duckDB, tenth := medianCost(b, "invoice", invoices), medianCost(b, "duckdb", sums), medianCost(b, "tenth", tenths)
			b.ReportMetric(invoice.wall/duckDB.wall, "times-duckdb's-time")
			b.ReportMetric(invoice.cpu/duckDB.cpu, "times-duckdb's-cpu")
			b.ReportMetric(invoice.wall/tenth.wall, "times-the-tenth's-time")
		})
	}
}
