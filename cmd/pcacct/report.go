package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/project/installed"
	"pcluster-accounting/internal/report"
)

type reportFlags struct {
	records  recordFlags
	filter   filterFlags
	output   documentFlags
	settings string
	by, show []string
	top      int
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Add up what jobs used, and say how far to trust it",
		Long: `Sums the jobs of a period, read from the cluster's database or from saved files. Each run of a job
counts once, cut exactly at the period's edges, and every report ends with a verdict on its figures.`,
		Example: `  pcacct report --month last
  pcacct report --start 2026-01 --end 2026-07 --by account,month --format csv
  pcacct report --month 2026-09 -o september.html
  pcacct report --sacct jobs.psv.gz --by user --show usage,waits`,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.records.register(cmd)
	f.filter.register(cmd)
	f.output.register(cmd)
	addSettingsFlag(cmd, &f.settings)
	cmd.Flags().StringSliceVar(&f.by, "by", nil,
		"what to group by, one or more `names` of "+report.DimensionNames+"; queue is the same as partition (default: account)")
	cmd.Flags().StringSliceVar(&f.show, "show", nil,
		"all, or `sections` of "+report.SectionNames+" (default: usage; in HTML, all)")
	cmd.Flags().IntVar(&f.top, "top", 10, "the `number` of top users")
	cmd.AddCommand(newRateCommand())
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command) error {
	if err := f.output.prepare(cmd, append([]string{f.settings}, f.records.files...)...); err != nil {
		return err
	}
	options, err := f.options()
	if err != nil {
		return err
	}
	s, err := installed.Settings(f.settings)
	if err != nil {
		return err
	}
	from, period, err := f.records.open(cmd, s)
	if err != nil {
		return err
	}
	options.Period, options.Warn = period, warner(cmd)
	options.Filter, err = f.filter.filter(cmd, from, s)
	if err != nil {
		return err
	}
	debug.SetGCPercent(400) // a report keeps nearly all that it allocates, so collecting often frees little
	result, err := report.Make(cmd.Context(), from, options)
	if err != nil {
		return err
	}
	return f.output.write(cmd, result.Document(f.output.format.chosen == "html"), result)
}

func (f *reportFlags) options() (report.Options, error) {
	by, err := report.ParseDimensions(f.by)
	if err != nil {
		return report.Options{}, fmt.Errorf("--by: %w", err)
	}
	sections, err := f.sections()
	if err != nil {
		return report.Options{}, err
	}
	if f.top < 1 {
		return report.Options{}, errors.New("--top must be at least 1")
	}
	return report.Options{By: by, Sections: sections, Top: f.top}, nil
}

// sections returns what --show names, or the default for the format.
func (f *reportFlags) sections() ([]report.Section, error) {
	sections, err := report.ParseSections(f.show)
	if err != nil {
		return nil, fmt.Errorf("--show: %w", err)
	}
	switch format := f.output.format.chosen; {
	case format == "csv" && len(sections) > 1:
		return nil, errors.New("a CSV file holds one table; give --show a single section")
	case sections != nil:
		return sections, nil
	case format == "html":
		return report.AllSections, nil
	default:
		return []report.Section{report.Usage}, nil
	}
}

func newRateCommand() *cobra.Command {
	var output documentFlags
	cmd := &cobra.Command{
		Use:   "rate DATE=ID DATE=ID",
		Short: "Estimate the jobs submitted a day, from two readings of NEXT_JOB_ID",
		Long:  "For a cluster that keeps no records at all. Take a reading with: scontrol show config | grep NEXT_JOB_ID",
		Example: `  pcacct report rate 2026-09-01=48210 2026-10-01=61950
  pcacct report rate 2026-09-01T08:00=48210 2026-09-01T17:30=48655`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			first, firstErr := report.ParseJobIDReading(args[0], time.UTC)
			second, secondErr := report.ParseJobIDReading(args[1], time.UTC)
			if err := errors.Join(firstErr, secondErr, output.prepare(cmd)); err != nil {
				return err
			}
			rate, err := report.SubmissionRate(first, second)
			if err != nil {
				return err
			}
			return output.write(cmd, rate.Document(), rate)
		},
	}
	output.register(cmd)
	return cmd
}
