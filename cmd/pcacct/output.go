package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/present"
)

// outputFlags says how and where a command writes its [present.Document].
type outputFlags struct {
	format documentFormat
	path   string
}

type documentFormat string

func (f *documentFormat) String() string { return string(*f) }
func (f *documentFormat) Type() string   { return "format" }

func (f *documentFormat) Set(value string) error {
	if value == "table" {
		value = "text"
	}
	if !slices.Contains([]string{"text", "csv", "json", "html"}, value) {
		return errors.New("it must be text, csv, json or html")
	}
	*f = documentFormat(value)
	return nil
}

func (f *outputFlags) register(cmd *cobra.Command) {
	f.format = "text"
	cmd.Flags().Var(&f.format, "format", "text, csv, json or html")
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to this `file` rather than to standard output")
}

// write writes the document or, as JSON, the data that it was made from.
func (f *outputFlags) write(cmd *cobra.Command, document present.Document, data any) error {
	var text bytes.Buffer
	var err error
	switch f.format {
	case "csv": // which has room for no more than a word of the verdict
		err = errors.Join(document.WriteCSV(&text), document.Verdict.WriteText(cmd.ErrOrStderr()))
	case "html":
		err = document.WriteHTML(&text)
	case "json":
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(data)
	default:
		err = document.WriteText(&text)
	}
	if err != nil {
		return err
	}
	return writeOutput(cmd, f.path, text.Bytes())
}
