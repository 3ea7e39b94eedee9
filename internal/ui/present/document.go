// Package present writes a document of tables, charts and a verdict for a terminal, a spreadsheet
// or a browser. Each format escapes users' text, so that it cannot act as a command, a formula or markup.
package present

import (
	"iter"
	"slices"

	"pcluster-accounting/internal/ui/check"
)

// Document is a report or an invoice.
type Document struct {
	Title, Subtitle string
	// Figures are the headline numbers of the HTML page.
	Figures []Figure
	// Links lead from the top of the HTML page to others.
	Links []Link
	// Widget, if set, stands above the sections of the HTML page.
	Widget   *Widget
	Sections []Section
	Verdict  Verdict
}

// Link leads to a file beside the page.
type Link struct{ Text, Address string }

// Widget is a part of a page that a script draws. Only its Data may come from users.
type Widget struct {
	Markup, Style, Script string
	// Data is written as JSON into the element with the id "data".
	Data any
}

// Figure is a value with its label.
type Figure struct {
	Label string
	Value Cell
}

// Section is a table, a chart or both. Only the HTML page shows charts.
type Section struct {
	Title string
	// Note explains the section, or says why it is empty.
	Note string
	// HalfWidth lets the section stand beside another on the HTML page.
	HalfWidth bool

	// Facts are listed one below the other, before any table.
	Facts []Figure

	Chart   *Chart
	Columns []Column
	Rows    [][]Cell
	// RowStream takes the place of Rows in a long table, so that its cells are never all held at once.
	// It may be ranged over more than once, and may reuse the slice that it yields.
	RowStream iter.Seq[[]Cell]
	// RecordBlocks takes the place of both in a table that is only for CSV. It is quicker still, as several blocks are
	// ranged over at once.
	RecordBlocks []iter.Seq[*Record]
	// Total is a last row for people. CSV leaves it out, so that a column can be summed.
	Total []Cell
}

// Column describes one column of a table.
type Column struct {
	// Title heads the column for people, and Key in CSV. A column without one of them is left out there.
	Title, Key string
	// Numeric columns are aligned to the right, and never wrapped.
	Numeric bool
	// Bar draws each cell's Value beside it on the HTML page.
	Bar bool
	// Minor columns, which must be numeric, are left out on a phone, so that a total is in sight.
	Minor bool
}

// Chart shows values over time, as upright bars.
type Chart struct {
	Unit   string
	Points []Point
}

// Point is one bar of a chart.
type Point struct {
	Label string
	Value Cell
}

// Verdict says how far a document's figures can be trusted.
type Verdict struct {
	Level, Meaning string
	// Sound means that the figures are exact and that no check warns.
	Sound  bool
	Checks []check.Result
	// Brief leaves out, in a terminal, the checks that found nothing.
	Brief bool
}

// allRows returns the section's rows, from whichever field holds them.
func (s Section) allRows() iter.Seq[[]Cell] {
	if s.RowStream != nil {
		return s.RowStream
	}
	return slices.Values(s.Rows)
}

// forPeople returns the section with only the columns that have a title.
func (s Section) forPeople() Section {
	shown := s
	shown.Columns = slices.DeleteFunc(slices.Clone(s.Columns), func(c Column) bool { return c.Title == "" })
	shown.Total = s.appendTitled(nil, s.Total)
	shown.RowStream = func(yield func([]Cell) bool) {
		var cells []Cell
		for row := range s.allRows() {
			cells = s.appendTitled(cells[:0], row)
			if !yield(cells) {
				return
			}
		}
	}
	return shown
}

func (s Section) appendTitled(cells, row []Cell) []Cell {
	for i, cell := range row {
		if s.Columns[i].Title != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}
