package main

import (
	"fmt"
	"os/user"
	"runtime/debug"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/jobs"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/ui/present"
)

type jobsFlags struct {
	records recordFlags
	filter  filterFlags
	prices  priceFlags
	output  documentFlags
	mine    bool
	sort    string
	limit   uint32
}

func newJobsCommand() *cobra.Command {
	var f jobsFlags
	cmd := &cobra.Command{
		Use:   "jobs",
		Short: "List jobs, with how each ended and what it cost",
		Long: `Lists each run of the jobs that pass the filters, from the cluster's database, saved files or closed months.
A cost is the run's total on the invoice of the same period. On a cluster, with no period and no filter, it
lists your own jobs of the last 7 days. As HTML, it writes a page in which to search and sort them.`,
		Example: `  pcacct jobs
  pcacct jobs --mine --state unsuccessful --start now-7days
  pcacct jobs --month last --account physics --sort cost --limit 20
  pcacct jobs --month last -o jobs.html`,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.records.register(cmd)
	f.filter.register(cmd)
	f.prices.register(cmd)
	f.output.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("start").Usage = "the `date` or time at which the period starts, such as 2026-09-01 or now-7days " +
		"(default: 7 days ago, or where the saved files or closed months begin)"
	flags.BoolVar(&f.mine, "mine", false, "only your own jobs")
	markFilter(flags.Lookup("mine"))
	flags.StringVar(&f.sort, "sort", "time", "the `order`: time (oldest first), cost or waste (largest first)")
	flags.Uint32Var(&f.limit, "limit", 0, "list only this `number` of runs: the latest, or the largest (default: all)")
	markExclusive(cmd, "mine", "user")
	return cmd
}

func (f *jobsFlags) run(cmd *cobra.Command) error {
	if err := f.output.prepare(cmd, f.prices.inputs()...); err != nil {
		return err
	}
	hasPeriod := f.records.hasPeriod()
	if f.records.isLive() && !hasPeriod {
		f.records.start = "now-7days"
	}
	from, o, err := f.options(cmd)
	if err != nil {
		return err
	}
	asksNothing := f.records.isLive() && !hasPeriod && o.Filter.IsZero()
	if f.mine || asksNothing {
		caller, err := user.Current()
		if err != nil {
			return fmt.Errorf("cannot tell who you are (%w); name the user with --user", err)
		}
		o.Filter.Users = []string{caller.Username}
	} else {
		o.Warn = warner(cmd)
	}
	if o.Prices != nil {
		debug.SetGCPercent(25) // every run is in memory twice, in the list and in the invoice, so the heap must not double
	}
	list, err := jobs.Find(cmd.Context(), from, o)
	if err != nil {
		return err
	}
	if err := f.write(cmd, list); err != nil {
		return err
	}
	if asksNothing && !f.mine {
		cmd.PrintErrln("These are your own jobs. To see other users' too, name a period, as in --start now-7days.")
	}
	return nil
}

func (f *jobsFlags) options(cmd *cobra.Command) (source.Source, jobs.Options, error) {
	order, err := jobs.ParseOrder(f.sort)
	if err != nil {
		return nil, jobs.Options{}, fmt.Errorf("--sort: %w", err)
	}
	// Steps are slow to read from the database, so a terminal's list goes without them unless it is about waste.
	o := jobs.Options{Order: order, Limit: int(f.limit), Steps: f.output.format.chosen != "text" || order == jobs.ByWaste}
	s, err := f.prices.loadSettings(cmd)
	if err != nil {
		return nil, o, err
	}
	from, period, err := f.records.open(cmd, s)
	if err != nil {
		return nil, o, err
	}
	o.Period = period
	o.Filter, err = f.filter.filter(cmd, from, s)
	if err != nil {
		return nil, o, err
	}
	o.Prices, err = f.prices.ifAny(cmd, s, from, period)
	return from, o, err
}

func (f *jobsFlags) write(cmd *cobra.Command, list *jobs.List) error {
	var document present.Document
	var err error
	switch f.output.format.chosen {
	case "html":
		document, err = list.Page()
	case "csv":
		document = list.Spreadsheet()
		if list.LeftOut > 0 {
			cmd.PrintErrln(list.CutShort())
		}
	default:
		document = list.Document()
	}
	if err != nil {
		return err
	}
	return f.output.write(cmd, document, list)
}
