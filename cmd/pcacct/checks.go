package main

import (
	"errors"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/check"
)

// checksFormat is the --format flag of a command that prints a [check.Report].
type checksFormat string

func (f *checksFormat) register(cmd *cobra.Command) {
	*f = "text"
	cmd.Flags().Var(f, "format", "text or json")
}

func (f *checksFormat) String() string { return string(*f) }
func (f *checksFormat) Type() string   { return "format" }

func (f *checksFormat) Set(value string) error {
	if value != "text" && value != "json" {
		return errors.New("it must be text or json")
	}
	*f = checksFormat(value)
	return nil
}

// print shows the report, and makes the command exit with 1 if a check failed.
func (f *checksFormat) print(cmd *cobra.Command, report check.Report) error {
	write := report.WriteText
	if *f == "json" {
		write = report.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	if report.Count(check.Fail) > 0 {
		return errReported
	}
	return nil
}
