package main

import (
	"errors"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/records"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/internal/ui/terminal"
	"pcluster-accounting/settings"
)

// recordFlags says which jobs a command is about: their period, and where their records are.
type recordFlags struct {
	start, end, month, timezone string

	files, closed         []string
	columns, fileTimezone string
}

func (f *recordFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.start, "start", "",
		"the `date` or time at which the period starts, such as 2026-09-01 or now-7days "+
			"(default: this month's start, or where the saved files or closed months begin)")
	flags.StringVar(&f.end, "end", "",
		"the first `date` or time after the period (default: now, or where the saved files or closed months end)")
	flags.StringVar(&f.month, "month", "", "the period as one `month`: 2026-09, this or last")
	flags.StringVar(&f.timezone, "timezone", "",
		"the `zone` in which days and months begin, such as Europe/Paris (default: billing.timezone in the settings, or UTC)")
	flags.StringArrayVar(&f.files, "sacct", nil,
		"read these saved `files` rather than the cluster: sacct's output, a jobcomp file or slurmctld.log; - is standard input")
	flags.StringVar(&f.columns, "columns", "",
		"the `names` of the columns of a file that has no header, as given to sacct --format")
	flags.StringVar(&f.fileTimezone, "sacct-timezone", "UTC",
		"the `zone` of the machine on which the files were written")
	flags.StringArrayVar(&f.closed, "closed", nil,
		"read the closed months in a `folder` or at s3://BUCKET/PREFIX; may be repeated (default without Slurm: the project's archive bucket)")
	cmd.Args = f.takeMoreFiles
	markExclusive(cmd, "closed", "sacct")
	markExclusive(cmd, "month", "start")
	markExclusive(cmd, "month", "end")
}

// takeMoreFiles lets --sacct have all the files that a shell makes of a pattern.
func (f *recordFlags) takeMoreFiles(cmd *cobra.Command, args []string) error {
	if len(f.files) == 0 {
		return cobra.NoArgs(cmd, args)
	}
	f.files = append(f.files, args...)
	return nil
}

func (f *recordFlags) isLive() bool { return len(f.files) == 0 && len(f.closed) == 0 }

func (f *recordFlags) hasPeriod() bool { return f.start != "" || f.end != "" || f.month != "" }

// open returns the source and the period that the flags name.
func (f *recordFlags) open(cmd *cobra.Command, s *settings.Settings) (source.Source, usage.Period, error) {
	if len(f.files) == 0 && (f.columns != "" || cmd.Flags().Changed("sacct-timezone")) {
		return nil, usage.Period{}, errors.New("--columns and --sacct-timezone describe a saved file; name it with --sacct")
	}
	if f.isLive() && !slurm.IsInstalled() {
		f.closed = projectArchive(cmd)
	}
	from, period, err := records.Open(cmd.Context(), records.Selection{
		Start: f.start, End: f.end, Month: f.month, Timezone: f.timezone,
		Files: f.files, Stdin: cmd.InOrStdin(), Columns: f.columns, FileTimezone: f.fileTimezone,
		Closed: f.closed, Progress: terminal.Progress(),
	}, s)
	if err == nil && f.isLive() && !slurm.IsInstalled() {
		err = errors.New("this machine has no Slurm; run this on a node of the cluster, or beside a project's " + project.OutputsFile +
			", or name saved files with --sacct, or closed months with --closed")
	}
	return from, period, err
}

// period returns the period as the flags name it, with an open edge for any that they leave out.
func (f *recordFlags) period(s *settings.Settings) (usage.Period, error) {
	return records.Selection{Start: f.start, End: f.end, Month: f.month, Timezone: f.timezone}.Period(s)
}
