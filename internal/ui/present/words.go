package present

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"pcluster-accounting/internal/files/text"
)

// Plural writes a count with its noun.
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(int64(n)).Text + " " + noun + "s"
}

// ShellWord quotes text for a command that the user will paste into a shell.
func ShellWord(text string) string {
	if word, err := syntax.Quote(text, syntax.LangBash); err == nil {
		return word
	}
	return strconv.Quote(text)
}

// Visible escapes the characters that would act on a terminal or reorder a line, and the bytes that are not UTF-8.
func Visible(s string) string {
	if isPlain(s) {
		return s
	}
	var b strings.Builder
	for _, r := range text.Escape(s) {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// isPlain reports whether a text is all printable ASCII, as most are.
func isPlain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// VisibleLines is [Visible] for a message of several lines.
func VisibleLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Visible(strings.ReplaceAll(line, "\t", " "))
	}
	return strings.Join(lines, "\n")
}

// Duration writes a number of seconds for people, in at most two units.
func Duration(seconds int64) string {
	switch minutes := (seconds + 30) / 60; {
	case seconds < 60:
		return fmt.Sprint(seconds, " s")
	case minutes < 60:
		return fmt.Sprint(minutes, " min")
	case minutes%60 == 0:
		return fmt.Sprint(minutes/60, " h")
	default:
		return fmt.Sprint(minutes/60, " h ", minutes%60, " min")
	}
}

// Size writes a number of bytes for people.
func Size(bytes int64) string {
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	if bytes < gibibyte {
		return strings.TrimSuffix(oneDecimal(float64(bytes)/mebibyte), ".0") + " MiB"
	}
	return strings.TrimSuffix(oneDecimal(float64(bytes)/gibibyte), ".0") + " GiB"
}

// OnlyWith starts the subtitle of a document that was filtered. It is empty if the filter is.
func OnlyWith(filter string) string {
	if filter == "" {
		return ""
	}
	return "Only the jobs with " + filter + ". "
}

// Alternatives lists two or more names, as in "text, json or csv".
func Alternatives(names []string) string {
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// FirstFew lists up to the given number of names, and counts the rest.
func FirstFew(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
