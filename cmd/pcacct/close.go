package main

import (
	"github.com/spf13/cobra"

	"pcluster-accounting/internal/project/installed"
	"pcluster-accounting/internal/records"
	"pcluster-accounting/internal/records/closed"
	"pcluster-accounting/internal/ui/present"
	"pcluster-accounting/internal/ui/terminal"
)

type closeFlags struct {
	settings, to, month string
	final               bool
}

func newCloseCommand() *cobra.Command {
	var f closeFlags
	cmd := &cobra.Command{
		Use:   "close",
		Short: "Store each past month in files that outlive the cluster",
		Long: `Writes each month's runs, with their totals, verdict and instances, to the archive bucket, where
report --closed, invoice --closed and Athena read them. A month that is closed stays as it is,
unless it is damaged and the database can repair it.
On a head node that pcacct set up, a timer runs this every hour.`,
		Example: `  sudo pcacct close --final
  pcacct close --to /shared/accounting --month 2026-09`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	addSettingsFlag(cmd, &f.settings)
	cmd.Flags().StringVar(&f.to, "to", "",
		"the `folder`, or s3://BUCKET/PREFIX, to write to (default: the cluster's folder in the archive bucket)")
	cmd.Flags().StringVar(&f.month, "month", "", "close only this `month`: 2026-09, last, or this (up to now)")
	cmd.Flags().BoolVar(&f.final, "final", false, "close the current month too, as the cluster is about to be deleted")
	markExclusive(cmd, "month", "final")
	return cmd
}

func (f *closeFlags) run(cmd *cobra.Command) error {
	s, err := installed.Settings(f.settings)
	if err != nil {
		return err
	}
	announce := func(month closed.Summary) {
		cmd.PrintErrf("Closed %s: %s, trust: %s.\n", month.Period, present.Plural(month.Jobs, "job"), month.Level)
		for _, note := range month.Notes {
			cmd.PrintErrf("warning: %s: %s\n", month.Period, note)
		}
	}
	options := records.CloseOptions{Settings: s, To: f.to, Month: f.month, Final: f.final, Progress: terminal.Progress(), Closed: announce}
	where, err := records.Close(cmd.Context(), options)
	if err != nil {
		return err
	}
	cmd.PrintErrf("%s is up to date.\n", where)
	return nil
}
