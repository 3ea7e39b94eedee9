package main

import (
	"bytes"
	"errors"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/present"
)

// documentFlags says how and where a command writes its [present.Document].
type documentFlags struct {
	format formatFlag
	path   string
}

func (f *documentFlags) register(cmd *cobra.Command) {
	f.format.register(cmd, "csv", "html")
	addOutputFlag(cmd, &f.path)
}

// write writes the document or, as JSON, the data that it was made from.
func (f *documentFlags) write(cmd *cobra.Command, document present.Document, data any) error {
	var text bytes.Buffer
	var err error
	switch f.format.chosen {
	case "csv": // which has room for no more than a word of the verdict
		err = errors.Join(document.WriteCSV(&text), document.Verdict.WriteText(cmd.ErrOrStderr()))
	case "html":
		err = document.WriteHTML(&text)
	default:
		err = f.format.write(&text, data, document.WriteText)
	}
	if err != nil {
		return err
	}
	return writeOutput(cmd, f.path, text.Bytes())
}
