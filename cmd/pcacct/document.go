package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/ui/present"
)

// documentFlags says how and where a command writes its [present.Document].
type documentFlags struct {
	format formatFlag
	path   string
}

func (f *documentFlags) register(cmd *cobra.Command) {
	f.format.register(cmd, "csv", "html")
	addOutputFlag(cmd, &f.path)
	cmd.Flag("output").Usage += "; a name such as usage.html also sets the format"
}

// prepare takes the format from the output file's name unless --format is given, and refuses to
// write over one of the inputs.
func (f *documentFlags) prepare(cmd *cobra.Command, inputs ...string) error {
	if err := refuseToOverwrite(cmd, f.path, inputs...); err != nil {
		return err
	}
	if slices.Contains(f.format.allowed, f.path) { // the AWS CLI's --output takes a format
		cmd.PrintErrf("warning: --output names a file; to choose the format, use --format %s\n", f.path)
	}
	ending, err := present.FormatOfFile(f.path)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("format") {
		_ = f.format.Set(ending) // an ending that names no format, such as a date, leaves it at text
	}
	return nil
}

// write writes the document or, as JSON, the data that it was made from.
func (f *documentFlags) write(cmd *cobra.Command, document present.Document, data any) error {
	return streamOutput(cmd, f.path, func(w io.Writer) error {
		switch f.format.chosen {
		case "csv": // CSV holds only a summary of the verdict, so the whole of it goes to standard error
			return errors.Join(document.WriteCSV(w), document.Verdict.WriteText(cmd.ErrOrStderr()))
		case "html":
			return document.WriteHTML(w)
		default:
			return f.format.write(w, data, document.WriteText)
		}
	})
}
