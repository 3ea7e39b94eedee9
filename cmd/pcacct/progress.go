package main

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// progress keeps one line on a terminal up to date.
func progress(cmd *cobra.Command) func(string) {
	if !term.IsTerminal(int(os.Stderr.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func(doing string) { cmd.PrintErr("\r\x1b[K", doing) }
}
