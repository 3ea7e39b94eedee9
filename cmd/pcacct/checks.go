package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/check"
)

// checksFormat is the --format flag of a command that prints a [check.Report].
type checksFormat struct {
	chosen  string
	allowed []string
}

// register offers text, JSON and any more formats.
func (f *checksFormat) register(cmd *cobra.Command, more ...string) {
	f.chosen, f.allowed = "text", append([]string{"text", "json"}, more...)
	cmd.Flags().Var(f, "format", f.choices())
}

func (f *checksFormat) choices() string {
	last := len(f.allowed) - 1
	return strings.Join(f.allowed[:last], ", ") + " or " + f.allowed[last]
}

func (f *checksFormat) String() string { return f.chosen }
func (f *checksFormat) Type() string   { return "format" }

func (f *checksFormat) Set(value string) error {
	if !slices.Contains(f.allowed, value) {
		return errors.New("it must be " + f.choices())
	}
	f.chosen = value
	return nil
}

// print shows the report, and makes the command exit with 1 if a check failed.
func (f *checksFormat) print(cmd *cobra.Command, report check.Report) error {
	write := report.WriteText
	switch f.chosen {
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
