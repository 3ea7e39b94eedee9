package present

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/crash"
)

// WriteCSV writes the document's first table, with the verdict in a last column.
func (d Document) WriteCSV(w io.Writer) error {
	first := slices.IndexFunc(d.Sections, func(s Section) bool { return s.Columns != nil })
	if first < 0 {
		return errors.New("there is no table to write")
	}
	table := d.Sections[first]
	var header, verdict Record
	for _, column := range table.Columns {
		if column.Key != "" {
			header.Text(column.Key)
		}
	}
	verdict.Text(d.Verdict.summary())
	lineEnd := strings.TrimSuffix(string(verdict.fields), ",") + "\n"

	out := bufio.NewWriterSize(w, 64<<10)
	out.WriteString(string(header.fields) + "trust\n")
	for record := range table.recordsOfRows() {
		out.Write(record.fields)
		if _, err := out.WriteString(lineEnd); err != nil {
			return err
		}
	}
	if err := writeBlocks(out, table.RecordBlocks, lineEnd); err != nil {
		return err
	}
	return out.Flush()
}

// writeBlocks makes the lines of several blocks at once, and writes them in order.
func writeBlocks(w io.Writer, blocks []iter.Seq[*Record], lineEnd string) error {
	buffers := make([]bytes.Buffer, 2*runtime.GOMAXPROCS(0))
	var group errgroup.Group
	group.SetLimit(len(buffers)) // blocks end in order, so each finds its buffer free
	written := make(chan error, 1)
	written <- nil
	for i, block := range blocks {
		earlier, own := written, make(chan error, 1)
		written = own
		group.Go(func() error {
			defer crash.Report()
			lines := &buffers[i%len(buffers)]
			for record := range block {
				lines.Write(record.fields)
				lines.WriteString(lineEnd)
			}
			err := <-earlier
			if err == nil {
				_, err = w.Write(lines.Bytes())
			}
			lines.Reset()
			own <- err
			return err
		})
	}
	return group.Wait()
}

func (s Section) recordsOfRows() iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		var record Record
		for row := range s.allRows() {
			record.Reset()
			for i, cell := range row {
				if s.Columns[i].Key != "" {
					record.cell(cell)
				}
			}
			if !yield(&record) {
				return
			}
		}
	}
}

// Record is a line of CSV, to which each method adds a field. encoding/csv needs a string for every field,
// and with a million rows, making those takes most of a command's time.
type Record struct {
	fields []byte // each followed by a comma
}

// Reset empties the record, to use it again.
func (r *Record) Reset() { r.fields = r.fields[:0] }

// Empty adds a field with no value.
func (r *Record) Empty() { r.fields = append(r.fields, ',') }

// Int adds a whole number.
func (r *Record) Int(n int64) { r.fields = append(strconv.AppendInt(r.fields, n, 10), ',') }

// Number adds digits that the program wrote.
func (r *Record) Number(digits string) { r.fields = append(append(r.fields, digits...), ',') }

// Time adds a time with its offset.
func (r *Record) Time(t time.Time) { r.fields = append(t.AppendFormat(r.fields, time.RFC3339), ',') }

// Text adds text that may come from a user, with an apostrophe before whatever would start a formula.
func (r *Record) Text(text string) {
	if !isName(text) {
		text = formulaStart.ReplaceAllString(Visible(text), "$1'$2")
		if strings.ContainsAny(text, `,"`) || strings.TrimLeftFunc(text, unicode.IsSpace) != text {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
	}
	r.fields = append(append(r.fields, text...), ',')
}

func (r *Record) cell(c Cell) {
	if c.number {
		r.Number(c.Raw)
	} else {
		r.Text(c.Raw)
	}
}

// isName reports whether a text, like most, plainly needs neither quotes nor an apostrophe.
func isName(text string) bool {
	for i := range len(text) {
		if b := text[i]; b < ' ' || b > '~' || b == '"' || b == ',' || b == ';' {
			return false
		}
	}
	return text == "" || strings.IndexByte(" -=+@", text[0]) < 0
}

// formulaStart matches text that a spreadsheet would take for a formula: at the start of a field, or after a
// semicolon, at which some spreadsheets split fields.
var formulaStart = regexp.MustCompile(`(^|;)([\s\pZ"]*[-=+@＝＋－＠])`)

// summary returns the level, and the ids of the checks that warn.
func (v Verdict) summary() string {
	var warnings []string
	for _, result := range v.Checks {
		if result.Status == check.Warn && !slices.Contains(warnings, result.ID) {
			warnings = append(warnings, result.ID)
		}
	}
	if warnings == nil {
		return v.Level
	}
	return v.Level + ": " + strings.Join(warnings, " ")
}
