// Package terminal asks questions and shows progress, where a person is there to see them.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Progress returns a function that rewrites one status line, or nil if standard error is not a terminal.
func Progress() func(status string) {
	if !term.IsTerminal(int(os.Stderr.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	const eraseLine = "\r\x1b[K"
	return func(status string) { fmt.Fprint(os.Stderr, eraseLine, status) }
}

// CanAsk reports whether standard input is a terminal.
func CanAsk() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// Ask reads the answer in raw mode, in which Ctrl-C ends the question at once.
func Ask(question string) (string, error) {
	keyboard := int(os.Stdin.Fd())
	before, err := term.MakeRaw(keyboard)
	if err != nil {
		return "", err
	}
	defer term.Restore(keyboard, before) //nolint:errcheck // nothing more could be done
	answer, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, question).ReadLine()
	return strings.TrimSpace(answer), err
}
