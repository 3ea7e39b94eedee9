package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/jobs"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/project/installed"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/ui/present"
)

type invoiceFlags struct {
	records                 recordFlags
	prices                  priceFlags
	output                  documentFlags
	filter                  filterFlags
	by, bill, pages, ledger string
}

func newInvoiceCommand() *cobra.Command {
	var f invoiceFlags
	cmd := &cobra.Command{
		Use:   "invoice",
		Short: "Divide the cost of the cluster among the accounts",
		Long: `Prices each job's share of its nodes, from AWS's bill or at the rates under billing in the settings. Given the
bill, or its total, it also charges what no job held, so that the lines add up. It exits with 1 if any usage has no price.`,
		Example: `  pcacct invoice --month last --aws-bill s3://BILL_BUCKET/bill --ledger ledger.csv
  pcacct invoice --month 2026-09 --closed s3://ARCHIVE_BUCKET --bill 18250.40 --pages september
  pcacct invoice --month 2026-09 --account physics --by job --format csv
  pcacct invoice --sacct jobs.psv --cluster-file cluster.yaml`,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.records.register(cmd)
	f.output.register(cmd)
	f.prices.register(cmd)
	f.filter.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.by, "by", "", "a `line` for each account, user or job (default: account, and user within one account)")
	flags.StringVar(&f.bill, "bill", "", "the period's `total`, such as 18250.40, which the lines then add up to; in place of --aws-bill")
	flags.StringVar(&f.pages, "pages", "", "also write an HTML page for each account, with only its own usage and jobs, into this `folder`")
	flags.StringVar(&f.ledger, "ledger", "", "also write each account's amount by fund, with an invoice number, to this CSV `file`")
	markExclusive(cmd, "bill", "aws-bill")
	for _, name := range f.filter.flagNames {
		markExclusive(cmd, name, "pages")
		if name != "account" { // a ledger has whole accounts
			markExclusive(cmd, name, "ledger")
		}
	}
	return cmd
}

func (f *invoiceFlags) run(cmd *cobra.Command) error {
	if f.by != "" && !invoice.Detail(f.by).Valid() {
		return fmt.Errorf("--by is %q; it must be account, user or job", f.by)
	}
	inputs := slices.Concat(f.prices.inputs(), f.records.files)
	if err := f.prepareLedger(cmd, inputs); err != nil {
		return err
	}
	if err := f.output.prepare(cmd, inputs...); err != nil {
		return err
	}
	from, o, err := f.options(cmd)
	if err != nil {
		return err
	}
	filter, err := f.filter.filter(cmd, from, o.Settings)
	if err != nil {
		return err
	}
	selection := invoice.Select(&o, filter, invoice.Detail(f.by))
	var pages jobs.LabPages
	if f.pages != "" {
		pages = jobs.NewLabPages(&o)
	}
	if invoice.Detail(f.by) == invoice.ByJob {
		debug.SetGCPercent(50) // every run stays in memory while its row is written, so the heap must not double
	}
	inv, err := invoice.Make(cmd.Context(), from, o)
	if err != nil {
		return err
	}
	selection.WarnOfMisspellings(warner(cmd))
	statement, err := selection.Statement(inv)
	if err != nil {
		return err
	}
	// The files come first: a pager that is closed early ends this process while it prints.
	filesErr := f.writeFiles(cmd, inv, selection.Accounts(inv), pages)
	if err := errors.Join(filesErr, f.output.write(cmd, statement.Document(), statement)); err != nil {
		return err
	}
	return inv.UnpricedError()
}

// writeFiles writes the ledger and the pages, if they were asked for.
func (f *invoiceFlags) writeFiles(cmd *cobra.Command, inv *invoice.Invoice, accounts []*invoice.Line, pages jobs.LabPages) error {
	if err := f.writeLedger(cmd, inv, accounts); err != nil || f.pages == "" {
		return err
	}
	if err := pages.Write(cmd.Context(), store.Folder(f.pages), inv, cmp.Or(invoice.Detail(f.by), invoice.ByUser)); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s into %s.\n", present.Plural(len(inv.Parts), "page"), f.pages)
	return nil
}

func (f *invoiceFlags) options(cmd *cobra.Command) (source.Source, invoice.Options, error) {
	load := installed.Settings
	if cmd.Flags().Changed("bill") || f.prices.bill.given() || f.ledger != "" {
		load = installed.WholeSettings
	}
	s, err := load(f.prices.settings)
	if err != nil {
		return nil, invoice.Options{}, err
	}
	if !f.prices.any(s) {
		cmd.PrintErrf("warning: found no billing.rates; add them to %s and run this beside it, "+
			"name other settings with --settings, or give --aws-bill\n", project.SettingsFile)
	}
	var total *invoice.Money
	if cmd.Flags().Changed("bill") {
		amount, err := invoice.Currency(s.Billing.EffectiveCurrency()).Parse(f.bill)
		if err != nil {
			return nil, invoice.Options{}, fmt.Errorf("--bill: %w; a file of AWS's goes after --aws-bill", err)
		}
		total = &amount
	}
	from, period, err := f.records.open(cmd, s)
	if err != nil {
		return nil, invoice.Options{}, err
	}
	o, err := f.prices.options(cmd, s, from, period)
	o.Bill = total
	return from, o, err
}
