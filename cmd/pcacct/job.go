package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/jobs"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/jobid"
)

type jobFlags struct {
	records recordFlags
	prices  priceFlags
	output  documentFlags
	cluster string
	id      jobid.ID
}

func newJobCommand() *cobra.Command {
	var f jobFlags
	cmd := &cobra.Command{
		Use:   "job ID",
		Short: "Explain how one job ended, what it used and what it cost",
		Long: `Explains each run of a job, an array or a task: its wait, its steps, how it ended, what it asked for and what it
used. Its cost is its total on the invoices of the months in which it ran, or else of the period that you name.`,
		Example: `  pcacct job 1234
  pcacct job 1234_7 --closed s3://ARCHIVE_BUCKET
  pcacct job 101 --sacct jobs.psv --cluster-file cluster.yaml --format json`,
		RunE: f.run,
	}
	f.records.register(cmd)
	cmd.Flag("start").Usage = "the `date` or time at which the period starts, such as 2026-09-01 or now-7days (default: the job's start)"
	f.prices.register(cmd)
	f.output.register(cmd)
	cmd.Flags().StringVar(&f.cluster, "cluster", "", "the job's `cluster`, where the records hold several")
	cmd.Args = cobra.ArbitraryArgs // takeID says more of a wrong one than a check here could
	return cmd
}

// takeID reads the first argument. Any others are more files for --sacct.
func (f *jobFlags) takeID(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name a job by its id, as in: pcacct job 1234; to find one, run: pcacct jobs")
	}
	withoutStep, _, _ := strings.Cut(args[0], ".")
	id, err := jobid.Parse(withoutStep)
	if err != nil || id.Job == 0 {
		return fmt.Errorf("%q is not a job id such as 1234, 1234_7 or 1234+1; to find a job by its name, use pcacct jobs --name", args[0])
	}
	f.id = id
	if id.Kind == jobid.ArrayRange {
		f.id = jobid.ID{Job: id.Job}
	}
	if len(args) > 1 && len(f.records.files) == 0 {
		return errors.New("name one job at a time")
	}
	return f.records.takeMoreFiles(cmd, args[1:])
}

func (f *jobFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.takeID(cmd, args); err != nil {
		return err
	}
	if err := f.output.prepare(cmd, f.prices.inputs()...); err != nil {
		return err
	}
	s, err := f.prices.loadSettings(cmd)
	if err != nil {
		return err
	}
	from, period, err := f.records.open(cmd, s)
	if err != nil {
		return err
	}
	question := jobs.Question{ID: f.id, Cluster: f.cluster, Period: period, ByMonth: !f.records.hasPeriod() && len(f.records.files) == 0}
	if f.prices.any(s) {
		question.Prices = func(period usage.Period) (*invoice.Options, error) { return f.prices.ifAny(cmd, s, from, period) }
	}
	question.Budgets = func() accounts.Statement { return statementOrWarning(cmd, s) }
	debug.SetGCPercent(400) // as for a report
	job, err := jobs.Explain(cmd.Context(), from, question)
	if err != nil {
		return err
	}
	if f.output.format.chosen == "csv" {
		return f.output.write(cmd, job.Spreadsheet(), job)
	}
	return f.output.write(cmd, job.Document(), job)
}
