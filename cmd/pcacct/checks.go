package main

import (
	"github.com/spf13/cobra"

	"pcluster-accounting/internal/check"
)

// printChecks shows the report, and makes the command exit with 1 if a check failed.
func printChecks(cmd *cobra.Command, format formatFlag, report check.Report) error {
	write := report.WriteText
	switch format.chosen {
	case "json":
		write = report.WriteJSON
	case "prometheus":
		write = report.WritePrometheus
	}
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	if report.Count(check.Fail) > 0 {
		return errReported
	}
	return nil
}
