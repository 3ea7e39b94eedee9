package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/invoice/costs"
	"pcluster-accounting/internal/project/installed"
	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/settings"
)

type costsFlags struct {
	records recordFlags
	output  documentFlags
	prices  priceFlags
}

func newCostsCommand() *cobra.Command {
	var f costsFlags
	cmd := &cobra.Command{
		Use:   "costs",
		Short: "Show where the money went, the waste, and a forecast",
		Long: `Sums AWS's bill, or the nodes' cost at your rates, by month, queue, instance type and purchase option, and forecasts
this month. With the jobs, it also says who wasted what. Away from the cluster, --aws-bill alone reads no jobs.`,
		Example: `  pcacct costs --aws-bill s3://BILL_BUCKET/bill
  pcacct costs --month last --closed s3://ARCHIVE_BUCKET --aws-bill s3://BILL_BUCKET/bill -o costs.html
  pcacct costs --sacct jobs.psv --cluster-file cluster.yaml --format csv`,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.records.register(cmd)
	f.output.register(cmd)
	f.prices.register(cmd)
	return cmd
}

func (f *costsFlags) run(cmd *cobra.Command) error {
	if err := f.output.prepare(cmd, f.prices.inputs()...); err != nil {
		return err
	}
	s, err := installed.WholeSettings(f.prices.settings)
	if err != nil {
		return err
	}
	if !f.prices.any(s) {
		return errors.New("found no prices; give AWS's bill with --aws-bill, or add billing.rates to the settings")
	}
	jobsNamed := len(f.records.files)+len(f.records.closed) > 0
	if f.prices.bill.given() && !jobsNamed && !slurm.IsInstalled() {
		return f.sumBill(cmd, s)
	}
	from, period, err := f.records.open(cmd, s)
	if err != nil {
		return err
	}
	o, err := f.prices.options(cmd, s, from, period)
	if err != nil {
		return err
	}
	result, inv, err := costs.Make(cmd.Context(), from, o, time.Now())
	if err != nil && o.AWSBill != nil && !jobsNamed && cmd.Context().Err() == nil {
		cmd.PrintErrf("warning: this is only the bill, because the cluster's jobs cannot be priced:\n%v\n", err)
		return f.write(cmd, costs.OfBill(o.AWSBill))
	}
	if err != nil {
		return err
	}
	if err := f.write(cmd, result); err != nil {
		return err
	}
	return inv.UnpricedError()
}

func (f *costsFlags) sumBill(cmd *cobra.Command, s *settings.Settings) error {
	period, err := f.records.period(s)
	if err != nil {
		return err
	}
	b, err := f.prices.bill.read(cmd, period)
	if err != nil {
		return err
	}
	return f.write(cmd, costs.OfBill(b))
}

func (f *costsFlags) write(cmd *cobra.Command, result *costs.Costs) error {
	if f.output.format.chosen == "csv" {
		return f.output.write(cmd, result.Sheet(), result)
	}
	return f.output.write(cmd, result.Document(), result)
}
