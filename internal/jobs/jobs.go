// Package jobs finds runs and explains them: as a list, as a page to browse, one job at a time, and on each lab's pages.
// It prices nothing itself. Every cost is that of the run's line on the invoice.
package jobs

import (
	"context"
	"slices"
	"time"

	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
)

// Options say what to list.
type Options struct {
	Period usage.Period
	Filter usage.Filter
	Order  Order
	// Limit, if not zero, keeps only so many runs: the latest, the dearest or the most wasteful.
	Limit int
	// Steps is as in [source.Request].
	Steps bool
	// Prices is the invoice that the costs come from, or nil if there are no prices.
	Prices *invoice.Options
	// Warn, if set, is told of each name in the filter that seems to be misspelt.
	Warn func(string)
}

// List is the runs of a period, in the shape of its JSON. JSONRows adds the rows.
type List struct {
	Start    time.Time         `json:"start,omitzero"`
	End      time.Time         `json:"end,omitzero"`
	Timezone string            `json:"timezone"`
	Currency *invoice.Currency `json:"currency"`
	Filter   string            `json:"filter,omitempty"`
	// Totals include the runs that are LeftOut by a limit.
	Totals  Totals `json:"totals"`
	LeftOut int64  `json:"left_out"`
	// ChargedToNoRun is the rest of the invoice's total, if a list with no filter has any.
	ChargedToNoRun string        `json:"charged_to_no_run,omitempty"`
	Trust          trust.Summary `json:"trust"`

	view
	options Options
	entries []*entry
	cost    invoice.Money // of the entries, and of those that are left out
}

// Totals sums some runs. Cost is null if there are no prices for any of them.
type Totals struct {
	Runs int64   `json:"runs"`
	Cost *string `json:"cost"`
}

// Find lists the runs of a period that pass a filter.
func Find(ctx context.Context, from source.Reader, o Options) (*List, error) {
	if o.Prices != nil {
		o.Period = periodOf(o.Prices)
	}
	names := usage.NewNameCheck(o.Filter)
	wantsAll := o.Filter.IsZero()
	c := newCollector(o.Period, func(r *usage.Run) bool {
		names.See(r)
		return wantsAll || o.Filter.Matches(r)
	})
	l, err := c.list(ctx, from, o)
	if err == nil && o.Warn != nil {
		names.Report(o.Warn)
	}
	return l, err
}

func (c *collector) list(ctx context.Context, from source.Reader, o Options) (*List, error) {
	request := source.Request{Period: o.Period, Need: o.Filter.Needs(), Details: true, Steps: o.Steps}
	if o.Prices == nil {
		verdict, err := source.Read(ctx, from, request, c.add)
		if err != nil {
			return nil, err
		}
		return newList(c.finish(), o, "", verdict.Summary()), nil
	}
	// The invoice needs every run, whatever the filter, since runs share nodes.
	prices := *o.Prices
	prices.Request, prices.Observe, prices.Itemize, prices.ChargesOnly = request, c.observe, o.Filter.HasAccount, true
	inv, err := invoice.Make(ctx, from, prices)
	if err != nil {
		return nil, err
	}
	c.setCosts(inv)
	l := newList(c.finish(), o, inv.Currency, inv.Summary())
	if o.Filter.IsZero() {
		l.noteRestOf(inv.Total())
	}
	return l, nil
}

// noteRestOf takes the total of the invoice whose runs the list holds.
func (l *List) noteRestOf(total invoice.Money) {
	if rest := total - l.cost; rest != 0 {
		l.ChargedToNoRun = l.currency.Format(rest)
	}
}

func newList(entries []*entry, o Options, currency invoice.Currency, verdict trust.Summary) *List {
	v := view{o.Period.Location(), currency}
	l := &List{
		Start: o.Period.Start, End: o.Period.End, Timezone: v.zone.String(), Currency: onlyIf(v.hasPrices(), currency),
		Filter: o.Filter.String(), Totals: v.totals(entries), Trust: verdict, view: v, options: o, entries: entries,
		cost: sumOfCosts(entries),
	}
	sortEntries(entries, o.Order, v.hasPrices())
	if extra := len(entries) - o.Limit; o.Limit > 0 && extra > 0 {
		l.LeftOut, l.entries = int64(extra), entries[:o.Limit]
		if o.Order == ByTime {
			l.entries = entries[extra:]
		}
	}
	return l
}

func sumOfCosts(entries []*entry) (sum invoice.Money) {
	for _, e := range entries {
		sum += e.cost.charge
	}
	return sum
}

func (v view) totals(entries []*entry) Totals {
	sum := sumOfCosts(entries)
	anyUnpriced := slices.ContainsFunc(entries, func(e *entry) bool { return !e.cost.known() })
	return Totals{Runs: int64(len(entries)), Cost: onlyIf(v.hasPrices() && (sum != 0 || !anyUnpriced), v.currency.Format(sum))}
}

// collector keeps some of a period's runs as they are read, and then gives them their costs.
type collector struct {
	packer
	wants func(*usage.Run) bool

	// entries has a place for each run that was read, so that its number on the invoice finds it. It is nil if it is not wanted.
	entries []*entry
}

func newCollector(period usage.Period, wants func(*usage.Run) bool) *collector {
	return &collector{packer: newPacker(period), wants: wants}
}

func (c *collector) add(run *usage.Run) {
	var e *entry
	if c.wants(run) {
		e = c.pack(run)
	}
	c.entries = append(c.entries, e)
}

func (c *collector) observe(run *usage.Run, _ int) { c.add(run) }

func (c *collector) setCosts(inv *invoice.Invoice) {
	inv.VisitRunCharges(func(charge invoice.RunCharge) {
		if e := c.entries[charge.Number]; e != nil {
			e.cost = costOf(charge)
		}
	})
}

// finish returns an entry for each run.
func (c *collector) finish() []*entry {
	return joinParts(slices.DeleteFunc(c.entries, func(e *entry) bool { return e == nil }))
}

// periodOf returns the period that an invoice will cover. AWS's bill supplies any edge that is open.
func periodOf(o *invoice.Options) usage.Period {
	period := o.Period
	if o.AWSBill != nil {
		period.Start, period.End = o.AWSBill.Period.Start, o.AWSBill.Period.End
	}
	return period
}
