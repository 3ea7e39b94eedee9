package costs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/invoice/bill"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
)

// mostRows keeps a table readable. CSV and JSON have every row.
const mostRows = 12

func (m Money) cell() present.Cell { return present.Decimal(m.String()) }

func cellOr(m *Money, why string) present.Cell {
	if m == nil {
		return present.Absent(why)
	}
	return m.cell()
}

// Document lays the costs out for people.
func (c *Costs) Document() present.Document {
	d := present.Document{Title: "Costs", Subtitle: heading(c.period.String()) + ", in " + string(c.Currency), Verdict: c.Trust.Present()}
	if c.Provisional {
		d.Subtitle += ", provisional"
	}
	figure := func(label string, m *Money) {
		if m != nil {
			d.Figures = append(d.Figures, present.Figure{Label: label, Value: m.cell()})
		}
	}
	figure("Billed", c.Totals.Billed)
	figure("Effective", c.Totals.Effective)
	figure("Nodes", c.Totals.Nodes)
	figure("Accounts pay", c.Totals.Accounts)
	figure("Wasted", &c.Waste.Totals.Total)
	if chart := c.chart(); chart != nil {
		d.Sections = append(d.Sections, present.Section{Title: chart.Unit, Chart: chart})
	}
	if c.Totals.Billed != nil {
		d.Sections = append(d.Sections, c.monthsSection())
	} else if len(c.Months) > 0 {
		d.Sections = append(d.Sections, c.nodesByMonthSection())
	}
	if c.Forecast != nil {
		figure("Forecast, "+c.Forecast.Month, &c.Forecast.Effective)
		d.Sections = append(d.Sections, c.forecastSection())
	}
	for _, t := range c.tables() {
		if len(t.rows) > 0 {
			d.Sections = append(d.Sections, c.rowsSection(t.title, t.rows))
		}
	}
	d.Sections = append(d.Sections, c.causesSection())
	for _, t := range c.wasteTables() {
		if len(t.rows) > 0 {
			d.Sections = append(d.Sections, c.wasteSection(t.title, t.rows))
		}
	}
	return d
}

type titled[T any] struct {
	key, title string
	rows       []T
}

func (c *Costs) tables() []titled[Row] {
	return []titled[Row]{
		{"queue", "queue", c.Queues}, {"instance_type", "instance type", c.InstanceTypes},
		{"purchase_option", "purchase option", c.PurchaseOptions}, {"service", "service", c.Services},
	}
}

func (c *Costs) wasteTables() []titled[WasteRow] {
	return []titled[WasteRow]{
		{"waste_by_account", "account", c.Waste.Accounts}, {"waste_by_user", "user", c.Waste.Users},
		{"waste_by_queue", "queue", c.Waste.Queues},
	}
}

func heading(title string) string { return strings.ToUpper(title[:1]) + title[1:] }

func (c *Costs) monthsSection() present.Section {
	s := present.Section{
		Title: "By month", HalfWidth: true,
		Note: "Billed is what AWS's invoice asks for. Effective moves commitments' fees to the hours that they paid for.",
		Columns: []present.Column{
			{Title: "Month"}, {Title: "State"}, {Title: "Billed", Numeric: true}, {Title: "Effective", Numeric: true},
		},
		Total: []present.Cell{present.Text("Total"), present.Text(""), c.Totals.Billed.cell(), c.Totals.Effective.cell()},
	}
	for _, m := range c.Months {
		state := "invoiced"
		if m.Provisional {
			state = "provisional"
		}
		s.Rows = append(s.Rows, []present.Cell{present.Text(m.Month), present.Text(state), m.Billed.cell(), m.Effective.cell()})
	}
	return s
}

func (c *Costs) nodesByMonthSection() present.Section {
	s := present.Section{
		Title: "By month", Note: "What the nodes cost at the rates in the settings. Shared costs, such as the head node, are left out.",
		HalfWidth: true, Columns: []present.Column{{Title: "Month"}, {Title: "Cost", Numeric: true}},
		Total: []present.Cell{present.Text("Total"), c.Totals.Nodes.cell()},
	}
	for _, m := range c.Months {
		s.Rows = append(s.Rows, []present.Cell{present.Text(m.Month), m.Effective.cell()})
	}
	return s
}

// chart has a bar for each day of a bill or, over more than a quarter or with no days, for each month.
func (c *Costs) chart() *present.Chart {
	if len(c.Months) > 3 || (len(c.Months) > 1 && len(c.days) == 0) {
		chart := &present.Chart{Unit: "Cost of each month"}
		for _, m := range c.Months {
			chart.Points = append(chart.Points, present.Point{Label: m.Month, Value: m.Effective.cell()})
		}
		return chart
	}
	if len(c.days) == 0 {
		return nil
	}
	costs := map[int64]bill.Amount{}
	for _, d := range c.days {
		costs[d.Start] = max(0, d.Effective)
	}
	chart := &present.Chart{Unit: "Cost of each day, without monthly charges"}
	for start := c.days[0].Start; start <= c.days[len(c.days)-1].Start; start += day {
		label := time.Unix(start, 0).UTC().Format("2 Jan")
		chart.Points = append(chart.Points, present.Point{Label: label, Value: c.rounded(costs[start]).cell()})
	}
	return chart
}

func (c *Costs) forecastSection() present.Section {
	f := c.Forecast
	return present.Section{Title: "Forecast for " + f.Month, HalfWidth: true, Facts: []present.Figure{
		{Label: "Before " + usage.Date(f.Through, time.UTC) + " UTC", Value: f.SoFar.cell()},
		{Label: "Each further day", Value: f.Daily.cell()},
		{Label: "The whole month", Value: f.Effective.cell()},
	}}
}

func (c *Costs) rowsSection(title string, rows []Row) present.Section {
	s := present.Section{Title: "By " + title, HalfWidth: true, Columns: []present.Column{
		{Title: heading(title)}, {Title: "Hours", Numeric: true}, {Title: "Cost", Numeric: true, Bar: true},
	}}
	var total invoice.Money
	for _, row := range c.shortened(rows) {
		name, hours := present.Text(row.Name), present.Text("")
		name.Faint = row.isRest
		if row.Hours != nil {
			hours = present.Hours(int64(math.Round(*row.Hours * 3600)))
		}
		s.Rows = append(s.Rows, []present.Cell{name, hours, row.Effective.cell()})
		total += row.Effective.cents
	}
	s.Total = []present.Cell{present.Text("Total"), present.Text(""), c.money(total).cell()}
	if !slices.ContainsFunc(rows, func(row Row) bool { return row.Hours != nil }) {
		s.Columns, s.Total = slices.Delete(s.Columns, 1, 2), slices.Delete(s.Total, 1, 2)
		for i, row := range s.Rows {
			s.Rows[i] = slices.Delete(row, 1, 2)
		}
	}
	return s
}

// shortened joins the cheapest rows into one.
func (c *Costs) shortened(rows []Row) []Row {
	named := 0
	for named < len(rows) && !rows[named].isRest {
		named++
	}
	if named <= mostRows+1 {
		return rows
	}
	others := Row{Name: fmt.Sprintf("%d others", named-mostRows), Effective: c.money(0), Hours: new(0.0), isRest: true}
	for _, row := range rows[mostRows:named] {
		others.Effective.cents += row.Effective.cents
		*others.Hours += *cmp.Or(row.Hours, new(0.0))
	}
	return append(append(rows[:mostRows:mostRows], others), rows[named:]...)
}

func (c *Costs) causesSection() present.Section {
	s := present.Section{
		Title: "Waste", Columns: []present.Column{{Title: "Cause"}, {Title: "Cost", Numeric: true, Bar: true}},
		Total: []present.Cell{present.Text("Total"), c.Waste.Totals.Total.cell()},
	}
	if c.Totals.Accounts == nil {
		s.Note = "For the other causes, and who caused them, add the jobs with --closed or --sacct."
	}
	for i, amount := range c.Waste.Totals.fields() {
		if *amount != nil || c.Totals.Accounts != nil {
			s.Rows = append(s.Rows, []present.Cell{present.Text(causes[i].meaning), cellOr(*amount, "not recorded")})
		}
	}
	return s
}

func (r *WasteRow) label() string {
	if r.Account == "" || r.Name == "" { // what an account pays as an owner is no user's
		return r.Account + r.Name
	}
	return r.Account + "/" + r.Name
}

func (c *Costs) wasteSection(title string, rows []WasteRow) present.Section {
	s := present.Section{Title: "Waste by " + title, Columns: []present.Column{{Title: heading(title)}}}
	if len(rows) > mostRows {
		s.Note = fmt.Sprintf("The %d most wasteful of %d. CSV and JSON have them all.", mostRows, len(rows))
	}
	var shown []int
	for i, total := range c.Waste.Totals.fields() {
		if *total != nil && (*total).cents != 0 {
			shown, s.Columns = append(shown, i), append(s.Columns, present.Column{Title: causes[i].title, Numeric: true, Minor: true})
		}
	}
	s.Columns = append(s.Columns, present.Column{Title: "Total", Numeric: true, Bar: true})
	for _, row := range rows[:min(len(rows), mostRows)] {
		cells := []present.Cell{present.TextOr(row.label(), "(none)")}
		for _, i := range shown {
			cells = append(cells, cellOr(*row.fields()[i], ""))
		}
		s.Rows = append(s.Rows, append(cells, row.Total.cell()))
	}
	return s
}

// Sheet lays every figure out in one table, for CSV.
func (c *Costs) Sheet() present.Document {
	s := present.Section{Columns: []present.Column{{Key: "table"}, {Key: "name"}, {Key: "part"}, {Key: "amount", Numeric: true}}}
	addCell := func(table, name, part string, value present.Cell) {
		s.Rows = append(s.Rows, []present.Cell{present.Text(table), present.Text(name), present.Text(part), value})
	}
	add := func(table, name, part string, m *Money) {
		if m != nil {
			addCell(table, name, part, m.cell())
		}
	}
	add("totals", "", "billed", c.Totals.Billed)
	add("totals", "", "effective", c.Totals.Effective)
	add("totals", "", "accounts", c.Totals.Accounts)
	add("totals", "", "nodes", c.Totals.Nodes)
	for _, m := range c.Months {
		add("month", m.Month, "billed", m.Billed)
		add("month", m.Month, "effective", &m.Effective)
	}
	for _, t := range c.tables() {
		for _, row := range t.rows {
			add(t.key, row.Name, "effective", &row.Effective)
			if row.Hours != nil {
				addCell(t.key, row.Name, "hours", present.Number(strconv.FormatFloat(*row.Hours, 'f', 2, 64)))
			}
		}
	}
	for _, t := range append([]titled[WasteRow]{{key: "waste", rows: []WasteRow{c.Waste.Totals}}}, c.wasteTables()...) {
		for _, row := range t.rows {
			for i, amount := range row.fields() {
				add(t.key, row.label(), causes[i].key, *amount)
			}
		}
	}
	if f := c.Forecast; f != nil {
		add("forecast", f.Month, "so_far", &f.SoFar)
		add("forecast", f.Month, "daily", &f.Daily)
		add("forecast", f.Month, "effective", &f.Effective)
	}
	return present.Document{Sections: []present.Section{s}, Verdict: c.Trust.Present()}
}
