package jobs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/report"
	"pcluster-accounting/internal/ui/present"
)

// LabPages writes each account a page of its invoice, and a list of its jobs. Neither shows anything of another account.
type LabPages struct{ collector *collector }

// NewLabPages changes an invoice's options so that it gathers what the pages need.
func NewLabPages(o *invoice.Options) LabPages {
	c := newCollector(periodOf(o), func(*usage.Run) bool { return true })
	o.Observe, o.Request.Details, o.Request.Steps = c.observe, true, true
	return LabPages{c}
}

// Write writes the pages of the invoice that was made with those options. The lists go into a folder named jobs.
func (p LabPages) Write(ctx context.Context, to store.Store, inv *invoice.Invoice, by invoice.Detail) error {
	p.collector.setCosts(inv)
	entries := map[string][]*entry{}
	for _, e := range p.collector.finish() {
		entries[e.account] = append(entries[e.account], e)
	}
	for _, account := range inv.Parts {
		statement := inv.StatementFor(account, by)
		list := newList(entries[account.Name], Options{Period: inv.Period, Order: ByCost}, inv.Currency, statement.Trust.Summary)
		list.noteRestOf(account.Total())
		l := lab{account.Name, statement, list, inv.Trust.GPUTracking}
		if err := l.write(ctx, to); err != nil {
			return err
		}
	}
	return nil
}

// lab is what one account's pages show.
type lab struct {
	account   string
	statement *invoice.Statement
	list      *List
	gpus      *trust.GPUTracking
}

func (l lab) write(ctx context.Context, to store.Store) error {
	name := fileName(l.account)
	if len(l.list.entries) == 0 { // it pays only as an owner, or for the shared costs
		return writeFile(ctx, to, name+".html", l.statement.Document().WriteHTML)
	}
	listName, writeList := l.jobList(name)
	if err := writeFile(ctx, to, "jobs/"+listName, writeList); err != nil {
		return err
	}
	page, err := l.page(ctx, "jobs/"+url.PathEscape(listName))
	if err != nil {
		return err
	}
	return writeFile(ctx, to, name+".html", page.WriteHTML)
}

// jobList returns a page or, if the list is too long for one, a spreadsheet.
func (l lab) jobList(name string) (file string, write func(io.Writer) error) {
	page, err := l.list.Page()
	if err != nil {
		return name + ".csv", l.list.Spreadsheet().WriteCSV
	}
	page.Title = fmt.Sprintf("Jobs of %s, %s", cmp.Or(l.account, noAccount), l.list.options.Period)
	page.Links = []present.Link{{Text: "Back to the invoice", Address: "../" + url.PathEscape(name) + ".html"}}
	return name + ".html", page.WriteHTML
}

func writeFile(ctx context.Context, to store.Store, name string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return to.Write(ctx, name, content.Bytes())
}

// page is the account's invoice, with its trend, its dearest jobs and its efficiency after the first table.
func (l lab) page(ctx context.Context, listAddress string) (present.Document, error) {
	use, err := report.Make(ctx, l, report.Options{
		Period: l.list.options.Period, By: []report.Dimension{report.User}, Sections: []report.Section{report.Timeline, report.Efficiency},
	})
	if err != nil {
		return present.Document{}, err
	}
	sections := use.Document(true).Sections
	trend, efficiency := sections[:len(sections)-1], sections[len(sections)-1]
	if len(trend) > 0 {
		trend[0].Note = trendNote(use.Trust.Prorated)
	}
	efficiency.Title = "How well jobs used what they asked for"
	efficiency.Note = "Jobs pay for the CPUs and memory that they ask for, used or not, so a low figure shows where money can be saved."

	d := l.statement.Document()
	d.Links = []present.Link{{Text: "See all your jobs", Address: listAddress}}
	d.Sections = slices.Concat(d.Sections[:1], trend, []present.Section{l.dearest(listAddress), efficiency}, d.Sections[1:])
	return d, nil
}

// trendNote says what the chart assumes, because the invoice's verdict covers only whole periods. There is always a note:
// the record of a job that still runs, or one saved without its End, does not show that the job was suspended.
func trendNote(prorated usage.Amount) string {
	if prorated.Jobs > 0 {
		return "Some jobs were paused for a while. Their hours are spread evenly, so a single day may be too high or too low."
	}
	return "The chart assumes that each job ran without a pause. If one was paused, some of its hours may show on the wrong day."
}

// Read implements [source.Reader], so that the lab's figures are a report's.
func (l lab) Read(_ context.Context, _ source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	for r := range unpacked(l.list.entries) {
		emit(&r.Run)
	}
	return trust.Evidence{GPUTracking: l.gpus}, nil
}

func (l lab) dearest(listAddress string) present.Section {
	const shown = 10
	hasDetails := strings.HasSuffix(listAddress, ".html")
	link := column{idColumn.Column, func(r *run) present.Cell {
		cell := idColumn.cell(r)
		if hasDetails {
			cell.Link = listAddress + "#job=" + url.QueryEscape(r.ID.String())
		}
		return cell
	}}
	entries := l.list.entries[:min(shown, len(l.list.entries))]
	section := table("The jobs that cost most", entries, []column{link, nameColumn, userColumn, l.list.costColumn(), stateColumn})
	var idle int
	for r := range unpacked(l.list.entries) {
		if r.GPUsIdle() {
			idle++
		}
	}
	if hasDetails {
		section.Note = "Each job's number leads to its details. "
	}
	if idle > 0 {
		section.Note += present.Plural(idle, "run") + " held GPUs that were never seen working; the list of all your jobs marks them."
	}
	return section
}

const noAccount = "(no account)"

// fileName percent-encodes an account's name, so that its page can neither leave the folder nor be hidden.
// Capitals are encoded too, because some file systems ignore case.
func fileName(account string) string {
	if account == "" {
		return noAccount
	}
	var encoded strings.Builder
	for i, b := range []byte(account) {
		safeAnywhere := ('a' <= b && b <= 'z') || ('0' <= b && b <= '9') || b == '_'
		safeAfterFirst := b == '-' || b == '.'
		if safeAnywhere || (safeAfterFirst && i > 0) {
			encoded.WriteByte(b)
		} else {
			fmt.Fprintf(&encoded, "%%%02X", b)
		}
	}
	// A file's name has at most 255 bytes, and that of its temporary copy is longer.
	const longest, keptIfTooLong = 229, 100
	if name := encoded.String(); len(name) > longest {
		digest := sha256.Sum256([]byte(account))
		return fmt.Sprintf("%s~%x", name[:keptIfTooLong], digest[:8])
	}
	return encoded.String()
}
