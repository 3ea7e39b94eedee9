package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/ui/present"
)

// formatFlag is a command's --format.
type formatFlag struct {
	chosen  string
	allowed []string
}

// register offers text, JSON and any more formats.
func (f *formatFlag) register(cmd *cobra.Command, more ...string) {
	f.chosen = "text"
	f.allowed = append([]string{"text", "json"}, more...)
	cmd.Flags().Var(f, "format", present.Alternatives(f.allowed))
	complete := cobra.FixedCompletions(f.allowed, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", complete))
}

// formatsOf returns the values that a command's --format takes, if it has one.
func formatsOf(cmd *cobra.Command) []string {
	flag := cmd.Flag("format")
	if flag == nil {
		return nil
	}
	return flag.Value.(*formatFlag).allowed
}

func (f *formatFlag) String() string { return f.chosen }
func (f *formatFlag) Type() string   { return "format" }

func (f *formatFlag) Set(value string) error {
	value = strings.ToLower(value)
	if value == "table" { // the AWS CLI's word for it
		value = "text"
	}
	if !slices.Contains(f.allowed, value) {
		return errors.New("it must be " + present.Alternatives(f.allowed))
	}
	f.chosen = value
	return nil
}

// write writes data as JSON if that was chosen, and otherwise calls writeText.
func (f *formatFlag) write(w io.Writer, data any, writeText func(io.Writer) error) error {
	if f.chosen != "json" {
		return writeText(w)
	}
	return present.WriteJSON(w, data)
}
