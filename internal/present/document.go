// Package present writes a document of tables, charts and a verdict for a terminal, a spreadsheet
// or a browser. In each of them, text stays text, whoever wrote it.
package present

import "pcluster-accounting/internal/check"

// Document is a report or an invoice.
type Document struct {
	Title, Subtitle string
	// Figures are the headline numbers of the HTML page.
	Figures  []Figure
	Sections []Section
	Verdict  Verdict
}

// Figure is a headline number.
type Figure struct {
	Label string
	Value Cell
}

// Section is a table, a chart or both. Only the HTML page shows charts.
type Section struct {
	Title string
	// Note explains the section, or says why it is empty.
	Note string
	// Half lets the section share the page's width with a neighbour.
	Half bool

	Chart   *Chart
	Columns []Column
	Rows    [][]Cell
	// Total is a last row for people. CSV leaves it out, so that a column can be summed.
	Total []Cell
}

// Column describes one column of a table.
type Column struct {
	// Title heads the column for people, and Key in CSV. A column without one of them is left out there.
	Title, Key string
	// Numeric columns are aligned to the right.
	Numeric bool
	// Bar draws each cell's Value beside it on the HTML page.
	Bar bool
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
	Sound          bool
	Checks         []check.Result
}

// keep returns the section with only some of its columns.
func (s Section) keep(wanted func(Column) bool) Section {
	kept := s
	kept.Columns, kept.Rows, kept.Total = nil, make([][]Cell, len(s.Rows)), nil
	for i, column := range s.Columns {
		if !wanted(column) {
			continue
		}
		kept.Columns = append(kept.Columns, column)
		for r, row := range s.Rows {
			kept.Rows[r] = append(kept.Rows[r], row[i])
		}
		if s.Total != nil {
			kept.Total = append(kept.Total, s.Total[i])
		}
	}
	return kept
}

func (s Section) forPeople() Section { return s.keep(func(c Column) bool { return c.Title != "" }) }
